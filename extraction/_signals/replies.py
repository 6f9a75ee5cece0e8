"""Rules for what an agent says. Replies are long and many, so only how one opens is read."""

import re

from recall.core._text import one_line
from recall.extraction._signals import prose
from recall.extraction._signals.prompts import Signal

_OPENING = 400
_RULES = re.compile(
    r"(?P<self_correction>(?:(?:ah|oh|wait|actually|sorry|oops)\W+)*(?:my (?:mistake|bad|apologies)"
    r"|i (?:was wrong|made (?:a mistake|an error)|misread|misunderstood|forgot|accidentally|mistakenly"
    r"|incorrectly|should(?:n't| not)? have)|i apologi[sz]e for (?:the|my|that) (?:mistake|error|oversight)))"
    r"|(?P<failed_attempt>(?:that|this|the [\w -]{2,40}?) (?:still )?(?:didn't|did not) (?:work|help|fix))"
    r"|(?P<progress>(?:(?:done|perfect|great|excellent)\W+)?(?:all (?:\d+ )?tests (?:now |are )?pass"
    r"|(?:i've |i have |i )?(?:successfully )?(?:fixed|implemented|added|committed|pushed|merged|completed) \S+ \S))"
)
_RECAP = re.compile(r"\n(?:#{1,4} |\*\*)(?:Summary|Recap)(?: of (?:[Cc]hanges|[Ww]ork)\w*)?[:*]*\n+(?!```)")


def signals(text: str) -> list[Signal]:
    found = []
    opening = text[:_OPENING].partition("\n")[0]
    for sentence, mask in prose.split(opening):
        if match := _RULES.match(mask):
            found.append(Signal(str(match.lastgroup).replace("_", "-"), sentence))
            break
    if ("Summary" in text or "Recap" in text) and (heading := _RECAP.search(f"\n{text}")):
        body = text[heading.end() - 1 :].partition("```")[0].replace("**", "")
        found += [Signal("recap", one_line(body, 300))] * (len(body) > 40)
    return found
