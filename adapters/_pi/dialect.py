from __future__ import annotations

from recall.adapters._base import events, shim
from recall.adapters._base.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.adapters._base.events import Payload

write = shim.write
understand = shim.understand


def read(payload: Payload) -> Event | None:
    event = shim.read(payload, "path")
    if event and event.kind == events.PROMPT:
        if payload.get("source") == "extension":
            return None
        if event.text.startswith("<skill "):  # `/skill:name args`, with the skill's text in front
            event.text = event.text.rpartition("</skill>")[2].strip()
    return event


def sample(event: Event) -> Payload:
    return shim.sample(event, "path")
