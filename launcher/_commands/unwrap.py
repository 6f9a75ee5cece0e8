from recall.core._journal import Journal
from recall.core._paths import Home
from recall.core._text import count
from recall.launcher._commands._common import JsonOption
from recall.launcher._render import Result, emit


def run(as_json: JsonOption = False) -> None:
    """Clear what a killed wrap left behind. Live wraps are not disturbed."""
    journal = Journal(Home.find())
    cleared = journal.clear()
    live = len(journal.live_wraps())
    lines = [f"Removed {path}" for path in cleared["removed"]]
    lines += [f"Kept {path}, which was edited. Delete it if you do not need it." for path in cleared["kept"]]
    lines = lines or ["Nothing to clear."]
    lines += [f"{count(live, 'wrap')} still running."] if live else []
    emit(Result("unwrap", {**cleared, "live_wraps": live}, "\n".join(lines)), as_json)
