"""The operations that change a vault. These models both validate them and describe them to models.

No field reaches `verified`, `stale_after`, `superseded_by` or arming: those are for people to set.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from recall.core._text import one_line
from recall.vault._pattern_check import fault

MOST_CONCEPT_LINES = 60
MOST_OPERATIONS = 10_000


def _sound(pattern: str) -> str:
    if problem := fault(pattern):
        raise ValueError(f"the pattern {problem}")
    return pattern


def _filled(text: str) -> str:
    if not (line := one_line(text)):
        raise ValueError("must not be empty")
    return line


_AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Line = Annotated[str, Field(max_length=600), AfterValidator(_filled)]
_Lines = Annotated[list[_Line], Field(max_length=50), _AS_LIST]
_Pattern = Annotated[str, AfterValidator(_sound)]


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Guard(_Model):
    """A proposed rule. It does nothing until a person arms it."""

    match: _Pattern = Field(description="A regular expression, tried on each simple command and each path.")
    reason: _Line = Field(description="Shown to the person who is asked, and to the agent that is stopped.")
    action: Literal["ask", "deny"] = "ask"
    examples: _Lines = Field([], description="Commands or paths on which it must fire.")


class Add(_Model):
    """Make a new page. Search first: a near-duplicate of an existing page is refused."""

    op: Literal["add"]
    type: Literal["concept", "decision", "case", "note", "handoff"] = Field(
        "concept", description="A concept is a general lesson; a case is one occurrence, in any detail."
    )
    id: str | None = Field(
        None, pattern=r"^[^\W_][\w-]{0,79}$", description="The file's name. By default made from the title."
    )
    title: _Line
    description: _Line = Field(description="The conclusion, in one or two sentences. This is what is pushed.")
    symptoms: _Lines = Field(
        [], description="Short phrases in the words of the problem. A concept needs some."
    )
    tags: _Lines = []
    body: str = Field(
        "",
        max_length=1_000_000,
        description=f"Mechanism and fix. At most {MOST_CONCEPT_LINES} lines in a concept.",
    )
    evidence: _Lines = Field([], description="Ids of case pages or sessions, or short references.")
    acts: Annotated[list[_Pattern], Field(max_length=50), _AS_LIST] = Field(
        [], description="Regular expressions: push the page when a command or a path matches."
    )
    guard: Guard | None = None
    status: Literal["draft", "stable"] = Field(
        "stable", description="A draft is searchable but never pushed."
    )
    closest: _Line | None = Field(
        None, description="The id of the closest existing page. Null only when no page is related."
    )
    difference: _Line | None = Field(None, description="How this page differs from `closest`.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.closest and not self.difference:
            raise ValueError("say in `difference` how the page differs from `closest`")
        if self.type == "concept" and not self.symptoms:
            raise ValueError("a concept needs `symptoms`, in the words of the problem")
        if self.type == "concept" and len(self.body.strip().splitlines()) > MOST_CONCEPT_LINES:
            raise ValueError(
                f"a concept's body has at most {MOST_CONCEPT_LINES} lines; "
                "put the detail in a case page and name that in `evidence`"
            )
        return self


class Envelope(_Model):
    """Operations are applied in order. One that is refused does not stop the others."""

    operations: list[Add] = Field(max_length=MOST_OPERATIONS)


def contract() -> dict[str, Any]:
    return Envelope.model_json_schema()
