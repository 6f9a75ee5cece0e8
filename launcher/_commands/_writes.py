"""Options that the writing commands share."""

from typing import Annotated

import typer

TextArgument = Annotated[list[str], typer.Argument(help="The conclusion. - is standard input.")]
GlobalOption = Annotated[bool, typer.Option("--global", help="For every project, not only this one.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the diff and write nothing.")]
TagsOption = Annotated[list[str] | None, typer.Option("--tag", "--tags", help="Repeat it, or use commas.")]
SymptomsOption = Annotated[
    list[str] | None,
    typer.Option("--symptom", "--symptoms", help="A phrase in the words of the problem. Repeat it."),
]
StanceOption = Annotated[
    str | None, typer.Option("--stance", help="prefers, requires, allows, rejects or avoids.")
]
SubjectOption = Annotated[str | None, typer.Option("--subject", help="What the stance is about.")]


def tags_of(values: list[str] | None) -> list[str]:
    return [tag.strip() for value in values or [] for tag in value.split(",") if tag.strip()]
