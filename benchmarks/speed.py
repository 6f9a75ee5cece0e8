"""The hook against `node -e ""`, and wrap against `python -c "import typer"`. Exits 1 on a missed target."""

import argparse
import json
import random
import shlex
import shutil
import sys
from pathlib import Path
from statistics import median

from benchmarks.bench import DATA, RECALL, bench, many_pages, p95, prompt_payload, report, rows, write_vault


def hook_speed(user, node, size, most, rounds):
    line = user.hook_line(write_vault(user.root / f"vault-{size}", many_pages(size)))
    argv = shlex.split(line)[:-3]  # without `2>/dev/null || true`
    prompts = [row["prompt"] for row in rows(DATA / "prompts.jsonl")]
    random.Random(1).shuffle(prompts)
    outputs = []
    times = user.race(
        {
            "hook": lambda n: outputs.append(
                user.run(*argv, stdin=prompt_payload(prompts[n % len(prompts)]))
            ),
            "node": lambda _: user.run(node, "-e", ""),
        },
        rounds,
    )
    assert any(outputs), "no prompt brought a page, so nothing real was measured"
    hook, base = times["hook"], times["node"]
    print(f"{size:,} pages: hook {median(hook):.1f} ms, node {median(base):.1f} ms")
    return [
        report("  median hook / median node", median(hook) / median(base), most),
        report("  p95 hook / p95 node", p95(hook) / p95(base), most),
    ]


def wrap_speed(user, rounds):
    agents = sorted(path.name for path in (user.root / "bin").iterdir())
    vault = user.root / "vault-1000"
    runners = {name: lambda _, name=name: user.run(RECALL, "wrap", "--vault", vault, name) for name in agents}
    runners["plain"] = lambda _: user.run(user.root / "bin" / agents[0])
    runners["typer"] = lambda _: user.run(sys.executable, "-c", "import typer")
    times = {name: median(values) for name, values in user.race(runners, rounds).items()}
    print(f"wrap, 1,000 pages: import typer {times['typer']:.0f} ms")
    added = {name: times[name] - times["plain"] for name in agents}
    return [
        report(f"  {name}: {ms:.0f} ms added / import typer", ms / times["typer"], 2.5)
        for name, ms in added.items()
    ]


def status_speed(user, rounds):
    """The status line, as wrap gives it to an agent and as a command, against the hook."""
    hook = shlex.split(user.hook_line(user.root / "vault-1000"))[:-3]
    payload = prompt_payload("please look at the build")
    status = [*hook[:-2], "--status", *json.loads(Path(hook[-1]).read_bytes())["scope"]["home"]]
    commands = {"hook": hook, "wrapped": status, "command": [RECALL, "statusline"]}
    runners = {name: lambda _, argv=argv: user.run(*argv, stdin=payload) for name, argv in commands.items()}
    times = {name: median(values) for name, values in user.race(runners, rounds).items()}
    assert runners["wrapped"](0).startswith(b"rc:") and runners["command"](0).startswith(b"rc:")
    print(f"status line: hook {times['hook']:.1f} ms")
    return [report(f"  {name} / hook", times[name] / times["hook"], 1.0) for name in ("wrapped", "command")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--node", default=shutil.which("node"))
    parser.add_argument("--rounds", type=int, default=200)
    options = parser.parse_args()
    with bench() as user:
        met = hook_speed(user, options.node, 1000, 1.0, options.rounds)
        met += hook_speed(user, options.node, 10_000, 1.5, options.rounds)
        met += status_speed(user, options.rounds // 2)
        met += wrap_speed(user, options.rounds // 10)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
