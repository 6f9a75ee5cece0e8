"""Prompts found in public transcripts, against their SOURCES.md. Exits 1 on a new difference."""

import argparse
import json
import re
import sys
from pathlib import Path

from benchmarks.bench import RECALL, bench

# Where recall's count differs from the table's: by how much, and why.
EXPLAINED = {
    "v1-sidechains.jsonl": (1, "its slash command carries a typed request"),
    "large-session.jsonl": (-1, "probably a lone `/`, which is taken as a command"),
    "api_conversation_history.json": (-2, "two <task> tags are in a command's output"),
    "early.aider.chat.history.md": (-4, "Aider logs each /ask twice"),
    "late.aider.chat.history.md": (-1, "`# Fix any errors below` is Aider's own"),
}


def tabled(sources):
    lines = [
        [cell.strip(" `") for cell in line.split("|")]
        for line in re.findall(r"^\|.*", sources.read_text("utf-8"), re.M)
    ]
    if not lines or "Prompts" not in lines[0]:  # not a folder of transcripts
        return {}
    return {row[1]: int(row[lines[0].index("Prompts")]) for row in lines[2:]}


def counted(path):
    """With no --agent, so that telling the format from the content is checked too."""
    with bench() as user:
        user.run(RECALL, "index", path.resolve())
        return json.loads(user.run(RECALL, "metrics", "summary", "--since", "all", "--json"))["data"][
            "prompts"
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="a folder for each agent, with transcripts and a SOURCES.md"
    )
    agreed = []
    for sources in sorted(parser.parse_args().folder.glob("*/SOURCES.md")):
        for name, expected in tabled(sources).items():
            found, (difference, why) = counted(sources.with_name(name)), EXPLAINED.get(name, (0, ""))
            agreed.append(found == expected + difference)
            print(f"{name:32} {expected:3} {found:3}  {why if agreed[-1] else 'DIFFERS'}")
    sys.exit(not (agreed and all(agreed)))


if __name__ == "__main__":
    main()
