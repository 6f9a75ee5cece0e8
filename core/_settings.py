"""The settings that exist, with their types, defaults and meanings."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError


def _listed(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


class _Table(BaseModel):
    model_config = ConfigDict(extra="ignore")


class _Push(_Table):
    enabled: bool = Field(True, description="Push pages at all. Guards hold either way.")
    sensitivity: Literal["quiet", "default", "eager"] = Field(
        "default", description="How sure recall must be to push: quiet, default or eager."
    )
    fixes: bool = Field(
        True, description="When a command fails, say what made the same error go away before."
    )
    max_pages: int = Field(3, ge=1, le=50, description="The most pages in one push.")


class _History(_Table):
    enabled: bool = Field(True, description="Keep and use a history of the agents' sessions.")
    auto: bool = Field(
        True, description="Let wrap update the history in the background, once you have agreed."
    )
    max_age_days: int = Field(
        0, ge=0, le=100_000, description="Drop sessions older than this. 0: keep them all."
    )
    exclude: Annotated[list[str], BeforeValidator(_listed)] = Field(
        [], description="Projects or folders to keep out of the history, separated by commas."
    )


class _Wake(_Table):
    max_chars: int = Field(
        1600, ge=0, le=6000, description="The size of the brief at a session's start. 0: none."
    )


class _Agents(_Table):
    drafts: bool = Field(False, description="Make the pages that agents write drafts, until you accept them.")


class _Embed(_Table):
    model: str = Field(
        "Xenova/all-MiniLM-L6-v2", description="A Hugging Face name or a folder; with a URL, its model."
    )
    url: str = Field("", description="An OpenAI-compatible endpoint to use in place of the local model.")


class _Log(_Table):
    text: bool = Field(True, description="Keep the redacted text of prompts and commands in the hook log.")


class Settings(_Table):
    vault: str = Field("", description="The vault for folders that have none bound. Empty: the personal one.")
    push: _Push = _Push()
    history: _History = _History()
    wake: _Wake = _Wake()
    agents: _Agents = _Agents()
    embed: _Embed = _Embed()
    log: _Log = _Log()


def flat(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys."""
    result = {}
    for key, value in table.items():
        result.update(flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value})
    return result


def descriptions(model: type[BaseModel] = Settings, prefix: str = "") -> dict[str, str]:
    result = {}
    for key, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            result.update(descriptions(type(field.default), f"{prefix}{key}."))
        else:
            result[prefix + key] = field.description or ""
    return result


def explain(error: ValidationError) -> str:
    """A validation error on one line, without the rejected values, which may be secret."""
    return "; ".join(
        ".".join(map(str, item["loc"])) + ": " * bool(item["loc"]) + item["msg"].removeprefix("Value error, ")
        for item in error.errors()[:8]
    )
