"""Find the tokens that their issuers mark with a prefix. These need no label."""

from __future__ import annotations

from recall.core._lean.redaction import shapes
from recall.core._lean.redaction.signs import ALPHANUMERIC, LONG_RUN, SHORTEST_TOKEN, byte_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from recall.core._lean.redaction.shapes import Span

_PREFIXES = tuple(
    """
    sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- glcbt-
    glsa_ glc_ xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxd- xoxe. xapp- pypi-AgE AIza ya29. GOCSPX- npm_
    hf_ gsk_ xai- dop_v1_ doo_v1_ dor_v1_ SG. hvs. hvb. hvr. AGE-SECRET-KEY- shpat_ shpss_ shpca_ shppa_
    dapi sbp_ sb_secret_ ntn_ PMAK- NRAK- ATATT ATBB sq0atp- sq0csp- pul- dp.st. dp.pt. dp.ct. tskey- fm2_
    fo1_ r8_ pplx- nvapi- tvly- pcsk_ lsv2_ sntrys_ sntryu_ figd_ rubygems_ xkeysib- pscale_pw_ pscale_tkn_
    ops_eyJ nfp_ rnd_ bkua_ CCIPAT_ squ_ sqp_ sqa_ AKCp cmVmdGtu LTAI EAAA phx_ re_ csk- key- pat-na1-
    pat-eu1- AVNS_ npg_ cfut_ vercel_blob_rw_
    """.split()
)
_STARTS = frozenset(prefix[:3] for prefix in _PREFIXES)
# These also start ordinary names, or base64 that is no token.
_AMBIGUOUS = ("sk_", "re_", "key-", "rnd_", "pul-", "npm_", "hf_", "dapi", "EAAA", "LTAI")
_DOTTED = ("SG.", "ya29.", "glpat-", "glrt-", "xoxe.", "dp.")
# Most issuers say what the token is, as in acme_live_... or lin_api_...
_KINDS = frozenset("live pat sk api secret token apikey".split())
_PIECES = byte_table(ALPHANUMERIC, "x" * 62)
_LONG_PIECE = b"x" * 13


def find(text: str, narrow: bytes, runs: bytes) -> Iterator[Span]:
    """Yield the span of each token.

    `narrow` is the text with one byte for each character, and `runs` is that put through `signs.RUNS`.
    """
    start = runs.find(LONG_RUN)
    while start >= 0:
        if (end := runs.find(b" ", start)) < 0:
            end = len(runs)
        if text[start - 1 : start] == "\\" and text[start] in "nrt":
            start += 1  # a newline that is spelled out, as in JSON
        run = text[start:end].rstrip(".")
        if _may_be_generated(narrow[start:end]) and (span := _token_in(run, text[max(start - 9, 0) : start])):
            yield start + span[0], start + span[1]
        start = runs.find(LONG_RUN, end)


def _may_be_generated(run: bytes) -> bool:
    """Say whether a run is more than the words, numbers and UUIDs that most long ones are made of."""
    classes = run.translate(shapes.CLASSES)
    if b"A" not in classes:
        return b"0" in classes and _LONG_PIECE in run.translate(_PIECES)
    return b"0" in classes or b"aAA" in classes or b"AaA" in classes or b"A" * 16 in classes


def _token_in(run: str, before: str) -> Span | None:
    if run.startswith("AA") and len(run) in range(33, 37) and before[-1:] == ":" and before[:-1].isdigit():
        return 0, len(run)  # a Telegram bot's, after its number
    if run.startswith(("M", "N", "O")) and [len(part) for part in run.split(".")[:2]] in ([24, 6], [26, 6]):
        return (0, len(run)) if shapes.is_random(run[32:]) else None  # a Discord bot's
    if len(run) in (36, 37) and run[32:35] == "-us":
        return (0, len(run)) if shapes.is_hash(run[:32]) else None  # Mailchimp's
    at = previous = 0
    for piece in _pieces(run):
        if len(run) - at < SHORTEST_TOKEN:
            break
        head = run[at : at + shapes.MOST_JUDGED]
        if head[:3] in _STARTS and head.startswith(_PREFIXES) and _has_body(head):
            end = -1 if head.startswith(_DOTTED) else run.find(".", at + 8)
            return at, end if end >= 0 else len(run)
        if piece.startswith("eyJ"):
            return (at, len(run)) if run.count(".", at) >= 2 else None
        if len(piece) == 20 and piece.startswith(("AKIA", "ASIA")) and piece.isupper():
            return at, at + 20
        if at and piece in _KINDS and head[len(piece) : len(piece) + 1] == "_":
            body = head[len(piece) + 1 :].partition("_")[0]
            is_public = run[previous:at] in ("pk_", "pub_", "public_")
            if len(body) >= SHORTEST_TOKEN and body.isalnum() and shapes.is_random(body) and not is_public:
                return previous, len(run)
        previous, at = at, at + len(piece) + 1
    return None


def _pieces(run: str) -> list[str]:
    return run.replace("-", "_").replace(".", "_").split("_")


def _has_body(token: str) -> bool:
    """Say whether what follows a prefix was generated, and is neither words nor a row of x."""
    longest = max(_pieces(token), key=len)
    if "xxxxxx" in longest.lower():
        return False
    if token.startswith(_AMBIGUOUS) and not token.startswith(("sk_live_", "sk_test_")):
        return len(longest) >= SHORTEST_TOKEN and shapes.is_random(longest)
    is_mixed = not longest.isalpha() or not longest[1:].islower()
    return len(longest) >= 16 or (len(longest) >= 8 and is_mixed and shapes.is_random(token[3:]))
