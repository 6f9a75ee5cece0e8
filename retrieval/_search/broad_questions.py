"""Tell a broad question about one thing from an exact one. Every search asks, so it uses no regex."""

_OPENINGS = (
    *(f"what {who} know {of}" for who in ("do we", "do you", "do i", "we") for of in ("about", "of")),
    *(f"what {who} learned about" for who in ("have we", "have i", "have you")),
    *("what did we learn about", "what is known about", "what do we have on", "what can you tell me about"),
    *("tell me about", "tell me everything about", "everything about", "everything we know about"),
    *("all about", "anything about", "overview of", "give me an overview of", "summary of", "background on"),
    *("remind me about", "catch me up on", "summarise", "summarize", "describe"),
    *("who is", "who's", "what is", "what's", "what are"),
)
_ARTICLES = ("the", "our", "my", "a", "an")
# With one of these, the question is after one fact: "what is the port of staging".
_NARROWING = frozenset(
    "of for in on at to with from when why how that this it wrong causing failing doing error "
    "i we you".split()
)
_MOST_WORDS = 3


def subject_of(question: str) -> str:
    """Return `Kafka` for `What do we know about Kafka?`, and nothing for an exact question."""
    words = question.replace("’", "'").strip().rstrip("?!. ").split()
    lowered = " ".join(words[:8]).lower() + " "
    opening = next((opening for opening in _OPENINGS if lowered.startswith(opening + " ")), "")
    rest = words[len(opening.split()) :]
    rest = rest[1:] if rest and rest[0].lower() in _ARTICLES else rest
    if not opening or len(rest) > _MOST_WORDS or _NARROWING & {word.lower() for word in rest}:
        return ""
    return " ".join(rest).strip("\"'`")
