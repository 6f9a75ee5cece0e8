"""Recover prompts typed during a turn, from versions that record only their queue."""

from recall.adapters._base import dialogs
from recall.adapters._base.events import joined_text, text_in
from recall.adapters._base.reading import Table, unless_command
from recall.adapters._base.records import Record


class TypedAhead:
    """Follows the `queue-operation` lines.

    A prompt that leaves the queue by `dequeue` gets a `user` line. One that leaves by `remove` goes to the
    model with the next tool result, and only later versions then write an attachment for it.
    """

    def __init__(self) -> None:
        self._queued: list[str] = []
        self._removed: list[str] = []
        self._delivered: list[Record] = []  # held back, since an attachment may yet follow

    def follow(self, entry: Table) -> None:
        operation, text = text_in(entry, "operation"), joined_text(entry.get("content"))
        if operation == "enqueue":
            self._queued.append(text)
        elif operation == "popAll":  # taken back for editing
            self._queued.clear()
        elif operation in ("dequeue", "remove") and self._queued:
            text = self._queued.pop(self._queued.index(text) if text and text in self._queued else 0)
            # A version that gives a reason also writes attachments.
            if operation == "remove" and "reason" not in entry and _is_for_the_model(text):
                self._removed.append(text.strip())

    def deliver_with(self, call: Record) -> None:
        if self._removed:
            self._delivered += dialogs.interjections(call, self._removed)
            self._removed.clear()

    def released(self) -> list[Record]:
        """Return the delivered prompts, now that the conversation has gone on without an attachment."""
        records, self._delivered = self._delivered, []
        return records

    def start_turn(self) -> None:
        """Drop what is still queued: it was never sent, as when the program was closed."""
        self._queued.clear()
        self._removed.clear()

    def forget(self) -> None:
        """Drop what has left the queue, because an attachment tells of it."""
        self._removed.clear()
        self._delivered.clear()


def _is_for_the_model(text: str) -> bool:
    """Tell a person's words from a slash command, and from what a task or a channel queued in tags."""
    words = text.split(maxsplit=1)
    return bool(words and unless_command(words[0])) and not words[0].startswith("<")
