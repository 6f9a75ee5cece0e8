"""Tell how the user took the last reply, from the start of their next prompt.

The hook imports this, so it uses no regex.
"""

from __future__ import annotations

from recall.core._lean.words import pieces

PRAISE, FRUSTRATION, CORRECTION, NEUTRAL = "p", "f", "c", "-"
WINDOW = 5  # prompts
_WEIGHTS = {FRUSTRATION: 2, CORRECTION: 1}
_GOING_BADLY = 4
_MOST = 240
_PASTED = ("`", ">", "$", "#", "{", "[", "<", "/", '"', "+", "-", "  ", "\t")


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(f" {phrase.strip()} " for phrase in text.split(","))


_OUTBURSTS = _phrases("wtf, ffs, omfg, ugh, argh")  # these can be relief too
_ANGRY = _phrases(
    "you fucked, fucking hell, fuck sake, what the fuck, what the hell, "
    "are you fucking, are you stupid, are you kidding, are you serious, you idiot, you broke, "
    "i already told you, i just told you, i told you, how many times do i, how many times have i, "
    "why do you keep, you keep ignoring, not listening, this is ridiculous, this is useless, so frustrating, "
    "still broken, still wrong, still not working, still doesnt work, still does not work, still not fixed, "
    "wrong again, made it worse"
)
_CORRECTING = _phrases(
    "thats wrong, that is wrong, thats not what, not what i asked, not what i meant, thats not it, "
    "thats not right, didnt ask, you forgot, you missed, you ignored, undo that, revert that, "
    "that didnt work, that did not work, still fails, still failing, same error"
)
_REFUSING = ("no,", "no.", "no!", "nope", "no no", "wrong,", "wrong.", "wrong!", "stop.", "stop!", "stop,")
_PLEASED = _phrases(
    "thats it now, great job, good job, nice work, good work, great work, well done, that worked, "
    "it works now, works now, that fixed it, looks good, looks great, lgtm, love it, that was smart"
)
_PLEASED_OPENINGS = ("perfect", "great", "nice", "awesome", "excellent", "brilliant", "thanks", "thank you")
_DOUBTS = _phrases("but, not, if, whether, until, sure, check, no, nothing, one")


def mood(prompt: str) -> str:
    """Return a prompt's mood: PRAISE, FRUSTRATION, CORRECTION or NEUTRAL.

    Only the first line counts, outside quotes and code, since what follows is often pasted.
    """
    line = prompt[:_MOST].lstrip("\n").partition("\n")[0].lower()
    if line.startswith(_PASTED):
        return NEUTRAL
    for mark in '`"':
        line = " ".join(line.split(mark)[::2])
    spaced = f" {' '.join(pieces(line))} "

    def says(phrases: tuple[str, ...]) -> bool:
        return any(phrase in spaced for phrase in phrases)

    if (says(_PLEASED) or _opens_with_praise(line)) and not says(_DOUBTS + _ANGRY + _CORRECTING):
        return PRAISE
    if says(_OUTBURSTS + _ANGRY):
        return FRUSTRATION
    is_polite_no = spaced.startswith((" no thanks ", " no thats fine ", " no need ", " nope thats fine "))
    if says(_CORRECTING) or (line.startswith(_REFUSING) and not is_polite_no):
        return CORRECTION
    return NEUTRAL


def _opens_with_praise(line: str) -> bool:
    """Return whether a line opens with praise: `Great, now...` does, `great circle distance` does not."""
    return any(
        line.startswith(word) and line[len(word) : len(word) + 1] in ",.!" for word in _PLEASED_OPENINGS
    )


def strain(moods: str) -> int:
    """Return a score for the recent pushback in a session's moods, given oldest first.

    Praise wipes the slate.
    """
    return sum(_WEIGHTS.get(mark, 0) for mark in moods[-WINDOW:].rpartition(PRAISE)[2])


def risk(moods: str) -> str:
    """Return how likely a session is to be going badly: low, rising or high."""
    return "high" if strain(moods) >= _GOING_BADLY else "rising" if strain(moods) >= 2 else "low"


def warning(moods: str) -> str:
    """Return a warning if the session is going badly and the latest prompt is part of that."""
    if risk(moods) != "high" or moods[-1] not in _WEIGHTS:
        return ""
    recent = moods[-WINDOW:]
    return (
        f"{sum(mark in _WEIGHTS for mark in recent)} of your last {len(recent)} prompts pushed back. "
        "It may help to restate the goal, or to start afresh with `recall wrap --continue`."
    )
