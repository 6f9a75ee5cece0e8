"""The one tokeniser: text to folded words, for the scorer and for full-text search.

Identifiers give their parts, accents are dropped, and Chinese, Japanese and Korean, which do not
separate words reliably, give overlapping pairs of characters. It uses no regex, for the hook's sake.
"""

from __future__ import annotations

CJK_RANGES = (
    ("\u1100", "\u11ff"),
    ("\u3005", "\u3007"),
    ("\u3040", "\u30fa"),
    ("\u30fc", "\u30ff"),
    ("\u3130", "\u318f"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7af"),
    ("\uf900", "\ufaff"),
    ("\U00020000", "\U0003ffff"),
)
_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()} | {ord("'"): ""}
# Letters that Unicode does not decompose into a base and an accent.
_PLAIN = {"đ": "d", "Đ": "D", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i", "ß": "ss", "’": ""}
_ACCENTS = dict.fromkeys(range(0x300, 0x370))


def is_cjk(character: str) -> bool:
    return character >= "\u1100" and any(low <= character <= high for low, high in CJK_RANGES)


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills itself. It brackets each CJK character with \\1 and \\2."""

    def __missing__(self, code: int) -> str:
        import unicodedata

        character = chr(code)
        is_letter = character.isalnum() or unicodedata.category(character)[0] == "M"
        plain = _PLAIN.get(character, character if is_letter else " ")
        self[code] = f"\1{character}\2" if is_cjk(character) else plain
        return self[code]


_FOLDING = _Folding(_SEPARATORS)


def pieces(text: str) -> list[str]:
    """Return the words in order, without accents but in their own letter case."""
    if text.isascii():
        return text.translate(_SEPARATORS).split()
    import unicodedata

    bare = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_ACCENTS))
    runs = bare.translate(_FOLDING).replace("\2\1", "").replace("\1", " \1").replace("\2", " ").split()
    return [piece for run in runs for piece in (pairs(run[1:]) if run[0] == "\1" else (run,))]


def words(text: str) -> list[str]:
    """Return the words in lower case. `useEffect` gives `useeffect`, `use` and `effect`."""
    return [word for piece in pieces(text) for word in (piece.lower(), *camel_parts(piece))]


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]


def camel_parts(word: str) -> list[str]:
    """Split `parseHTTPResponse` into parse, http, response. `NaN`, `gRPC` and plain words give nothing."""
    if not 4 < len(word) <= 80 or word[1:].islower() or word[1:].isupper() or not word[0].isalpha():
        return []
    joints = [
        at
        for at in range(1, len(word))
        if word[at].isupper()
        and (not word[at - 1].isupper() or word[at + 1 : at + 3].islower() and at + 2 < len(word))
    ]
    if not joints:
        return []
    return [word[start:end].lower() for start, end in zip([0, *joints], [*joints, len(word)], strict=True)]
