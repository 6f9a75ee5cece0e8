"""From matches to what is pushed. The hook and `recall match` both come through here."""

from __future__ import annotations

from recall.core._scope import Scope
from recall.core._stem import stem
from recall.core._text import ends_of, one_line
from recall.core._words import words
from recall.retrieval import _wording
from recall.vault._compiled import Compiled
from recall.vault._scorer import rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_CANDIDATES = 60
_MOST_REQUEST = 4000
_NEAR = 0.6
_OUTDATED = "the page has changed since it was compiled"
_SEEN = "already pushed in this session"
_NO_SLOT = "qualified, but lost its slot"


class Candidate:
    def __init__(self, compiled: Compiled, number: int, score: float, words: list[str], why_not: str) -> None:
        self.page = compiled.page(number)
        self.score = score
        self.words = words
        self.is_outdated = not why_not and not compiled.is_current(self.page)
        self.why_not = _OUTDATED if self.is_outdated else why_not

    def describe(self) -> dict[str, Any]:
        return {"id": self.page["id"], "score": round(self.score, 2), "words": self.words}


def by_text(compiled: Compiled, scope: Scope, text: str, *, is_output: bool = False) -> list[Candidate]:
    matches = rank(compiled, scope, text, is_output=is_output)[:_MOST_CANDIDATES] if text else []
    return [Candidate(compiled, match.number, match.score, match.words, match.why_not) for match in matches]


def by_stance(compiled: Compiled, scope: Scope, request: str) -> list[Candidate]:
    """The decisions that a request runs against."""
    if not compiled.get("#has stances"):
        return []
    from recall.vault._stance import runs_against

    request = ends_of(request, _MOST_REQUEST)
    entries = (entry for word in set(words(request)) for entry in compiled.get(f"#stance {stem(word)}") or ())
    named = {number: positions for number, project, positions in entries if scope.serves(project)}
    against = ((number, runs_against(request, named[number])) for number in sorted(named)[:_MOST_CANDIDATES])
    return [
        Candidate(compiled, number, 1.0, [f"runs against: {what}"], "") for number, what in against if what
    ]


def flag(compiled: Compiled, scope: Scope, candidates: list[Candidate]) -> list[Candidate]:
    """Hold back the pages whose conditions have broken. They wait in review."""

    def claim_status(key: str) -> str:
        known = sorted(
            claim for claim in compiled.get(f"#claim {key.lower()}") or () if scope.serves(claim[1])
        )
        return "current" if any(claim[2] == "current" for claim in known) else known[-1][2] if known else ""

    for candidate in candidates:
        if candidate.page["conditions"] and not candidate.why_not:
            from recall.vault._conditions import broken

            if reasons := broken(candidate.page["conditions"], scope.root, claim_status):
                candidate.why_not = f"flagged: {reasons[0]}"
    return candidates


def for_text(compiled: Compiled, scope: Scope, text: str, *, is_output: bool) -> list[Candidate]:
    against = [] if is_output else by_stance(compiled, scope, text)
    return against + by_text(compiled, scope, text, is_output=is_output)


def by_action(compiled: Compiled, scope: Scope, subjects: list[str], faults: list[str]) -> list[Candidate]:
    if not subjects:
        return []
    found = []
    everything = "\n".join(subjects).lower()
    for needle, pattern, number, project in compiled.get("#acts"):
        if needle not in everything or not scope.serves(project):
            continue
        from recall.vault._patterns import BadPattern, first_match

        try:
            if first_match(pattern, subjects) is not None:
                found.append(Candidate(compiled, number, 1.0, [f"acts: {pattern}"], ""))
        except BadPattern as error:
            faults.append(f"An acts pattern of {compiled.page(number)['id']} {error}.")
    return found


class Choice:
    def __init__(self, candidates: list[Candidate]) -> None:
        self.candidates = candidates
        self.pushed = [candidate for candidate in candidates if not candidate.why_not]
        self.lost = [candidate for candidate in candidates if candidate.why_not == _NO_SLOT]
        settled = ("", _NO_SLOT, _SEEN, _OUTDATED)
        self.near = [c for c in candidates if c.why_not not in settled and c.score >= _NEAR]

    def log_fields(self, *, with_words: bool) -> dict[str, Any]:
        groups = {"pushed": self.pushed, "lost": self.lost[:10], "near": self.near[:5]}
        hidden: dict[str, Any] = {} if with_words else {"words": []}
        return {name: [item.describe() | hidden for item in group] for name, group in groups.items()}

    def explain(self) -> str:
        lines = [
            one_line(f"{c.score:.2f} {c.page['id']}: {c.why_not or 'pushed'} ({', '.join(c.words)})", 150)
            for c in self.candidates[:5]
        ]
        return "\n".join(["recall debug:", *lines]) if lines else "recall debug: no page shares a key word"


def choose(scope: Scope, candidates: list[Candidate], seen: list[str], evidence: str = "") -> Choice:
    """Give each qualified candidate a slot, or the reason why it has none."""
    distinct: dict[str, Candidate] = {}
    for candidate in candidates:
        distinct.setdefault(candidate.page["id"], candidate)
    qualified = [c.page for c in distinct.values() if not c.why_not and c.page["id"] not in seen]
    slots = {
        page["id"]
        for page in _wording.fitting(
            scope.vault, qualified[: scope.settings["push.max_pages"]], _wording.room_beside(evidence)
        )
    }
    for page_id, candidate in distinct.items():
        if not candidate.why_not and page_id not in slots:
            candidate.why_not = _SEEN if page_id in seen else _NO_SLOT
    return Choice(list(distinct.values()))
