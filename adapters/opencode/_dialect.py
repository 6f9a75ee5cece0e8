from __future__ import annotations

import os

from recall.adapters import _events, _shim
from recall.adapters._events import Event, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.adapters._events import Payload

write = _shim.write
understand = _shim.understand


def read(payload: Payload) -> Event | None:
    if event := _shim.read(payload, "filePath", "path"):
        event.can_push &= event.kind != _events.BEFORE_TOOL
        event.paths += _events.patch_paths(text_in(payload, "args", "patchText"))
        if workdir := text_in(payload, "args", "workdir"):
            event.folder = os.path.join(event.folder, workdir)
    return event


def sample(event: Event) -> Payload:
    return _shim.sample(event, "filePath")
