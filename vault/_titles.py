"""Titles that recall makes from a page's conclusion, when the writer gave none."""

from recall.core._paths import short_hash

# A key of the frontmatter. It holds a hash of the title, so a title that someone types later is their own.
MARK = "automatic_title"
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
