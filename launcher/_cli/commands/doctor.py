from typing import Annotated

import typer

from recall.actions._result import Result
from recall.core._lean.errors import Precondition
from recall.launcher._cli.options import JsonOption, VaultOption, progress
from recall.launcher._output import emit


def run(
    deep: Annotated[
        bool, typer.Option("--deep", help="Also lint, test the guards, and try each page on its symptoms.")
    ] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check agents, hooks, vault and leftovers, and say how to fix what is wrong."""
    from recall.launcher._doctor.checkup import check_all

    with progress("Trying each page", long_job=200) as report:
        checks = check_all(vault, deep, report)
    is_healthy = all(check.status != "fail" for check in checks)
    lines = [
        f"{check.status:4}  {check.name}: {check.message}"
        + (f"\n      fix: {check.fix}" if check.fix else "")
        for check in checks
    ]
    data = {"ok": is_healthy, "checks": [check._asdict() for check in checks]}
    emit(
        Result("doctor", data, "\n".join(lines), exit_status=0 if is_healthy else Precondition.exit_status),
        as_json,
    )
