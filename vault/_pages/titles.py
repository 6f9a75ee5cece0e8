"""What is drawn from a page's conclusion, and must not outlive it: an automatic title, and a short line."""

from recall.core._lean.paths import short_hash

# A key of the frontmatter. It holds a hash of the title, so a title that someone types later is their own.
MARK = "automatic_title"
LINE_MARK = "line_for"  # holds hashes of the line and of the conclusion that it was written for
_LONGEST = 80


def automatic(conclusion: str) -> str:
    """Return the start of the conclusion, cut at a word."""
    start = conclusion[:_LONGEST]
    title = conclusion if start == conclusion else start.rpartition(" ")[0] or start
    return title.rstrip(".") or title


def mark_for(title: str, conclusion: str) -> str | None:
    """Return the value of `MARK` for a page, or None if the title is the writer's own."""
    return f"t{short_hash(title)[:7]}" if title == automatic(conclusion) else None


def is_automatic(title: str, conclusion: str, mark: object) -> bool:
    """Say whether the title was made from this conclusion or, by its mark, from an earlier one."""
    return title == automatic(conclusion) or mark == f"t{short_hash(title)[:7]}"


def line_mark(line: str | None, conclusion: str) -> str | None:
    """Return the value of `LINE_MARK` for a page."""
    return f"l{short_hash(line)[:5]}-{short_hash(conclusion)[:5]}" if line else None


def is_line_outdated(line: str, conclusion: str, mark: object) -> bool:
    """Say whether the conclusion was changed in an editor while the line was left as it was."""
    present = line_mark(line, conclusion)
    return bool(present) and mark != present and str(mark).startswith(str(present)[:7])
