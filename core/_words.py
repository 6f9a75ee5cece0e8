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


def is_cjk(character: str) -> bool:
    return character >= "\u1100" and any(low <= character <= high for low, high in CJK_RANGES)


def words(text: str) -> list[str]:
    """The words in order. `useEffect` gives `useeffect`, `use` and `effect`."""
    found: list[str] = []
    for chunk in text.translate(_SEPARATORS).split():
        for piece in (chunk,) if chunk.isascii() else _pieces(chunk):
            if is_cjk(piece[0]):
                found += pairs(piece)
                continue
            found.append(piece.lower())
            if not (piece[1:].islower() or piece.isupper()):
                found += camel_parts(piece)
    return found


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]


def camel_parts(word: str) -> list[str]:
    """`parseHTTPResponse` gives parse, http, response. A word with no such joints gives nothing."""
    if len(word) > 80:
        return []
    joints = [
        at
        for at in range(1, len(word))
        if word[at].isupper() and (not word[at - 1].isupper() or word[at + 1 : at + 3].islower())
    ]
    if not joints:
        return []
    return [word[start:end].lower() for start, end in zip([0, *joints], [*joints, len(word)], strict=True)]


def _pieces(chunk: str) -> list[str]:
    """Fold a chunk that is not ASCII, and cut it at punctuation and where the script changes."""
    import unicodedata

    bare = "".join(c for c in unicodedata.normalize("NFKD", chunk) if not "\u0300" <= c <= "\u036f")
    out = []
    in_cjk = False
    for character in unicodedata.normalize("NFC", bare):
        if is_cjk(character) != in_cjk:
            in_cjk = not in_cjk
            out.append(" ")
        is_letter = character.isalnum() or unicodedata.category(character)[0] == "M"
        out.append(_PLAIN.get(character, character if is_letter else " "))
    return "".join(out).split()
