from __future__ import annotations

from recall.adapters import _events, _shim
from recall.adapters._events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.adapters._events import Payload

write = _shim.write
understand = _shim.understand


def read(payload: Payload) -> Event | None:
    event = _shim.read(payload, "path")
    if event and event.kind == _events.PROMPT:
        if payload.get("source") == "extension":
            return None
        if event.text.startswith("<skill "):  # `/skill:name args`, with the skill's text in front
            event.text = event.text.rpartition("</skill>")[2].strip()
    return event


def sample(event: Event) -> Payload:
    return _shim.sample(event, "path")
