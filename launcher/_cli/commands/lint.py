from dataclasses import asdict
from typing import Annotated, Any

import typer

from recall.actions._result import Result, table
from recall.core._lean.errors import Precondition
from recall.core._lean.text import count
from recall.launcher._cli.options import JsonOption, MinimalOption, VaultOption, catalog_of, scope_here
from recall.launcher._output import emit


def run(
    stats: Annotated[bool, typer.Option("--stats", help="Also count what the vault holds.")] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Check the vault's format, links, patterns and duplicates."""
    from recall.vault._lint import checks

    with catalog_of(scope_here(vault)) as catalog:
        findings = checks.lint(catalog)
        figures = checks.stats(catalog) if stats else None
    errors = sum(finding.level == "error" for finding in findings)
    warnings = len(findings) - errors
    lines = [*map(str, findings), f"{count(errors, 'error')}, {count(warnings, 'warning')}."]
    if figures:
        lines += ["", table([(name.replace("_", " "), _shown(value)) for name, value in figures.items()])]
    records = [asdict(finding) for finding in findings]
    data = {"findings": records, "errors": errors, "warnings": warnings, "stats": figures}
    rows = [list(record.values()) for record in records]
    status = Precondition.exit_status if errors else 0
    emit(Result("lint", data, "\n".join(lines), rows, status), as_json, minimal)


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {number:,}" for name, number in value.items())
    return f"{value:,}"
