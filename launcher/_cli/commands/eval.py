import contextlib
import json
import os
from typing import Annotated, Any

import typer

from recall.actions._result import Result, table
from recall.core._lean import fileio
from recall.core._lean.errors import InvalidInput, Precondition
from recall.core._lean.scope import Scope
from recall.core._lean.text import count, one_line
from recall.launcher._cli.options import JsonOption, VaultOption, catalog_of, progress, read_input, scope_here
from recall.launcher._output import emit

_MOST_SHOWN = 10
_Side = list[str] | None


def run(
    cases: Annotated[
        str | None, typer.Argument(help='JSON lines of {"prompt", "expect"}. By default the suite.')
    ] = None,
    suite: Annotated[
        bool, typer.Option("--suite", help="Use the bundled vault, also for your CASES.")
    ] = False,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Save the full report as JSON.")] = None,
    settings: Annotated[
        _Side, typer.Option("--set", metavar="KEY=VALUE", help="A setting for this run.")
    ] = None,
    min_hit: Annotated[float, typer.Option(min=0, max=1, help="Fail below this share of hits.")] = 0,
    max_false_alarms: Annotated[float, typer.Option(min=0, max=1, help="Fail above this share.")] = 1,
    compare: Annotated[
        bool, typer.Option("--compare", help="Replay your log, or CASES, on two sides.")
    ] = False,
    before: Annotated[
        _Side, typer.Option(help="KEY=VALUE, a git revision or a folder. By default as now.")
    ] = None,
    after: Annotated[
        _Side, typer.Option(help="The same for the other side. With neither: HEAD to now.")
    ] = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure pushing and search on labelled cases, or compare two set-ups on your own log."""
    from recall.launcher._launch import demo, rehearsal
    from recall.retrieval._evaluation import comparing, measuring
    from recall.retrieval._evaluation.cases import parse

    if (before or after) and not compare:
        raise InvalidInput("--before and --after go with --compare.")
    with contextlib.ExitStack() as stack:
        if suite or not (cases or compare):
            if vault:
                raise InvalidInput(
                    "The bundled suite has its own vault. To measure yours, name a file of CASES."
                )
            scope = stack.enter_context(rehearsal.scratch_scope(demo.EXAMPLE_VAULT, demo.EXAMPLE_PROJECT))
            cases = cases or os.path.join(demo.EXAMPLE_VAULT, "cases.jsonl")
        else:
            scope = scope_here(vault)
        for assignment in settings or []:
            scope = comparing.with_setting(scope, assignment)
        rows = parse(read_input(cases), cases) if cases else comparing.logged_cases(scope)
        if compare:
            sides = (before or ([] if after else ["HEAD"]), after or [])
            result = _compared(
                comparing.compare(scope, rows, sides, stack.enter_context(progress("Replaying")))
            )
        else:
            catalog = stack.enter_context(catalog_of(scope))
            data = measuring.evaluate(catalog, scope, rows, stack.enter_context(progress("Scoring")))
            result = _measured(data, scope, min_hit, max_false_alarms)
    if out:
        report = {"version": 1, "kind": result.kind, "data": result.data}
        fileio.write_atomic(out, json.dumps(report, indent=1).encode())
    emit(result, as_json)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _listed(title: str, lines: list[str]) -> list[str]:
    more = [f"  and {len(lines) - _MOST_SHOWN} more; --json or --out has them all"] * (
        len(lines) > _MOST_SHOWN
    )
    return (
        [f"\n{title}:", *(f"  {one_line(line, 150)}" for line in lines[:_MOST_SHOWN]), *more] if lines else []
    )


def _measured(data: dict[str, Any], scope: Scope, min_hit: float, max_false_alarms: float) -> Result:
    failures = [f"{leak['id']} surfaced though {leak['why']}: {leak['prompt']}" for leak in data["leaks"]]
    if data["hit"] is not None and data["hit"] < min_hit:
        failures.append(f"hit is below {_percent(min_hit)}")
    if (data["false_alarms"] or 0) > max_false_alarms:
        failures.append(f"false alarms are above {_percent(max_false_alarms)}")
    kinds = ", ".join(f"{kind} {_percent(share)}" for kind, share in data["false_alarms_by_kind"].items())
    rows = [
        ("cases", f"{data['cases']:,}, at sensitivity {scope.settings['push.sensitivity']}"),
        ("hit", _percent(data["hit"])),
        ("precision", _percent(data["precision"])),
        ("false alarms", _percent(data["false_alarms"]) + (f" ({kinds})" if kinds else "")),
        *((f"search recall@{depth}", _percent(share)) for depth, share in data["recall_at"].items()),
        ("search MRR", "-" if data["mrr"] is None else f"{data['mrr']:.3f}"),
        *(
            (f"{part} latency", "{p50} ms median, {p95} ms p95".format(**ms))
            for part, ms in data["latency_ms"].items()
        ),
    ]
    missed = [o for o in data["outcomes"] if o["expect"] and not set(o["expect"]) & set(o["pushed"])]
    alarms = [o for o in data["outcomes"] if o["pushed"] and not o["expect"]]
    lines = [
        table(rows),
        *_listed("Missed", [f"{o['expect'][0]}: {o['prompt']}" for o in missed]),
        *_listed("False alarms", [f"{o['pushed'][0]}: {o['prompt']}" for o in alarms]),
        *_listed("FAILED", failures),
    ]
    status = Precondition.exit_status if failures else 0
    return Result("eval", data | {"ok": not failures}, "\n".join(lines), exit_status=status)


def _compared(data: dict[str, Any]) -> Result:
    lines = [
        f"Replayed {count(data['replayed'], 'text')}: {len(data['gained'])} gained, {len(data['lost'])} lost."
    ]
    if not data["replayed"]:
        lines.append(
            "The log has no prompts for this vault yet. Work under `recall wrap`, or name a file of CASES."
        )
    for title in ("Gained", "Lost"):
        lines += _listed(
            title, [f"{item['id']} on {item['source']}: {item['text']}" for item in data[title.lower()]]
        )
    return Result("eval-compare", data, "\n".join(lines))
