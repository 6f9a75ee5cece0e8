"""Does what a project knows reach the model when it is needed? Exits 1 on a missed target.

Notes are saved with `recall remember`, a project's earlier sessions are indexed, and its later ones are
played through the hook's process as Claude Code would send them. No recorded command is run.
"""

import argparse
import itertools
import json
import random
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import RECALL, bench, rows

RECORDED_ROOT = "/home/dev/project"


class Run(NamedTuple):
    notes: int | None  # how many, if not all
    has_triggers: bool
    least_in_time: float
    most_noise: float
    most_tokens: int = 2400


RUNS = {
    "few": Run(30, False, 1.0, 2),
    "plain": Run(None, False, 0.7, 15),
    "triggers": Run(None, True, 0.95, 15),
}


def sessions_in(path, root):
    turns = map(json.loads, path.read_text("utf-8").replace(RECORDED_ROOT, str(root)).splitlines())
    return [list(own) for _, own in itertools.groupby(turns, lambda turn: turn["id"].partition(".")[0])]


def notes_for(folder, run):
    notes = rows(folder / "notes.jsonl")
    if run.has_triggers:
        written = {row["id"]: row for row in rows(folder / "triggers.jsonl")}
        notes = [note | written[note["id"]] for note in notes]
    return random.Random(1).sample(notes, run.notes or len(notes))


def remember_arguments(note):
    flags = [f"--line={note['short']}"] if "short" in note else []
    flags += ["--always"] if note.get("always") else []
    flags += [f"--on-command={' '.join(words)}" for words in note.get("commands", [])]
    for key, flag in {"paths": "path", "errors": "error", "phrases": "prompt"}.items():
        flags += [f"--on-{flag}={text}" for text in note.get(key, [])]
    return ["remember", *flags, "--", note["text"]]


def as_call(action):
    if "run" in action:
        return {"name": "Bash", "input": {"command": action["run"]}}
    return {"name": "Edit", "input": {"file_path": action["edit"]}}


def messages_of(turn):
    yield "user", turn["prompt"]
    for number, action in enumerate(turn["actions"]):
        call = f"{turn['id']}.{number}"
        result = {"tool_use_id": call, "content": action.get("failed", ""), "is_error": "failed" in action}
        yield "assistant", [{"type": "tool_use", "id": call, **as_call(action)}]
        yield "user", [{"type": "tool_result", **result}]
    yield "assistant", [{"type": "text", "text": turn["reply"]}]


def write_transcripts(home, root, sessions):
    """One every four hours, up to yesterday."""
    (folder := home / ".claude/projects/project").mkdir(parents=True)
    for number, turns in enumerate(sessions):
        start, lines = time.time() - 86_400 - 4 * 3600 * (len(sessions) - number), []
        for at, (role, content) in enumerate(message for turn in turns for message in messages_of(turn)):
            moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(start + at))
            about = {"uuid": f"{number}-{at}", "sessionId": f"earlier-{number}", "cwd": str(root)}
            lines.append(
                {"type": role, **about, "timestamp": moment, "message": {"role": role, "content": content}}
            )
        (folder / f"earlier-{number}.jsonl").write_text(
            "".join(json.dumps(line) + "\n" for line in lines), "utf-8"
        )


def payloads_of(turn):
    yield {"hook_event_name": "UserPromptSubmit", "prompt": turn["prompt"]}
    for action in turn["actions"]:
        tool = {f"tool_{key}": value for key, value in as_call(action).items()}
        yield {"hook_event_name": "PreToolUse", **tool}
        if "failed" in action:
            yield {"hook_event_name": "PostToolUseFailure", **tool, "error": action["failed"]}
        else:
            yield {"hook_event_name": "PostToolUse", **tool, "tool_response": {"stdout": "", "stderr": ""}}


def play(turns, root, hook):
    """Return the context that the start added, and then that of each turn."""

    def context(payload):
        output = hook(payload | {"session_id": turns[0]["id"], "cwd": str(root)})
        return output.get("hookSpecificOutput", {}).get("additionalContext", "")

    start = context({"hook_event_name": "SessionStart", "source": "startup"})
    return [start, *("".join(map(context, payloads_of(turn))) for turn in turns)]


def letters(text):
    return "".join(filter(str.isalnum, text.lower()))


def figures(sessions, contexts, notes, labels):
    """Return the share in time, the noise in 100 turns, and the tokens in a session."""
    wordings = {
        note["id"]: [letters(note[key]) for key in ("text", "short") if key in note] for note in notes
    }

    def arrived(context):
        said = letters(context)
        return {name for name, texts in wordings.items() if any(text in said for text in texts)}

    needed = in_time = noise = 0
    for turns, (start, *later) in zip(sessions, contexts, strict=True):
        known = arrived(start)
        for turn, context in zip(turns, later, strict=True):
            label, pushed = labels.get(turn["id"], {}), arrived(context)
            need = wordings.keys() & label.get("needed", {})
            known |= pushed
            needed, in_time = needed + len(need), in_time + len(need & known)
            noise += len(pushed - need - set(label.get("related", [])))
    size = sum(len(context.encode()) for own in contexts for context in own)
    return in_time / needed, 100 * noise / sum(map(len, sessions)), size // 4 // len(sessions)


def replay(folder, run):
    notes = notes_for(folder, run)
    with bench() as user, ThreadPoolExecutor(2) as pool:
        for note in notes:
            user.run(RECALL, *remember_arguments(note))
        write_transcripts(user.root, user.root, sessions_in(folder / "earlier-turns.jsonl", user.root))
        user.run(RECALL, "index")
        argv = shlex.split(user.hook_line(user.root / ".local/share/recall/vault"))[:-3]

        def hook(payload):
            return json.loads(user.run(*argv, stdin=json.dumps(payload).encode()) or b"{}")

        sessions = sessions_in(folder / "turns.jsonl", user.root)
        contexts = list(pool.map(lambda turns: play(turns, user.root, hook), sessions))
    return figures(sessions, contexts, notes, {row["turn"]: row for row in rows(folder / "labels.jsonl")})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the notes, the turns and the labels")
    parser.add_argument("--only", choices=RUNS, action="append")
    options = parser.parse_args()
    is_met = True
    print(f"{'':26}{'in time':>9}{'noise':>8}{'tokens':>8}")
    for name in options.only or RUNS:
        in_time, noise, tokens = replay(options.folder, run := RUNS[name])
        is_ok = in_time >= run.least_in_time and noise <= run.most_noise and tokens <= run.most_tokens
        print(f"{name:26}{in_time:9.1%}{noise:8.1f}{tokens:8,}  {'ok' if is_ok else 'MISSED'}", flush=True)
        is_met &= is_ok
    whole = sum(len(note["text"].encode()) for note in rows(options.folder / "notes.jsonl")) // 4
    print(f"{'every note in a CLAUDE.md':26}{1:9.1%}{0:8.1f}{whole:8,}")
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
