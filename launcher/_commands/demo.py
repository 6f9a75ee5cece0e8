from recall.launcher._commands._common import JsonOption
from recall.launcher._render import emit


def run(as_json: JsonOption = False) -> None:
    """See a push, a silence, a near miss and a guard. Needs no agent and changes nothing."""
    from recall.launcher._demo import play

    emit(play(), as_json)
