"""What Drive holds, as the rest of this package sees it."""

from typing import NamedTuple

from recall.core._lean.errors import StorageFailed

NATIVE = "application/vnd.google-apps."  # types that have no stored content
FOLDER, DOC, SHORTCUT = (NATIVE + kind for kind in ("folder", "document", "shortcut"))


class Item(NamedTuple):
    id: str
    name: str
    type: str
    stamp: str = ""  # changes with the content: its MD5, or for a Doc the time of the last edit
    size: int = 0
    created: str = ""
    drive: str = ""  # the shared drive that it lies in


class Refused(StorageFailed):
    """Drive will not do this for one file. The others may still go."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class TooLarge(Refused):
    pass
