"""Run the checks, mend on request what needs no judgement, and report what is left."""

from collections.abc import Callable
from typing import NotRequired, TypedDict

from recall.actions._result import Result
from recall.core._lean.errors import Precondition, RecallError
from recall.launcher._doctor.check import Check, Status
from recall.launcher._doctor.checkup import check_all


class CheckData(TypedDict):
    name: str
    status: Status
    message: str
    fix: str


class DoctorData(TypedDict):
    ok: bool
    checks: list[CheckData]
    fixed: NotRequired[list[CheckData]]  # with --fix: what was wrong, and is no longer


def diagnose(
    vault: str | None, progress: Callable[[int, int], None], *, deep: bool, fix: bool
) -> Result[DoctorData]:
    checks, fixed = check_all(vault, deep, progress), []
    if fix and (mendable := [check for check in checks if check.mend]):
        failures = _mend(mendable)
        checks = check_all(vault, deep, progress) + failures
        still_wrong = {check.name for check in checks if check.mend}
        fixed = [check for check in mendable if check.name not in still_wrong]
    lines = [_describe(check) for check in checks]
    lines += [f"Fixed {check.name}: {check.message}" for check in fixed]
    if not fix and any(check.mend for check in checks):
        lines.append("`recall doctor --fix` can mend some of this.")
    data = DoctorData(ok=all(check.status != "fail" for check in checks), checks=list(map(_data, checks)))
    if fix:
        data["fixed"] = list(map(_data, fixed))
    return Result("doctor", data, "\n".join(lines), exit_status=0 if data["ok"] else Precondition.exit_status)


def _mend(checks: list[Check]) -> list[Check]:
    """Run each check's mend, and return a failed check for each that raised."""
    failures = []
    for check in checks:
        try:
            if check.mend:
                check.mend()
        except (RecallError, OSError) as error:
            failures.append(Check(check.name, "fail", f"could not be mended: {error}", check.fix))
    return failures


def _describe(check: Check) -> str:
    line = f"{check.status:4}  {check.name}: {check.message}"
    return f"{line}\n      fix: {check.fix}" if check.fix else line


def _data(check: Check) -> CheckData:
    return CheckData(name=check.name, status=check.status, message=check.message, fix=check.fix)
