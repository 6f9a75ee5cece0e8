"""The parts of the profile. Each module has `claims(corpus)`, and `NEEDS` for when that gives none."""

from dataclasses import replace

from recall.extraction._profiles import (
    machines,
    operator,
    preferences,
    projects,
    satisfaction,
    vocabulary,
    voice,
    workflow,
)
from recall.extraction._profiles.claims import Claim
from recall.extraction._profiles.corpus import Corpus

_MODULES = (operator, voice, vocabulary, machines, projects, workflow, preferences, satisfaction)
_BY_NAME = {module.__name__.rpartition(".")[2]: module for module in _MODULES}
NAMES = tuple(_BY_NAME)


def needs(part: str) -> str:
    return str(_BY_NAME[part].NEEDS)


def observed(corpus: Corpus, part: str) -> list[Claim]:
    """Return a part's lines, before the user's edits.

    Paths, commands and signals can be personal too, so each line is checked.
    """
    return [
        replace(one, evidence=[seen for seen in one.evidence if corpus.may_show(seen["quote"])])
        for one in _BY_NAME[part].claims(corpus)
        if corpus.may_show(one.text)
    ]
