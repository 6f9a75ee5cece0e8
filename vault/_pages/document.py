"""Edit a page's text while keeping its unknown keys, comments and order."""

import io
import re
from collections.abc import Iterable
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from recall.core._lean.errors import InvalidInput

_PARTS = re.compile(r"\s*-{3,}[ \t]*\n(.*?)^-{3,}[ \t]*$\n?(.*)", re.DOTALL | re.MULTILINE)
_RECORDS = re.compile(r"^## (?:Evidence|Revisions)[ \t]*$", re.MULTILINE | re.IGNORECASE)


def split_records(body: str) -> tuple[str, str]:
    """The prose, and the Evidence and Revisions that follow it."""
    at = found.start() if (found := _RECORDS.search(body)) else len(body)
    return body[:at].strip(), body[at:].strip()


def _section(body: str, title: str) -> re.Match[str] | None:
    return re.search(rf"^## {title}[ \t]*$(.*?)(?=^## |\Z)", body, re.DOTALL | re.MULTILINE | re.IGNORECASE)


def bullets(body: str, title: str) -> list[str]:
    section = _section(body, title)
    return re.findall(r"^[*-] (.+)", section[1], re.MULTILINE) if section else []


def with_bullets(body: str, title: str, items: list[str]) -> str:
    present = bullets(body, title)
    lines = "".join(f"* {item}\n" for item in dict.fromkeys(items) if item not in present)
    if not lines:
        return body
    if not (section := _section(body, title)):
        return f"{body.rstrip()}\n\n## {title}\n\n{lines}".lstrip()
    rest = body[section.end() :]
    return f"{body[: section.end()].rstrip()}\n{lines}" + (f"\n{rest}" if rest else "")


def as_list(value: Any) -> list[Any]:
    """Return a value of the frontmatter as a list, since people write one item without the dash."""
    return list(value) if isinstance(value, list) else [value] if value else []


class Document:
    def __init__(self, text: str, path: str) -> None:
        self._yaml = YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, 10_000
        try:
            parts = _PARTS.fullmatch(text)
            self._fields: Any = self._yaml.load(parts[1]) if parts else None
        except (YAMLError, ValueError):
            self._fields = None
        if not parts or not isinstance(self._fields, dict):
            raise InvalidInput(f"the frontmatter of {path} cannot be rewritten safely; edit it by hand")
        self._header = parts[1]
        self.body: str = parts[2]

    def _key(self, name: str) -> Any:
        return next((key for key in self._fields if str(key).lower() == name), name)

    def names(self) -> list[str]:
        return [str(key).lower() for key in self._fields]

    def comments(self) -> list[str]:
        """Those of the frontmatter as it was read."""
        bare = str(self._fields)  # a # that is part of a value is in here too
        found = (comment.strip() for comment in re.findall(r"(?:^|\s)(#.*)", self._header, re.MULTILINE))
        return [comment for comment in found if comment.rstrip("\"']}") not in bare]

    def get(self, name: str) -> Any:
        return self._fields.get(self._key(name))

    def set(self, name: str, value: Any) -> None:
        """None removes the key."""
        if value is None:
            self._fields.pop(self._key(name), None)
        else:
            self._fields[self._key(name)] = value

    def extend(self, name: str, present: list[str], more: list[str]) -> None:
        known = {item.casefold() for item in present}
        if new := [item for item in dict.fromkeys(more) if item.casefold() not in known]:
            value = self.get(name)
            value.extend(new) if isinstance(value, list) else self.set(name, [*present, *new])

    def text(self, more_comments: Iterable[str] = ()) -> str:
        header = io.StringIO()
        self._yaml.dump(self._fields, header)
        header.writelines([f"{comment}\n" for comment in more_comments if comment not in header.getvalue()])
        return f"---\n{header.getvalue()}---\n{self.body.rstrip()}\n"
