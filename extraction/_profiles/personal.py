"""Words about health, family or money, which profiles leave out unless `profile.personal` is set."""

import re

# Programs have parents, children, health checks and payments too, so those words need a "my".
_PERSONAL = re.compile(
    r"\b(?:(?:my|our) (?:[\w-]+ )?(?:wife|husband|spouse|partner|(?:girl|boy)friend|fianc\w+|ex|sons?"
    r"|daughters?|kids?|child(?:ren)?|baby|toddler|mom|mum|mother|dad|father|parents|brothers?|sisters?"
    r"|grand\w+|aunt|uncle|family|wedding|doctor|dentist|health(?![ -]?(?:check|endpoint|probe))|diagnosis"
    r"|illness|disability|meds|rent|debts?|loans?|savings|income|pay|paycheck|wages?|taxes|pension|bank"
    r"|credit card|finances|money)"
    r"|i(?:['’]m| am| was| feel| got|['’]ve been) (?:\w+ )?(?:ill|sick(?! of)|unwell|depressed|disabled|blind"
    r"|deaf|broke|married|unemployed|in debt)"
    r"|i (?:earn|owe|make \W?\d)|(?:single|new|working) (?:mom|mum|mother|dad|father)"
    r"|(?:father|mother|parent|dad|mom|mum) of (?:two|three|four|twins|\d)|diagnosed with"
    r"|adhd|autis\w+|dyslexi\w+|diabet\w+|cancer|chemo\w*|bipolar|depression|anxiety|migraines?|insomnia"
    r"|therap(?:y|ist)|medications?|surgery|pregnan\w+|miscarriage|divorc\w+|funeral"
    r"|salary|mortgage|bankrupt\w*|alimony|net worth)\b"
)


def is_personal(text: str) -> bool:
    return bool(_PERSONAL.search(text.lower()))
