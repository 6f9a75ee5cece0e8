from recall.launcher._cli.options import JsonOption
from recall.launcher._output import emit


def run(as_json: JsonOption = False) -> None:
    """See a push, a silence, a near miss and a guard. Needs no agent and changes nothing."""
    from recall.launcher._launch.demo import play

    emit(play(), as_json)
