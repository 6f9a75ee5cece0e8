from typing import Annotated

import typer

from recall.core._errors import InvalidInput
from recall.launcher._commands import _common
from recall.launcher._commands._common import JsonOption, MinimalOption, VaultOption
from recall.launcher._render import emit

_PARTS = "operator, voice, vocabulary, machines, projects, workflow, preferences or satisfaction."
_IN_OVERVIEW, _IN_ONE_PART = 15, 50


def run(
    part: Annotated[str | None, typer.Argument(help=_PARTS)] = None,
    text: Annotated[list[str] | None, typer.Argument(help="Only the lines that hold this.")] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME", help="What pages and evidence say of one thing.")
    ] = None,
    refine: Annotated[bool, typer.Option("--refine", help="Have a local Ollama model reword lines.")] = False,
    hide: Annotated[str | None, typer.Option(metavar="ID", help="Hide a line.")] = None,
    correct: Annotated[
        tuple[str, str] | None, typer.Option(metavar="ID TEXT", help="Replace a line with your own words.")
    ] = None,
    undo: Annotated[str | None, typer.Option(metavar="ID", help="Take back --hide or --correct.")] = None,
    edits: Annotated[bool, typer.Option("--edits", help="List the hidden and corrected lines.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, max=100_000, help="The most lines of a kind.")] = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Show what your sessions say about you and your work, with the evidence."""
    from recall.extraction._profiles.parts import NAMES
    from recall.launcher import _profiles
    from recall.launcher._actor import require_person

    changes = [value for value in (hide, correct, undo) if value is not None]
    if len(changes) + edits + (entity is not None) + (part is not None or refine) > 1:
        raise InvalidInput(
            "Give one of PART (with --refine), --entity, --hide, --correct, --undo and --edits."
        )
    if changes:
        require_person("change the profile")
    scope = _common.scope_here(vault)
    if entity is not None:
        from recall.launcher import _entity

        result = _entity.entity(scope, entity)
    elif hide is not None:
        result = _profiles.edit(scope, hide, None)
    elif correct is not None:
        result = _profiles.edit(scope, *correct)
    elif undo is not None:
        result = _profiles.undo(scope, undo)
    elif edits:
        result = _profiles.listed_edits(scope)
    elif part is None:
        result = _profiles.profile(scope, NAMES, "", limit or _IN_OVERVIEW, refine=refine)
    else:
        names, wanted = (_profiles.known_part(part),), _common.text_argument(text or [])
        result = _profiles.profile(scope, names, wanted, limit or _IN_ONE_PART, quotes=3, refine=refine)
    emit(result, as_json, minimal)
