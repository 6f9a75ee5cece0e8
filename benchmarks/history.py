"""Indexing and search on a synthetic history, against a plain JSON pass. Exits 1 on a missed target."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import median

from benchmarks.bench import DATA, RECALL, bench, many_pages, prompt_payload, report, rows, write_vault
from benchmarks.mcp_search import searching_over_mcp

QUERIES = [
    "needle7x",
    "unicode decode error in the parser",
    "how did we close the socket when the file is empty",
    "raise an error if the name is not found",  # every word of it is common
]
MOST_MEGABYTES = 300


def measured(user, *argv):
    """Seconds, and the most megabytes that the process or any child of it held."""
    started = time.perf_counter()
    process = subprocess.Popen(argv, env=user.env, cwd=user.root, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{argv} failed"
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def json_pass(paths):
    started = time.perf_counter()
    for path in paths:
        with path.open("rb") as lines:
            for line in lines:
                json.loads(line)
    return time.perf_counter() - started


def totals(user):
    return json.loads(user.run(RECALL, "metrics", "summary", "--since", "all", "--json"))["data"]


def indexing(user, truth):
    paths = list(user.root.glob(".claude/projects/*/*.jsonl"))
    before = json_pass(paths)
    seconds, megabytes = measured(user, RECALL, "index")
    baseline = (before + json_pass(paths)) / 2
    again = median(measured(user, RECALL, "index")[0] for _ in range(5))
    stored = sum(path.stat().st_size for path in (user.root / "recall").rglob("*") if path.is_file())
    found = totals(user)
    wrong = [
        key for key in ("sessions", "prompts", "tool_calls", "output_tokens") if found[key] != truth[key]
    ]
    print(f"{truth['bytes'] / 1e6:.0f} MB: JSON {baseline:.2f} s, index {seconds:.2f} s, again {again:.2f} s")
    return [
        report("  totals that are wrong", len(wrong), 0),
        report("  full index / JSON pass", seconds / baseline, 6),
        report("  run with nothing new / JSON pass", again / baseline, 0.5),
        report("  megabytes in the largest process", megabytes, MOST_MEGABYTES),
        report("  stored size / source size", stored / truth["bytes"], 0.35),
    ]


def searching(user):
    runners = {
        query: lambda _, query=query: user.run(RECALL, "search", query, "--all-projects") for query in QUERIES
    }
    assert all(b"session" in runner(0) for runner in runners.values())
    times = user.race(runners | {"typer": lambda _: user.run(sys.executable, "-c", "import typer")}, 20)
    return [
        report(f"  search {query[:32]!r} / import typer", median(times[query]) / median(times["typer"]), 2)
        for query in QUERIES
    ]


def hook_while_indexing(user):
    """A failed command is the one event that reads the history's index."""
    argv = shlex.split(user.hook_line(write_vault(user.root / "vault", many_pages(1000))))[:-3]
    prompt = rows(DATA / "prompts.jsonl")[0]["prompt"]
    failure = {
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    }
    failure = json.dumps(failure | {"error": "ValueError: cannot decode the surrogate pair"}).encode()
    runners = {
        "prompt": lambda _: user.run(*argv, stdin=prompt_payload(prompt)),
        "failed command": lambda _: user.run(*argv, stdin=failure),
        "python": lambda _: user.run(sys.executable, "-I", "-S", "-c", "import json"),
    }
    idle = user.race(runners, 60)
    with subprocess.Popen(
        ["nice", "-n", "19", RECALL, "index", "--rebuild"], env=user.env, stdout=subprocess.DEVNULL
    ) as index:
        time.sleep(1)
        busy = user.race(runners, 30)
        assert index.poll() is None, "the indexer was done too soon to tell"
    slower = {name: median(busy[name]) / median(idle[name]) for name in runners}
    return [
        report(f"  {name} hook while indexing / idle, less the load", slower[name] / slower["python"], 1.2)
        for name in list(runners)[:2]
    ]


def awkward_files(user, megabytes):
    """One huge transcript, with a 50 MB line, an unknown record and a half-written last line."""
    paths = sorted(user.root.glob(".claude/projects/*/*.jsonl"))
    first = json.loads(paths[0].read_bytes().partition(b"\n")[0])
    prompts = totals(user)["prompts"]
    with paths[0].open("ab") as huge:
        for number, path in enumerate(paths[1:]):
            if huge.tell() > megabytes * 1e6 / 4:
                break
            lines = path.read_bytes()
            prompts += lines.count(b'"kind":"human"')
            for old, new in (
                (path.stem, first["sessionId"]),
                ('uuid":"', f'uuid":"{number}'),
                ("msg_", "msg_2"),
                ("toolu_", "toolu_2"),
            ):
                lines = lines.replace(old.encode(), new.encode())
            huge.write(lines)
        huge.write(
            json.dumps(first | {"uuid": "long"})
            .encode()
            .replace(b'"content": "', b'"content": "' + b"a line " * 7_200_000)
        )
        huge.write(b'\n{"type": "from the future"}\n{"type": "user", "mess')
    return prompts + 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", help="a script that takes HOME --megabytes N and prints the true totals")
    parser.add_argument("--megabytes", type=int, default=200)
    options = parser.parse_args()
    with bench() as user:
        user.env["RECALL_HOME"] = str(user.root / "recall")
        truth = json.loads(
            user.run(
                sys.executable,
                os.path.abspath(options.generator),
                user.root,
                "--megabytes",
                options.megabytes,
            )
        )
        met = indexing(user, truth) + searching(user)
        met += searching_over_mcp(user, QUERIES) + hook_while_indexing(user)
        # In a child, since a process that we start later would inherit our own peak of memory.
        with ProcessPoolExecutor(1) as pool:
            prompts = pool.submit(awkward_files, user, options.megabytes).result()
        met.append(
            report(
                "  megabytes with a huge file and a 50 MB line",
                measured(user, RECALL, "index")[1],
                MOST_MEGABYTES,
            )
        )
        met.append(report("  prompts lost or counted twice", abs(totals(user)["prompts"] - prompts), 0))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
