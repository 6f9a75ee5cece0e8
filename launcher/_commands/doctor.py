from recall.core._errors import Precondition
from recall.launcher._commands._common import JsonOption, VaultOption
from recall.launcher._render import Result, emit


def run(vault: VaultOption = None, as_json: JsonOption = False) -> None:
    """Check agents, hooks, vault and leftovers, and say how to fix what is wrong."""
    from recall.launcher._doctor.checkup import check_all

    checks = check_all(vault)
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
