"""Recall of the real search on LoCoMo: one store for each conversation. Exits 1 on a missed target.

Each conversation is written as Claude Code transcripts and indexed by `recall index`. The first three are the
ones that the ranking was tuned on.
"""

import argparse
import json
import re
import sys
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.bench import RECALL, bench
from recall.core._paths import Home
from recall.extraction import _store
from recall.extraction._filters import Filter
from recall.retrieval._search import Request, search
from recall.vault._catalog import open_catalog

TARGETS = {5: 0.68, 10: 0.77}
TUNED_ON = 3


def write_transcripts(folder, conversation, *, with_names):
    folder.mkdir()
    for name, turns in conversation.items():
        if not re.fullmatch(r"session_\d+", name):
            continue
        start = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
        lines = []
        for number, turn in enumerate(turns):
            role = "user" if turn["speaker"] == conversation["speaker_a"] else "assistant"
            text = f"{turn['speaker']}: " * with_names + f"{turn['text']} {turn.get('blip_caption', '')}"
            record = {"type": role, "uuid": turn["dia_id"], "sessionId": name, "cwd": str(folder)}
            record |= {"timestamp": f"{(start + timedelta(seconds=number)).isoformat()}Z"}
            lines.append(
                json.dumps(record | {"message": {"role": role, "content": [{"type": "text", "text": text}]}})
            )
        (folder / f"{name}.jsonl").write_text("\n".join(lines) + "\n", "utf-8")


def ranks(home, folder, sample):
    """For each question outside category 5, the rank of its first evidence turn, or 0."""
    with open_catalog(home, str(folder)) as catalog, _store.reading(home) as history:
        for item in sample["qa"]:
            if item["category"] != 5:
                hits = search(catalog, history, Request(item["question"], Filter(), max(TARGETS)))
                yield next((n for n, hit in enumerate(hits, 1) if hit["message_id"] in item["evidence"]), 0)


def measure(samples, *, with_names):
    found = []
    for sample in samples:
        with bench() as user:
            user.env["RECALL_HOME"] = str(user.root / "recall")
            write_transcripts(
                folder := user.root / "transcripts", sample["conversation"], with_names=with_names
            )
            user.run(RECALL, "index", folder, "--agent", "claude")
            found.append(list(ranks(Home.under(user.env["RECALL_HOME"]), folder, sample)))
    return found


def show(label, groups):
    found = [rank for group in groups for rank in group]
    shares = {depth: sum(0 < rank <= depth for rank in found) / len(found) for depth in TARGETS}
    print(
        f"{label:34} {len(found):5} questions",
        *(f" R@{depth} {share:.3f}" for depth, share in shares.items()),
    )
    return all(shares[depth] >= least for depth, least in TARGETS.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="locomo10.json")
    samples = json.loads(parser.parse_args().data.read_bytes())
    found = measure(samples, with_names=True)
    is_met = show("all conversations", found)
    show("those not tuned on", found[TUNED_ON:])
    show("all, without the speakers' names", measure(samples, with_names=False))
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
