"""What a decision is for and against, and whether a request asks for the opposite. English only.

A verb counts only where it opens a clause, so reports and questions say nothing. This runs on
every prompt, hence no regex.
"""

from __future__ import annotations

from recall.core._lean.stem import stem
from recall.core._lean.text import ends_of
from recall.core._lean.words import pieces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    Positions = Sequence[tuple[list[str], int]]
    Wish = tuple[list[str], int, list[str]]  # the thing, for or against it, and the words after it


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_MOST_TEXT = 4000
_MOST_NAME = 4
_SIGNS = {"prefers": 1, "requires": 1, "allows": 0, "rejects": -1, "avoids": -1}
_ADOPT = _set(
    "use using add adding install adopt introduce enable prefer choose pick try integrate reintroduce"
)
_DROP = _set("avoid remove drop uninstall disable ditch abandon reject ban forbid eliminate")
_REPLACE = _set("replace swap")
_SWITCH = _set("switch migrate move port convert change")
# Their object is the work; the tool follows a preposition: "cache the sessions in Redis".
_BUILD = _set("build implement write rewrite store cache keep put save persist create make")
# In a conclusion these state a choice. In a request they would only describe.
_STATED = {"uses": "use", "chose": "use", "prefers": "use", "require": "use", "rejected": "avoid"}
_VERBS = _ADOPT | _DROP | _REPLACE | _SWITCH | _BUILD
_NEGATIONS = _set("dont not never no stop shouldnt cannot cant wont mustnt")
_ASKING = _set("please lets let should must need want like will ill id wed can could would going gonna have")
_SPEAKERS = _set("i we you im")
_LEAD_IN = _ASKING | _SPEAKERS | _NEGATIONS
_LEAD_IN |= _set(
    "us to do just now also ok okay so first next go ahead always only ever longer instead me help"
)
_LEAD_IN |= _set("think maybe are am were decided yes actually finally simply start")
_QUESTIONS = _set("why what whats how when where which who is are was does did has should shall if whether")
_JOINTS = _set(", and or nor but then")
_FILLERS = _set(
    "a an the this that these those our my your its any all some new it them please now here again entirely "
    "completely altogether anymore too also just only ever back project repo codebase anything everything"
)
_BREAKS = _set(
    "for to from with without in into on onto as at by of off over about via using instead rather than not "
    "because since so if when unless until while which where is are was were will can has have does like "
    "after before against"
)
_PHRASES = (
    ("get rid of", "remove"),
    ("rip out", "remove"),
    ("take out", "remove"),
    ("set up", "add"),
    ("spin up", "add"),
    ("bring in", "add"),
    ("pull in", "add"),
    ("go with", "use"),
    ("stick with", "use"),
    ("stick to", "use"),
    ("keep using", "use"),
    ("swap out", "swap"),
    ("away from", "off"),
    ("instead of", "not"),
    ("rather than", "not"),
    ("in place of", "not"),
    ("npm install", "install"),
    ("pip install", "install"),
)
# "Add Redis docs" adopts nothing. "Remove the Postgres index" drops nothing, unlike "... dependency".
_ABOUT = _set("doc docs documentation note notes comment comments test tests warning removal ban alternative")
_WHOLE = _set("dependency dependencies package library support backend framework usage")
_REFUSED = _set("banned forbidden rejected prohibited")


def position(stance: str, subject: str, text: str) -> list[tuple[list[str], int]]:
    """Return what a decision is for (+1) and against (-1), as stems.

    `text` is its conclusion.
    """
    stated = []
    if stance in _SIGNS:
        names = [_stems(clause) for words in _sentences(subject) for clause in _clauses(words)]
        stated = [(name, _SIGNS[stance]) for name in names if name]
    # The wording adds the alternatives ("..., not Redis"), but never overrules the stated subject.
    taken = {term for name, _ in stated for term in name}
    for words in _sentences(text):
        for thing, sign, after in _wishes(words, is_decision=True):
            # "Never use floats for money" leaves floats free for everything else.
            purpose = _thing(after[1:]) if sign < 0 and after[:1] == ["for"] else []
            name = _stems(thing + purpose)
            if 0 < len(thing) <= _MOST_NAME and name[0] not in taken and (name, sign) not in stated:
                stated.append((name, sign))
    return [(name, sign) for name, sign in stated if sign]


