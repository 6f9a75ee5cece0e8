"""Make a handoff for another agent, from a session's records and git alone."""

import copy
import os
from collections.abc import Iterable
from typing import TypedDict

from recall.adapters._base.records import Record
from recall.core._git import git_lines
from recall.core._lean.redaction import redact
from recall.core._lean.text import one_line
from recall.core._times import iso
from recall.extraction._handoff import shortening
from recall.extraction._handoff.budget import Piece, Selection
from recall.extraction._handoff.conversation import Conversation, Failure, Role
from recall.extraction._store.archive import Header

_SPEAKERS = {"user": "User", "correction": "User, correcting", "answer": "User, answering", "agent": "Agent"}


class Turn(TypedDict):
    role: Role
    text: str


class Handoff(TypedDict):
    session: str
    agent: str
    project: str
    ended: str
    earlier_session: str  # the one that this session was handed, if any
    goal: str  # the prompt that set the present task
    constraints: list[str]  # the user's rules, corrections and answers, oldest first
    constraints_left_out: int
    turns: list[Turn]  # the latest prompts and replies, oldest first
    requests: list[str]  # the prompts among them
    corrections: list[str]
    plan: list[str]  # its open steps
    plan_total: int
    proposal: str  # the latest plan that the agent wrote out
    is_proposal_refused: bool  # by the user, when it was shown
    summary: str  # of the latest compaction
    dead_ends: list[str]
    files: list[str]  # those edited
    last_calls: list[str]  # the latest commands and reads since the last prompt, other than failures
    last_failure: Failure | None
    last_reply: str  # the last substantial one, if there is one
    uncommitted: list[str]  # the first lines of `git status --short`
    uncommitted_total: int


class Digest:
    """What matters for carrying on, gathered in one pass so that a session's size does not matter.

    `earlier` is the digest of the session that this one was handed. The two are read as one conversation.
    """

    def __init__(self, header: Header, records: Iterable[Record], earlier: "Digest | None" = None) -> None:
        self.header = header
        self.started = self.ended = 0.0
        self._earlier_session = earlier.header.session if earlier else ""
        self._said: Conversation = copy.deepcopy(earlier._said) if earlier else Conversation()
        for record in records:
            self.started = min(self.started or record.time, record.time)
            self.ended = max(self.ended, record.time)
            self._said.add(record, header)
        self.goal = self._said.task.text

    def handoff(self, checkout: str) -> Handoff:
        """Return the handoff's data, shortened so that its text fits in 8,000 bytes.

        `checkout` is the working tree whose uncommitted changes are reported.
        """
        header, said = self.header, self._said
        changes = (
            git_lines(checkout, "--no-optional-locks", "-c", "core.quotepath=off", "status", "--short")
            if os.path.isdir(checkout)
            else []
        )
        kept = Selection(said, self.goal, changes=[redact(line) for line in changes[:100]])
        turns = _in_order([*kept.prompts, *kept.replies, *kept.remarks, kept.goal])
        constraints = [piece for piece in kept.constraints if piece.shown or kept.is_repeat(piece)]
        constraints.sort(key=lambda piece: piece.message.number)
        requests = [piece for piece in turns if piece.message.role != "agent" and piece is not kept.goal]
        corrections = {
            piece.message.number: piece.shown or piece.whole
            for piece in (*constraints, *requests)
            if piece.message.role == "correction"
        }
        failure = said.failure and said.failure.copy()
        if failure:
            failure["command"], failure["error"] = kept.command.shown, kept.error.shown
        return {
            "session": header.session,
            "agent": header.agent,
            "project": header.project,
            "ended": iso(self.ended),
            "earlier_session": self._earlier_session,
            "goal": kept.goal.shown,
            "constraints": [piece.shown or piece.whole for piece in constraints],
            "constraints_left_out": said.forgotten_constraints + len(kept.constraints) - len(constraints),
            "turns": [{"role": piece.message.role, "text": piece.shown} for piece in turns],
            "requests": _shown(requests),
            "corrections": [corrections[number] for number in sorted(corrections)],
            "plan": _shown(kept.steps),
            "plan_total": len(said.steps),
            "proposal": kept.proposal.shown,
            "is_proposal_refused": bool(kept.proposal.shown) and said.is_proposal_refused,
            "summary": kept.summary.shown,
            "dead_ends": _shown(_in_order(kept.dead_ends)),
            "files": _shown(reversed(kept.files)),
            "last_calls": _shown(reversed(kept.calls)),
            "last_failure": failure,
            "last_reply": next(iter(_shown([*kept.replies, *kept.remarks])), ""),
            "uncommitted": [
                # The first column, which is empty for an unstaged change, is not padding.
                piece.message.text if piece.shown == piece.whole else piece.shown
                for piece in kept.changes
                if piece.shown
            ],
            "uncommitted_total": len(changes),
        }


