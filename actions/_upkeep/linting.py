"""What lint finds in the vault, and what the vault holds."""

from dataclasses import astuple
from typing import TypedDict

from recall.actions._result import Result, table
from recall.core._lean.errors import Precondition
from recall.core._lean.text import count
from recall.vault._index.catalog import Catalog
from recall.vault._lint import checks
from recall.vault._lint.finding import Finding


class Linted(TypedDict):
    findings: list[Finding]
    errors: int
    warnings: int
    stats: checks.Stats | None  # with --stats


def linted(catalog: Catalog, *, with_stats: bool) -> Result[Linted]:
    findings, figures = checks.lint(catalog), checks.stats(catalog) if with_stats else None
    errors = sum(finding.level == "error" for finding in findings)
    warnings = len(findings) - errors
    lines = [*map(str, findings), f"{count(errors, 'error')}, {count(warnings, 'warning')}."]
    if figures:
        lines += ["", table([(name.replace("_", " "), _shown(value)) for name, value in figures.items()])]
    data: Linted = {"findings": findings, "errors": errors, "warnings": warnings, "stats": figures}
    rows = [astuple(finding) for finding in findings]
    status = Precondition.exit_status if errors else 0
    return Result("lint", data, "\n".join(lines), rows, status)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {number:,}" for name, number in value.items())
    return f"{value:,}"