def runs_against(request: str, positions: Positions) -> str:
    """Return the request's words for the subject, if it adopts what is rejected or drops what is chosen."""
    return _asked(request, positions, -1)


def goes_along(request: str, positions: Positions) -> str:
    """Return the request's words for the subject, if it asks for just what the positions say."""
    return _asked(request, positions, 1)


_last: list[tuple[str, list[tuple[list[str], int, list[str]]]]] = []


def _asked(request: str, positions: Positions, agreement: int) -> str:
    if not positions:
        return ""
    # One prompt is held against every decision, so it is read once.
    last = _last[:1]
    if not last or last[0][0] != request:
        wishes = [
            (thing, sign, words)
            for words in _sentences(request)
            for thing, sign, _ in _wishes(words, is_decision=False)
        ]
        _last[:] = last = [(request, wishes)]
    for thing, sign, sentence in last[0][1]:
        for name, side in positions:
            if sign * side == agreement and (words := _naming(name, thing, sign, sentence)):
                return words
    return ""


def _naming(name: list[str], thing: list[str], sign: int, sentence: list[str]) -> str:
    stems = [stem(word.lower()) for word in thing]
    if not name or name[0] not in stems:
        return ""
    written = {stem(word.lower()): word for word in sentence}
    if not all(term in written for term in name):
        return ""
    tail = {word.lower() for word in thing[stems.index(name[0]) :] if stem(word.lower()) not in name}
    is_meant = _ABOUT.isdisjoint(tail) if sign > 0 else tail <= _WHOLE
    return " ".join(written[term] for term in name) if is_meant else ""


def _stems(words: list[str]) -> list[str]:
    lowered = (word.lower() for word in words)
    return [stem(word) for word in lowered if word not in _FILLERS and word not in _BREAKS]


def _sentences(text: str) -> Iterator[list[str]]:
    """Yield each sentence as a list of words and commas.

    Fenced and quoted lines are someone else's words.
    """
    prose = "\n".join(ends_of(text, _MOST_TEXT).split("```")[::2])
    prose = "\n".join(line for line in prose.splitlines() if not line.lstrip().startswith(">"))
    for mark in (". ", "? ", "! ", ";", ": ", " - ", "—"):
        prose = prose.replace(mark, "\n")
    for line in prose.replace("(", ",").replace(")", ",").splitlines():
        words = [word for part in line.split(",") for word in (*pieces(part), ",")][:-1]
        if words:
            yield _simplified(words)


def _simplified(words: list[str]) -> list[str]:
    """Return the words with grammar words in lower case, and phrasal verbs as one word.

    Names keep their case.
    """
    grammar = (_VERBS, _LEAD_IN, _QUESTIONS, _JOINTS, _FILLERS, _BREAKS, _STATED, _REFUSED)
    line = " ".join(
        word.lower() if word.istitle() and any(word.lower() in kind for kind in grammar) else word
        for word in words
    )
    line = f" {line.lower() if line.isupper() else line} "
    for loud in (" NOT ", " NEVER ", " DONT ", " DO "):
        line = line.replace(loud, loud.lower())
    for phrase, word in _PHRASES:
        line = line.replace(f" {phrase} ", f" {word} ").replace(f" {phrase.capitalize()} ", f" {word} ")
    return line.split()


def _clauses(words: list[str]) -> list[list[str]]:
    clauses: list[list[str]] = [[]]
    for word in words:
        if word in _JOINTS:
            clauses.append([])
        else:
            clauses[-1].append(word)
    return [clause for clause in clauses if clause]


