from recall.launcher._cli.options import JsonOption
from recall.launcher._cli.output import emit


def run(as_json: JsonOption = False) -> None:
    """See a push, a silence, a near miss and a guard. Needs no agent and changes nothing."""
    from recall.launcher._cli.demo import play

    emit(play(), as_json)
