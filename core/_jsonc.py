"""JSON as editors and compilers accept it."""

import json
import re
from typing import Any


def parse_jsonc(source: str) -> Any:
    """Parse JSON that may have comments and trailing commas."""
    string = r'("(?:[^"\\]|\\.)*+")'
    for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[}\]])"):
        source = re.sub(f"{string}|{extra}", lambda match: match[1] or " ", source, flags=re.DOTALL)
    return json.loads(source)