def _wishes(words: list[str], *, is_decision: bool) -> list[Wish]:
    found: list[Wish] = []
    is_open = False  # whether a list may go on: "avoid Redis, Memcached and Valkey"
    is_negated = False
    for clause in _clauses(words):
        start = next((n for n, word in enumerate(clause) if word not in _LEAD_IN), len(clause))
        lead, rest = clause[:start], clause[start:]
        verb = (_STATED.get(rest[0], rest[0]) if is_decision else rest[0]) if rest else ""
        if not is_decision and _only_talks(clause, lead, verb):
            if clause[0] in ("if", "when"):
                continue
            break
        negates = not _NEGATIONS.isdisjoint(lead)
        new: list[Wish] = []
        if verb in _VERBS:
            # "Don't install or use Redis": the negation reaches over a verb without an object.
            is_negated = negates or (is_negated and not found)
            new = _of_verb(verb, rest[1:])
            if is_negated:
                new = [(thing, -sign, after) for thing, sign, after in new if sign > 0 or is_decision]
        elif negates and (found or is_decision) and lead[0] in ("not", "no", "never"):
            new = [_wish(rest, -1)]
        elif is_open and not lead and len(_thing(rest)) <= 2 and _BREAKS.isdisjoint(rest[:2]):
            new = [_wish(rest, found[-1][1])] if _wish(rest, 0)[2][:1] in ([], ["for"]) else []
        elif is_decision and (rest[-1:] and rest[-1] in _REFUSED or rest[-2:] == ["not", "allowed"]):
            new = [_wish(rest, -1)] if rest[-2:-1] != ["not"] or rest[-1] == "allowed" else []
        new = [wish for wish in new if wish[0]]
        is_open = bool(new) and not new[-1][2]
        found += new
    return found


def _only_talks(clause: list[str], lead: list[str], verb: str) -> bool:
    """Return whether a clause is a question, or a report such as "we use Redis"."""
    if clause[0] in _QUESTIONS or (
        clause[0] in ("do", "dont", "have") and _SPEAKERS.intersection(clause[1:2])
    ):
        return True
    if verb not in _VERBS:
        return False
    if verb.endswith("ing") and _set("stop start").isdisjoint(lead):
        return True
    if not _set("cant cannot wont").isdisjoint(lead):
        return True
    return not _SPEAKERS.isdisjoint(lead) and _ASKING.isdisjoint(lead)


def _of_verb(verb: str, words: list[str]) -> list[Wish]:
    direct = _wish(words, 1 if verb in _ADOPT else -1)
    if verb in _DROP:
        return [direct]
    if verb in _REPLACE:
        return [direct, *_after(words, {"with": 1, "by": 1} if "with" in words else {"for": 1, "by": 1})]
    if verb in _SWITCH:
        # "Move the dump from Postgres to S3" moves a dump.
        is_choice = not direct[0] or verb not in ("move", "change", "convert")
        return _after(words, {"from": -1, "off": -1, "to": 1, "not": -1} if is_choice else {"off": -1})
    if verb in _BUILD:
        if not _ABOUT.isdisjoint(direct[0]):
            return []
        return _after(words, {"in": 1, "with": 1, "using": 1, "as": 1, "not": -1})
    return [direct, *_after(words, {"not": -1, "using": 1} | ({"over": -1} if verb != "add" else {}))]


def _after(words: list[str], signs: dict[str, int]) -> list[Wish]:
    found = []
    for at, word in enumerate(words):
        if word in ("because", "since", "so", "if", "when", "that", "which", "is", "are", "why", "about"):
            break
        if word in signs and words[at - 1 : at] != ["not"]:
            skip = word == "not" and words[at + 1 : at + 2] in (["in"], ["with"], ["using"], ["as"], ["to"])
            found.append(_wish(words[at + 1 + skip :], signs[word]))
    return found


def _wish(words: list[str], sign: int) -> Wish:
    end = next(
        (at for at, word in enumerate(words) if word.lower() in _BREAKS or (at and word == "that")),
        len(words),
    )
    thing = [word for word in words[:end] if word.lower() not in _FILLERS]
    return (thing[1:], -sign, words[end:]) if thing[:1] == ["no"] else (thing, sign, words[end:])


def _thing(words: list[str]) -> list[str]:
    return _wish(words, 0)[0]
