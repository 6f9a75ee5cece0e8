"""A scripted model behind `distill.command`, and sessions for it to read."""

import json
import os
import re
import time
from pathlib import Path

from tests.extraction.transcripts import Transcript
from tests.user import KAFKA, write

CAUSE = "The handler takes longer than max.poll.interval.ms, so the broker drops the consumer."


class Model:
    def __init__(self, user):
        self.user = user
        self.folder = user.home / "model"
        self.script('cat "$HOME/model/answer"')
        self.answer()
        user.recall("config", "set", "distill.command", "model")
        user.recall("config", "set", "distill.backend", "command")
        user.recall("index")
        write(Path(user.storage.welcomed), "")
        os.utime(user.storage.welcomed, (time.time() - 7200,) * 2)

    def script(self, line):
        self.user.program("model", f'cat >>"$HOME/model/prompts"; echo >>"$HOME/model/calls"\n{line}')

    def answer(self, *operations, text=None):
        write(self.folder / "answer", text or json.dumps({"operations": operations}))

    @property
    def calls(self):
        return len((self.folder / "calls").read_bytes()) if (self.folder / "calls").exists() else 0

    def distil(self, *operations, flags=(), code=0):
        """Returns the outcome and the prompt."""
        write(self.folder / "prompts", "")
        if operations:
            self.answer(*operations)
        outcome = self.user.recall("distill", "--yes", "--json", *flags, code=code)
        return outcome, (self.folder / "prompts").read_text("utf-8")


def session(user, reply=CAUSE, hours_ago=1, **options):
    made = Transcript(user, days_ago=hours_ago / 24, **options).prompt("Why does the consumer rebalance?")
    return made.fail("make consume", "CommitFailedException: the group has already rebalanced").reply(reply)


def seen(*sessions, quote=CAUSE):
    return [{"session": one.id, "quote": quote, "account": "A slow batch did it."} for one in sessions]


def lesson(*sessions, quote=CAUSE, **fields):
    return {"op": "add", "id": "kafka", **KAFKA, "seen": seen(*sessions, quote=quote), **fields}


def pending(user):
    queue = user.recall("distill", "--list", "--json").data["sessions"]
    return [item["id"] for item in queue if item["state"] == "pending"]


def sent(prompt):
    return re.findall(r"^# Session (\S+)", prompt, re.MULTILINE)


def status_of(user, name="kafka"):
    return user.recall("show", name, "--json").data["status"]


def queued(user):
    return user.recall("review", "--json").data["items"]
