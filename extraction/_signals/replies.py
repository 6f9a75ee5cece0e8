"""Find signals in what an agent says.

Replies are long and many, so only how one opens is read.
"""

import re
from collections.abc import Iterator

from recall.core._lean.text import one_line
from recall.extraction._signals import prose
from recall.extraction._signals.prompts import Signal

_OPENING = 400
_DONE = (
    r"(?:fixed|implemented|added|committed|pushed|merged|completed|created|updated|removed|replaced|renamed"
    r"|refactored|built|moved|deleted|changed|wrote|written|installed|reverted|rewrote|converted)"
)
_RULES = re.compile(
    r"(?P<self_correction>(?:(?:ah|oh|wait|actually|sorry|oops|you're (?:absolutely )?right)\W+)*"
    r"(?:my (?:mistake|bad|apologies)|i (?:was (?:wrong|mistaken|conflating|confusing)|missed|misread"
    r"|made (?:a mistake|an error)|misunderstood|forgot|accidentally|mistakenly|incorrectly"
    r"|should(?:n't| not)? have (?!an? |the |all |enough ))"
    r"|i apologi[sz]e for (?:the|my|that) (?:mistake|error|oversight)))"
    r"|(?P<failed_attempt>(?:that|this|the [\w -]{2,40}?) (?:still )?(?:didn't|did not) (?:work|help|fix)"
    r"|(?:the [\w -]{2,40} (?:is|are) )?still (?:failing|not working))"
    r"|(?P<fact>(?:this|the) (?:project|repo|repository|codebase|app) (?:uses|requires|is built with) \S"
    r"|(?:the )?[\w` -]{2,60} (?:is (?:defined|located|stored|configured|implemented)|lives) (?:in|at) `)"
    r"|(?P<progress>(?:(?:done|perfect|great|excellent)\W+)?"
    r"(?:(?:all (?:\d+ )?(?:the )?tests|(?:the )?build) (?:now |are )?pass"
    rf"|(?:i've |i have |i )?(?:now |successfully )?{_DONE} \S+ \S"
    rf"|(?:the|all|both) .{{3,60}} (?:ha(?:s|ve) been (?:\w+ly )?{_DONE}|(?:is|are) now \w|now \w+s\b)))"
)
_RECAP = re.compile(
    r"\n(?:#{1,4} |\*\*)?(?:(?:Here's a s|S)ummary(?: of (?:the )?(?:[Cc]hanges|[Ww]ork)[\w ]*)?|Recap"
    r"|Changes(?: [Mm]ade)?|What (?:I )?[Cc]hanged)[:*]*\n+(?!```)"
)


def signals(text: str) -> list[Signal]:
    found: list[Signal] = []
    for sentence, mask in _opening(text):
        if (match := _RULES.match(mask)) and "?" not in mask:
            kind = str(match.lastgroup).replace("_", "-")
            if all(signal.kind != kind for signal in found):
                found.append(Signal(kind, sentence))
    if any(word in text for word in ("ummary", "Recap", "hange")) and (heading := _RECAP.search(f"\n{text}")):
        body = text[heading.end() - 1 :].partition("```")[0].replace("**", "")
        if len(body) > 40:
            found.append(Signal("recap", one_line(body, 300)))
    return found


def _opening(text: str) -> Iterator[tuple[str, str]]:
    """Yield the whole sentences of the first paragraphs, up to a list, a heading, a quotation or code."""
    lines = text[:_OPENING].split("\n")
    for number, line in enumerate(lines, 1):
        if line and not line[0].isalpha():
            return
        sentences = list(prose.split(line))
        yield from sentences[:-1] if number == len(lines) and len(text) > _OPENING else sentences
