"""How the user writes. These lines fill a skill, so they hold only our own words and figures."""

import re
import sqlite3
import statistics
from itertools import islice

from recall.core._lean.scope import Scope
from recall.extraction._profiles import edits, skill
from recall.extraction._profiles.claims import Claim, Observation, claim, sessions_in, share
from recall.extraction._profiles.corpus import Corpus

_FEWEST_PROMPTS, _FEWEST_SESSIONS, _MOST_PROMPTS = 20, 3, 500
NEEDS = f"{_FEWEST_PROMPTS} different typed prompts in {_FEWEST_SESSIONS} sessions"
_RARELY = 0.03
# A habit, its mark, the share of prompts from which it counts, and what to say when it is all but absent.
_HABITS = (
    ("Starts in lower case", r"^[a-z]", 0.5, ""),
    ("Starts with a capital", r"^[A-Z]", 0.7, ""),
    ("Leaves off the final full stop", r"[\w)`]$", 0.5, ""),
    ("Ends with a full stop", r"\.$", 0.6, ""),
    (
        "Says please or thanks",
        r"(?i)\b(?:please|pls|thanks|thank you|thx)\b",
        0.15,
        "Seldom says please or thanks",
    ),
    (
        "Gives direct orders",
        r"(?i)^(?:(?:ok|now|also|just),? )*(?:add|fix|make|run|use|remove|delete|create|write|update|change"
        r"|check|show|move|rename|implement|build|commit|read|look|give|try|replace|refactor|do not|don't)\b",
        0.25,
        "",
    ),
    ("Asks questions", r"\?", 0.2, ""),
    ('Softens requests ("can you")', r"(?i)\b(?:can|could|would) (?:you|we)\b", 0.15, ""),
    ('Says "we" and "let\'s"', r"(?i)\b(?:we|let'?s|our)\b", 0.15, ""),
    ('Hedges ("I think", "maybe")', r"(?i)\b(?:i think|i guess|i suppose|maybe|perhaps|probably)\b", 0.1, ""),
    ('Opens with "ok", "so" or "hm"', r"(?i)^(?:ok(?:ay)?|so|hm+|yeah|alright|well)\b", 0.1, ""),
    ('Drops apostrophes ("dont")', r"(?i)\b(?:dont|cant|doesnt|isnt|didnt|thats|whats|im)\b", 0.08, ""),
    ('Uses shorthand ("btw", "imo")', r"(?i)\b(?:btw|imo|tbh|idk|lol|pls|thx|fyi|afaik)\b", 0.08, ""),
    ("Puts code in backticks", r"`[^`]+`", 0.15, ""),
    ("Swears", r"(?i)\b(?:fuck\w*|shit\w*|damn|wtf|ffs|crap)\b", 0.05, ""),
    ("Uses exclamation marks", r"\w!(?:\s|!|$)", 0.1, "Seldom uses exclamation marks"),
    ("Uses emoji", "[\U0001f300-\U0001faff\u2600-\u27bf]", 0.08, "Seldom uses emoji"),
)


def claims(corpus: Corpus) -> list[Claim]:
    # A prompt that a script repeats counts once.
    distinct: dict[str, Observation] = {}
    for prompt in islice(corpus.each_prompt(), _MOST_PROMPTS):
        distinct.setdefault(prompt.seen.text, prompt.seen)
    typed = [seen for text, seen in distinct.items() if text and not text.startswith("/")]
    if len(typed) < _FEWEST_PROMPTS or sessions_in(typed) < _FEWEST_SESSIONS:
        return []
    found = [_length(typed)]
    for habit, mark, usual, absent in _HABITS:
        has_it = re.compile(mark).search
        showing = [seen for seen in typed if has_it(seen.text)]
        figure = f"({share(len(showing), len(typed))} of prompts)"
        if len(showing) >= usual * len(typed) and sessions_in(showing) >= _FEWEST_SESSIONS:
            found.append(claim(f"voice {habit}", f"{habit} {figure}", showing, of=len(typed)))
        elif absent and len(showing) <= _RARELY * len(typed):
            without = [seen for seen in typed if not has_it(seen.text)]
            found.append(claim(f"voice {absent}", f"{absent} {figure}", without, of=len(typed)))
    return found


def _length(typed: list[Observation]) -> Claim:
    sizes = [len(seen.text.split()) for seen in typed]
    low, usual, high = map(round, statistics.quantiles(sizes, n=4))
    manner = "tersely" if usual <= 8 else "briefly" if usual <= 25 else "at length"
    typical = sorted(typed, key=lambda seen: abs(len(seen.text.split()) - usual))
    text = f"Writes {manner}: about {usual} words a prompt, half of them {low} to {high}"
    return claim("voice length", text, typical, median_words=usual)


def fill_skill(database: sqlite3.Connection, scope: Scope) -> None:
    """Store the user's writing habits for the write-like-me skill."""
    lines = edits.applied(edits.load(scope), "voice", claims(Corpus(database, scope)))
    skill.store(scope, [one.text for one in lines])
