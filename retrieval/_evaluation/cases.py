"""The cases that `recall tune eval` runs."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ValidationError

from recall.core._config.settings import explain
from recall.core._lean.errors import InvalidInput

_Ids = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or [])]


class Case(BaseModel):
    prompt: str
    expect: _Ids = []  # any one of these is a hit; none means that recall should stay silent
    forbid: _Ids = []
    kind: str = ""
    source: Literal["prompt", "output", "command"] = "prompt"
    project: str = ""


def parse(text: str, name: str) -> list[Case]:
    """Parse cases from JSON lines, or from one JSON array."""
    is_array = text.lstrip().startswith("[")
    place = name
    cases = []
    try:
        rows: list[Any] = json.loads(text) if is_array else text.split("\n")
        for number, row in enumerate(rows, 1):
            place = f"{name}, {'item' if is_array else 'line'} {number}"
            if is_array or row.strip():
                fields = row if is_array else json.loads(row)
                lowered = (
                    {key.strip().lower(): item for key, item in fields.items()}
                    if isinstance(fields, dict)
                    else fields
                )
                cases.append(Case.model_validate(lowered))
    except (ValueError, RecursionError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else f"not JSON ({error})"
        raise InvalidInput(
            f'{place}: {cause}. A case looks like {{"prompt": "...", "expect": ["id"]}}.'
        ) from None
    if not cases:
        raise InvalidInput(f"{name} holds no case. Write one JSON object a line.")
    return cases
