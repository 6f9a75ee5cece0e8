"""Divide a handoff's bytes among the things that it could say."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from recall.extraction._handoff import shortening
from recall.extraction._handoff.conversation import Conversation, Message
from recall.extraction._handoff.shortening import ends, errors, outline, size, start, what_is_left

# The headings and the first and last lines take up to 1,000 more, which keeps the whole within 8,000.
_MOST = 6950
_USUAL = 4850  # only what the next agent cannot do without goes beyond this
_LABEL = {"agent": 10, "user": 9, "correction": 21, "answer": 20}  # the bytes around an item, at most
_LEAST_CUT = 250  # the last bytes of a share are not spent on a smaller scrap
_LEAST_TELLING = 25  # a shorter prompt means little without the reply before it
_LATEST_PROMPTS = 3
_FRESH_PROMPTS = 8  # within one task
_MOST_FILES = 15
_MOST_CALLS = 5


@dataclass(eq=False)
class Piece:
    """A text, and as much of it as has been given room."""

    message: Message
    shorten: Callable[[str, int], str] = ends
    shown: str = ""

    def __post_init__(self) -> None:
        number, role, text = self.message
        self.whole = shortening.plain(shortening.without_links(text) if number and role == "agent" else text)


class Selection:
    """The pieces of a conversation, each shortened to its part of the budget."""

    def __init__(self, said: Conversation, goal: str, changes: list[str]) -> None:
        failure = said.failure or {"command": "", "error": "", "passed_later": True, "edited_later": False}
        self.goal = Piece(said.task._replace(text=goal), outline)
        self.proposal, self.summary = Piece(said.proposal, outline), Piece(said.summary, what_is_left)
        # A plan in an ordinary reply stays in the conversation while it is the last one.
        is_last_reply = said.proposal in list(said.replies)[-1:]
        if is_last_reply or shortening.plain(said.proposal.text)[:2000] in self.goal.whole:
            self.proposal.whole = ""
        tasks = {said.opening, said.earlier_task}
        self.prompts = [
            piece for piece in _latest_first({*said.prompts, *tasks}) if piece.message.text != goal
        ]
        self._tasks = [piece for piece in self.prompts if piece.message in tasks]
        replies = {*said.replies, *said.responses, *said.conclusions}
        self.replies = _latest_first(replies - {said.proposal} if self.proposal.whole else replies, outline)
        self._conclusions = [piece for piece in self.replies if piece.message in said.conclusions]
        self._responses = [piece for piece in self.replies if piece.message in said.responses]
        self.remarks = _latest_first(said.remarks)
        binding = [*reversed(said.rules.values()), *reversed(said.constraints.values())]
        self._binding = [Piece(message) for message in binding]
        self.constraints = self._binding + _latest_first(said.other_corrections.values())
        self.dead_ends = _latest_first(said.dead_ends.values(), start)[:6]
        self.steps, self.changes = _pieces(said.steps, start), _pieces(changes[:_MOST_FILES], ends)
        self.files = _pieces(list(reversed(said.edited))[:_MOST_FILES], ends)
        self.calls = _pieces(list(reversed(said.calls))[:_MOST_CALLS], ends)
        [self.command], [self.error] = (
            _pieces([failure["command"]], ends),
            _pieces([failure["error"]], errors),
        )
        self._used = 0
        self._divide(said, is_failing=not failure["passed_later"])

    def _divide(self, said: Conversation, is_failing: bool) -> None:
        """Give out the room, the most needed first."""
        give, latest = self._give, self.prompts[:_LATEST_PROMPTS]
        # What came before the latest prompts has had time to go stale, and gets room later.
        numbers = [piece.message.number for piece in self.prompts]
        recently = min([max([said.task.number, *numbers[_FRESH_PROMPTS:]]), *numbers[:_LATEST_PROMPTS]])
        documents = [self.proposal, self.summary]
        fresh = [piece for piece in documents if piece.message.number >= recently]
        fresh_error = [self.error] if is_failing and said.failed_at >= recently else []

        # Something of every kind. These shares add up to less than the most, so none can starve another.
        give([self.goal], each=600)
        give(latest, each=300, share=800)
        give(self.steps, each=140, share=800)
        give([self.command], each=200)
        give(fresh_error, each=450)
        give(self.replies[:1], each=700)
        give(self.remarks, each=_LEAST_CUT, share=350)
        give(self.constraints, each=280, share=1200)
        give(self.dead_ends, each=280, share=500)
        give([*fresh, self.summary], each=500)
        give(self.files, each=120, share=250)
        give(self.changes, each=120, share=150)

        # What is worth a longer handoff.
        give(self.constraints, each=350, share=900)
        give(self.steps, each=200, share=600)
        give(self.replies[:1], each=2000)
        give([self.goal], each=1800)
        give(fresh_error, each=700)
        give(fresh, each=1800)
        give(self._binding, each=350)

        # What is worth the room that is left.
        telling = [piece for piece in self.prompts if size(piece.whole) >= _LEAST_TELLING]
        give(self._tasks, each=600, limit=_USUAL)
        give(telling, each=250, share=1000, limit=_USUAL)
        give(self._responses, each=350, share=720, limit=_USUAL)
        give(self.remarks, each=_LEAST_CUT, share=500, limit=_USUAL)
        give(self.calls, each=140, share=300, limit=_USUAL)
        give(self._conclusions, each=450, share=1400, limit=_USUAL)
        give(documents, each=900, limit=_USUAL)
        give(self.replies[1:2], each=1400, limit=_USUAL)
        give([*fresh, self.goal], each=3200, limit=_USUAL)
        give(latest, each=800, limit=_USUAL)
        give(telling, each=300, share=800, limit=_USUAL)
        give([self.error] if is_failing else [], each=700, limit=_USUAL)
        give([*self.files, *self.changes, *self.calls], each=200, limit=_USUAL)
        give([*self.replies, *documents, *self.constraints, *telling], each=_USUAL, limit=_USUAL)

    def _give(self, pieces: Iterable[Piece], each: int, share: int = _MOST, limit: int = _MOST) -> None:
        """Let each piece in turn grow to `each` bytes, until `share` is spent or the total is at `limit`."""
        limit = min(limit, self._used + share)
        for piece in pieces:
            had = _cost(piece, piece.shown)
            room = min(each, limit - self._used + had - _LABEL[piece.message.role])
            if room < min(size(piece.whole), each, _LEAST_CUT) or self.is_repeat(piece):
                continue
            shown = piece.shorten(piece.whole, room)
            if size(shown) > size(piece.shown):
                piece.shown = shown
                self._used += _cost(piece, shown) - had

    def is_repeat(self, piece: Piece) -> bool:
        """Tell whether another part of the same message already shows all of this one."""
        others = [self.goal, *self.prompts, *self.replies, *self.remarks]
        if piece not in self.constraints:
            others += self.constraints
        return piece.message.number > 0 and any(
            other.message.number == piece.message.number
            and other is not piece
            and other.shown
            and piece.whole in other.shown
            for other in others
        )


def _latest_first(messages: Iterable[Message], shorten: Callable[[str, int], str] = ends) -> list[Piece]:
    return [Piece(message, shorten) for message in sorted(messages, reverse=True) if message.text]


def _pieces(texts: list[str], shorten: Callable[[str, int], str]) -> list[Piece]:
    return [Piece(Message(0, "agent", text), shorten) for text in texts]


def _cost(piece: Piece, shown: str) -> int:
    return size(shown) + _LABEL[piece.message.role] if shown else 0
