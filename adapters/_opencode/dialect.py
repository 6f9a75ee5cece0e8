from __future__ import annotations

import os

from recall.adapters._base import events, shim
from recall.adapters._base.events import Event, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.adapters._base.events import Payload

write = shim.write
understand = shim.understand


def read(payload: Payload) -> Event | None:
    if event := shim.read(payload, "filePath", "path"):
        event.can_push &= event.kind != events.BEFORE_TOOL
        event.paths += events.patch_paths(text_in(payload, "args", "patchText"))
        if workdir := text_in(payload, "args", "workdir"):
            event.folder = os.path.join(event.folder, workdir)
    return event


def sample(event: Event) -> Payload:
    return shim.sample(event, "filePath")
