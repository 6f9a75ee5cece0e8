"""Find secrets by where they stand: by the rules whose signs a text holds, in cookies and in manifests."""

from __future__ import annotations

from recall.core._lean.redaction import rules, shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from recall.core._lean.redaction.shapes import Span

_BY_WORD: dict[bytes, list[rules.Rule]] = {}
_BY_STRING: dict[str, list[rules.Rule]] = {}
for _rule in rules.COMMANDS + rules.ADDRESSES + rules.FILES:
    for _sign in _rule.signs:
        if _sign.isalnum():
            _BY_WORD.setdefault(_sign.encode(), []).append(_rule)
        else:
            _BY_STRING.setdefault(_sign, []).append(_rule)
SIGNS = frozenset((*map(bytes.decode, _BY_WORD), *_BY_STRING, "cookie"))

_COOKIE_SIGNS = ("cookie:", 'cookie"', "cookie'", "cookie\\", "--cookie ", "cookie = ")
_COOKIES = r"""(?i)(?:cookie\\?["']?(?:: ?| = | )| -b )\\?["']?([\w.-]{1,80}=[^\n"'`\\]++)"""
_IS_SECRET = r"""kind"?: ?["']?Secret\b"""
_YAML_DATA = r"(?m)^( {0,40})(?:data|stringData):[ \r]{0,4}\n((?:\1 [^\n]*+\n?)++)"
_JSON_DATA = r'"(data|stringData)": ?\{([^{}]*+)\}'
_ENTRY = r"""[\w"]: {0,8}["']?([^\s"',]++)"""


def find(text: str, lowered: str, words: frozenset[bytes]) -> Iterator[Span]:
    """Yield the span of each such secret. `lowered` and `words` are as for `signs.needles_in`."""
    signed = [rule for word in words for rule in _BY_WORD.get(word, ())] if words else []
    for sign, more in _BY_STRING.items():
        if sign in text:
            signed += more
    for rule in set(signed) if signed else ():
        for beside in rule.beside:
            if beside in lowered:
                yield from _matches(rule, text)
                break
    if words and "=" in text and _may_hold_cookies(lowered, words):
        yield from _cookies(text)
    if b"secret" in words and "kind" in text and "Secret" in text:
        yield from _kubernetes_data(text)


def _matches(rule: rules.Rule, text: str) -> Iterator[Span]:
    import re

    for match in re.finditer(rule.pattern, text, re.ASCII):
        group = match.lastindex or 0
        if shapes.counts(match[group], rule.least):
            yield match.span(group)


def _may_hold_cookies(lowered: str, words: frozenset[bytes]) -> bool:
    if b"curl" in words and " -b " in lowered:
        return True
    return b"cookie" in words and any(sign in lowered for sign in _COOKIE_SIGNS)


def _cookies(text: str) -> Iterator[Span]:
    """Yield the value of each cookie that is more than a preference."""
    import re

    for header in re.finditer(_COOKIES, text):
        for cookie in re.compile(r"=([^\s;]{8,}+)").finditer(text, *header.span(1)):
            if shapes.counts(cookie[1], shapes.CHOSEN):
                yield cookie.span(1)


def _kubernetes_data(text: str) -> Iterator[Span]:
    """Yield the values of each Secret among the manifests, whatever their names."""
    import re

    start = 0
    for manifest in text.split("\n---"):
        if re.search(_IS_SECRET, manifest):
            for data in (*re.finditer(_YAML_DATA, manifest), *re.finditer(_JSON_DATA, manifest)):
                for entry in re.compile(_ENTRY).finditer(manifest, *data.span(2)):
                    if shapes.counts(entry[1], shapes.ANYTHING):
                        yield start + entry.start(1), start + entry.end(1)
        start += len(manifest) + len("\n---")
