"""Keys and list items in JSON, with or without comments. The text is spliced, never written anew."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from recall.core._journal.edits.entry import Entry, Refused, Traces, in_the_way, newline_of
from recall.core._jsonc import parse_jsonc

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|//[^\r\n]*|/\*.*?\*/|[{}\[\],:]|[^\s{}\[\],:"/]+', re.DOTALL)


@dataclass
class _Node:
    start: int  # of its key, if it has one
    key: str | None
    opens: int  # where its value starts
    end: int
    comma: int | None = None  # the one after it
    children: list["_Node"] = field(default_factory=list)

    def value(self, text: str) -> Any:
        return parse_jsonc(text[self.opens : self.end])


def has(text: str, entry: Entry) -> bool:
    return bool(text.strip() and _ours(text, entry))


def put(text: str, entry: Entry, traces: Traces) -> str:
    if not text.strip():
        text, traces["[]"] = "{}" + text, None
    keys = _container(entry)
    while len(chain := _chain(text, keys)) <= len(keys):
        made = keys[: len(chain)]
        empty: Any = [] if entry.kind == "item" and made == keys else {}
        text = _insert(text, chain[-1], made[:-1], made[-1], empty, traces)
        traces[json.dumps(made)] = None
    if text[chain[-1].opens] != ("[" if entry.kind == "item" else "{"):
        raise Refused(f"its {'.'.join(keys)} is not {'a list' if entry.kind == 'item' else 'an object'}")
    while len(ours := _ours(text, entry)) > 1:
        text = _remove(text, _chain(text, keys)[-1], ours[-1].start)
    if ours:
        return _update(text, ours[0], entry)
    key = entry.keys[-1] if entry.kind == "key" else None
    if key and any(child.key == key for child in chain[-1].children):
        raise in_the_way(entry)
    return _insert(text, chain[-1], keys, key, entry.value, traces)


def take(text: str, entry: Entry, traces: Traces) -> str:
    if not has(text, entry):
        return text
    keys = _container(entry)
    while ours := _ours(text, entry):
        text = _remove(text, _chain(text, keys)[-1], ours[-1].start)
    return _tidy(text, keys, traces)


def _container(entry: Entry) -> tuple[str, ...]:
    return entry.keys if entry.kind == "item" else entry.keys[:-1]


def _ours(text: str, entry: Entry) -> list[_Node]:
    keys = _container(entry)
    chain = _chain(text, keys)
    key = entry.keys[-1] if entry.kind == "key" else None
    children = chain[-1].children if len(chain) > len(keys) else []
    return [child for child in children if child.key == key and entry.owns(child.value(text))]


def _chain(text: str, keys: tuple[str, ...]) -> list[_Node]:
    """Return the root, and the node at each of the keys for as far as they exist."""
    chain = [_parse(text)]
    for key in keys:
        if text[chain[-1].opens] != "{":
            raise Refused(f"{'its ' + name if (name := chain[-1].key) else 'it'} is not an object")
        if not (found := [child for child in chain[-1].children if child.key == key]):
            break
        chain.append(found[-1])  # of two equal keys, parsers take the last
    return chain


def _parse(text: str) -> _Node:
    parse_jsonc(text)  # so that the rest can take the text for sound
    open_nodes = [_Node(0, None, 0, 0)]
    name: _Node | None = None
    for token in _TOKEN.finditer(text):
        siblings = open_nodes[-1].children
        if token[0] in ("}", "]"):
            open_nodes.pop().end = token.end()
        elif token[0] == ":":
            name = siblings.pop()
        elif token[0] == ",":
            if not siblings:
                raise Refused("it has a comma with nothing before it")
            siblings[-1].comma = token.start()
        elif not token[0].startswith("/"):
            start, key = (name.start, name.value(text)) if name else (token.start(), None)
            siblings.append(_Node(start, key, *token.span()))
            name = None
            if token[0] in ("{", "["):
                open_nodes.append(siblings[-1])
    return open_nodes[0].children[0]


def _insert(
    text: str, parent: _Node, keys: tuple[str, ...], key: str | None, value: Any, traces: Traces
) -> str:
    """Add a value to a container.

    As the last of its container, since some agents know a hook by its place in the list.
    """
    newline, close = newline_of(text), parent.end - 1
    at = _after_last_token(text, parent.opens, close)
    outer, name = _indent(text, parent.start), "" if key is None else json.dumps(key) + ": "
    if not parent.children:
        traces.setdefault(json.dumps(keys), text[at:close])
        inner = outer + _step(text)
        return (
            f"{text[:at]}{newline}{inner}{name}{_written(text, value, inner)}{newline}{outer}{text[close:]}"
        )
    last = parent.children[-1]
    if "\n" in text[parent.opens : close]:
        inner = _indent(text, last.start)
        member = f"{newline}{inner}{name}{_written(text, value, inner)}"
    else:
        member = f" {name}{json.dumps(value)}"
    if last.comma is not None:
        return f"{text[:at]}{member},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"


def _update(text: str, node: _Node, entry: Entry) -> str:
    found = node.value(text)
    if entry.is_met_by(found):
        return text
    value = found | entry.value if isinstance(found, dict) and isinstance(entry.value, dict) else entry.value
    return text[: node.opens] + _written(text, value, _indent(text, node.start)) + text[node.end :]


def _remove(text: str, parent: _Node, start: int) -> str:
    place = [child.start for child in parent.children].index(start)
    node = parent.children[place]
    after = text[node.end :] if node.comma is None else text[node.end : node.comma] + text[node.comma + 1 :]
    before = text[: _cut_from(text, parent.opens, node.start, after)]
    if node.comma is None and place and (comma := parent.children[place - 1].comma):
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _tidy(text: str, keys: tuple[str, ...], traces: Traces) -> str:
    """Clear up around a value that was taken out.

    A container that is empty again goes if it was made for recall, or else gets its white space back.
    """
    chain, trace = _chain(text, keys), json.dumps(keys)
    node, close = chain[-1], chain[-1].end - 1
    if node.children or trace not in traces:
        return text
    if (gap := traces[trace]) is not None:
        return text[: _cut_from(text, node.opens, close, gap)] + gap + text[close:]
    if text[node.opens + 1 : close].strip():  # someone's comment
        return text
    if not keys:
        return text[: node.opens] + text[node.end :]
    return _tidy(_remove(text, chain[-2], node.start), keys[:-1], traces)


def _after_last_token(text: str, start: int, end: int) -> int:
    return list(_TOKEN.finditer(text, start, end))[-1].end()


def _cut_from(text: str, start: int, end: int, following: str) -> int:
    """Return where the white space before `end` begins, unless a comment would then swallow what follows."""
    token = list(_TOKEN.finditer(text, start, end))[-1]
    return end if token[0].startswith("//") and not following.startswith(("\r", "\n")) else token.end()


def _indent(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    match = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return match[1] if match else "  "


def _written(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_step(text)).replace("\n", newline_of(text) + indent)