def _in_order(pieces: Iterable[Piece]) -> list[Piece]:
    return sorted((piece for piece in pieces if piece.shown), key=lambda piece: piece.message.number)


def _shown(pieces: Iterable[Piece]) -> list[str]:
    return [piece.shown for piece in pieces if piece.shown]


def as_text(handoff: Handoff) -> str:
    """Return a handoff as the text that the next agent reads."""
    turns, failure, failing = handoff["turns"], handoff["last_failure"], []
    if failure and failure["command"]:
        command = f"`{failure['command']}`"
        if failure["passed_later"]:
            failing = [f"{command} (it passed later)"]
        elif failure["edited_later"]:
            failing = [f"{command} (files were edited since)", failure["error"]]
        else:
            failing = [command, failure["error"]]

    def not_in_turns(texts: list[str]) -> list[str]:
        return [text for text in texts if not any(text in turn["text"] for turn in turns)]

    def line_of(turn: Turn) -> str:
        is_task = turn["role"] != "agent" and turn["text"] == handoff["goal"]
        return f"{_SPEAKERS[turn['role']]}: {'(the task above)' if is_task else turn['text']}"

    has_talk = any(turn["text"] != handoff["goal"] for turn in turns)
    changes = [one_line(shortening.plain(line)) for line in handoff["uncommitted"]]
    standing = (
        "the user REFUSED when it was shown" if handoff["is_proposal_refused"] else "may be done in part"
    )
    sections = {
        "Task, unless a later turn changes it": [handoff["goal"]],
        "Earlier constraints and corrections from the user": _with_rest(
            not_in_turns(handoff["constraints"]), handoff["constraints_left_out"]
        ),
        "Summary of the earlier work": [handoff["summary"]],
        f"Latest written plan, which {standing}": [handoff["proposal"]],
        "Open plan": _with_rest(handoff["plan"], handoff["plan_total"] - len(handoff["plan"])),
        "Dead ends": not_in_turns(handoff["dead_ends"]),
        "Conversation, oldest first, with gaps": list(map(line_of, turns)) if has_talk else [],
        "Last calls, other than failures": handoff["last_calls"],
        "Last failing command": failing,
        "Files edited": [", ".join(handoff["files"])],
        "Uncommitted changes": [", ".join(_with_rest(changes, handoff["uncommitted_total"] - len(changes)))],
    }
    session, earlier = _name(handoff["session"]), _name(handoff["earlier_session"])
    lines = [f"Session {session} in {_name(handoff['agent'])}, last active {handoff['ended']}."]
    for title, items in sections.items():
        # Later lines are indented, so that no text can pass for a heading.
        shown = ["- " + item.replace("\n", "\n  ") for item in items if item]
        lines += [f"{title}:", *shown] if shown else []
    lines.append(
        f"To read more: `recall history show {session}`, with `--range A:B` or `--around MESSAGE_ID`, "
        "or the `history` tool's action `show`." + (f" It went on from session {earlier}." if earlier else "")
    )
    return "\n".join(lines)


def _with_rest(items: list[str], more: int) -> list[str]:
    return [*items, f"and {more} more"] if more else items


def _name(text: str) -> str:
    """Return an id, or so much of its start as any real one has. A start names a session too."""
    return one_line(text).encode()[:80].decode(errors="ignore")
