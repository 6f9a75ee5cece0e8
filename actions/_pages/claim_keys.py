"""A claim key for a decision that was given none."""

import re

from recall.core._lean.paths import short_hash
from recall.core._lean.redaction import redact

_WORDS = 4
_LONGEST = 40


def made_from(text: str) -> str:
    """Return the text's first words and a hash of all of it.

    A decision supersedes the one before on its key, so two that only start alike must not share one.
    """
    text = " ".join(redact(text).lower().split())
    start = "-".join(re.findall(r"\w+", text)[:_WORDS])[:_LONGEST]
    return f"{start}-{short_hash(text)[:6]}".lstrip("-")
