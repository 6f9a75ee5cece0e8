"""Whether a text tells of someone's health, family or money. Profiles and the brief leave those out.

Programs have health checks, child processes, font families and salary columns, so most words count
only when they are said of a person. The rules read English only.
"""

import re

_KIN = (
    "wife|husband|spouse|partner|girlfriend|boyfriend|fianc[eé]e?|ex|sons?|daughters?|kids?|child|children"
    "|baby|toddler|mother|father|mum|mom|dad|parents|sisters?|brothers?|family|in-laws?|aunt|uncle|niece"
    "|nephew|cousin|grand(?:ma|pa|mother|father|parents?|son|daughter)|wedding|marriage|divorce"
)
_HEALTH = (
    "health|doctor|dentist|therapist|therapy|psychiatrist|surgery|medications?|meds|illness|disability"
    "|diagnosis|prescription|blood pressure|anxiety|depression|pregnancy|eyesight"
)
_MONEY = (
    "salary|wages?|income|paycheck|pay ?rise|mortgage|rent|debts?|loans?|savings|pension|net worth|taxes"
    "|tax return|bank (?:account|balance)|credit (?:card|score)|finances|landlord"
)
_OF_PROGRAMS = (
    "process(?:es)?|components?|nodes?|class(?:es)?|elements?|threads?|tasks?|checks?|check-?ups?|endpoints?"
    "|probes?|routes?|columns?|tables?|fields?|modules?|services?|api|widgets?|views?|commands?|scripts?"
    "|branch(?:es)?|pages?|forms?|calculators?|models?|functions?|of"
)
_CONDITIONS = (
    "adhd|autis(?:m|tic)|dyslexi[ac]|diabet(?:es|ic)|cancer|asthma|epilep(?:sy|tic)|bipolar|migraines?|ptsd"
    "|ocd|hiv|covid|flu|insomnia|arthritis|rsi|carpal tunnel|anxiety|depress(?:ion|ed)|colou?r-?blind"
    "|pregnant|sick|ill|burn(?:ed|t) out|chemo(?:therapy)?|surgery|hospital|therapy|rehab|antidepressants?"
    "|insulin|(?:chronic|back) pain|divorced|married|widowed|bankrupt|in debt|unemployed|laid off"
)
_PERSONAL = re.compile(
    rf"\b(?:my|our|his|her) (?:[\w-]+ )?(?:{_KIN}|{_HEALTH}|{_MONEY})\b(?![ _-](?:{_OF_PROGRAMS})\b)"
    rf"|\b(?:i|i'm|im|i've|he|she|he's|she's) (?:[\w']+ ){{0,3}}(?:{_CONDITIONS})\b(?! (?:of|and tired)\b|-)"
    r"|\b(?:i|we) have (?:an?|\w+) (?:kids?|children|baby|sons?|daughters?)\b"
    r"|\b(?:i|we) (?:earn|owe|make|get paid) (?:\w+ )?(?:[$€£]\d|\d[\d,.]*(?:k\b| ?(?:dollars|euros|pounds)))"
    r"|\b(?:single|new|working) (?:mom|mum|mother|dad|father)\b"
    r"|\b(?:father|mother|dad|mom|mum) of (?:two|three|four|twins|\d)"
    rf"|\b(?:my|as an?|(?:someone|a person) with) (?:{_CONDITIONS})\b(?![ _-](?:{_OF_PROGRAMS})\b)"
    r"|\bi(?:'m| am) (?:broke|unwell|disabled|blind|deaf)\b"
    r"|\bcan(?:'t|not) (?:afford|pay) (?:the )?(?:rent|mortgage|bills)"
    r"|\b(?:diagnosed with (?:\w+ ){0,2}(?:" + _CONDITIONS + r")|(?:sick|[mp]aternity|parental) leave"
    r"|(?:doctor|dentist)(?:'s)? appointment|passed away|miscarriage|funeral|child support|alimony)\b"
)


def is_personal(text: str) -> bool:
    return bool(_PERSONAL.search(" ".join(text.lower().replace("’", "'").split())))
