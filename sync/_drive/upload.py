"""Vault to Drive."""

import os
from collections.abc import Callable, Iterator

from recall.core._lean.redaction import redact
from recall.core._lean.text import decode
from recall.sync._drive.items import DOC, FOLDER, Item, Refused
from recall.sync._drive.transfer import OVERSIZE, SYMLINK, Skip, Transfer, md5
from recall.sync._drive.tree import is_visible, local_name
from recall.sync._synced_files import gains_secret, is_markdown
from recall.vault._pages.bundle import MARKER
from recall.vault._pages.reader import MOST_BYTES


def upload(run: Transfer, progress: Callable[[int, int], None]) -> None:
    sender, paths = _Sender(run), sorted(_local_files(run))
    try:
        for done, path in enumerate(paths):
            progress(done, len(paths))
            with run.handling(path):
                sender.send(path)
        if run.report.created and not run.dry_run:
            with run.handling(MARKER):
                sender.mark()
    finally:
        run.remember()


def _local_files(run: Transfer) -> Iterator[str]:
    """Yield the paths of the files to upload. Not the vault's own scan, since that follows symlinks."""

    def unreadable(error: OSError) -> None:
        run.report.failed[os.path.relpath(error.filename, run.vault)] = (
            f"It cannot be read: {error.strerror}."
        )

    for place, folders, names in os.walk(run.vault, onerror=unreadable):
        folders[:] = filter(is_visible, folders)
        for name in [*folders, *(name for name in names if is_visible(name) and is_markdown(name))]:
            path = os.path.relpath(os.path.join(place, name), run.vault)
            if os.path.islink(os.path.join(place, name)):
                run.report.skipped[path] = SYMLINK
            elif name not in folders and not run.is_bookkeeping(path):
                yield path


class _Sender:
    def __init__(self, run: Transfer) -> None:
        self.run, self.report = run, run.report
        self.items = {run.key(path): item for path, item in run.tree.items.items()}

    def send(self, path: str) -> None:
        if any(local_name(part) != part for part in path.split("/")) and self.run.key(path) not in self.items:
            raise Skip("its name is too long, or holds a control character")
        if (data := self.run.read(path)) is None:
            return
        if item := self.items.get(self.run.key(path)):
            self._update(path, item, data)
        elif gains_secret("", decode(data)) or redact(path) != path:
            self.report.held_back.append(redact(path))
        else:
            if not self.run.dry_run:
                item = self._create(path, "text/markdown", data)
                self.run.agree(path, item._replace(stamp=md5(data)), data)
            self.report.created.append(path)

    def mark(self) -> None:
        """Upload the vault's marker.

        The format's version goes along, so that an older recall can refuse the folder.
        """
        if MARKER not in self.items and (data := self.run.read(MARKER)):
            self._create(MARKER, "application/json", data)

    def _update(self, path: str, item: Item, data: bytes) -> None:
        if item.type == FOLDER:
            raise Skip("a folder has that name on Drive")
        here, there = self.run.changes(path, item, data)
        if not here:
            if there:
                self.report.kept.append(path)
            self.report.unchanged += not there
            return
        if item.type == DOC:
            raise Skip("a Google Doc has that name, and is never replaced; edit the Doc or rename the file")
        if item.size > MOST_BYTES:
            raise Skip(OVERSIZE)
        text = decode(data)
        theirs = self.run.drive.content(item) if there or redact(text) != text else None
        if theirs is not None and decode(theirs) == text:
            self.run.agree(path, item, data)
            self.report.unchanged += 1
        elif gains_secret(decode(theirs or b""), text):
            self.report.held_back.append(path)
        else:
            if not self.run.dry_run:
                if there and theirs:  # someone's edit that this vault has never had
                    self.run.save(path, theirs)
                self.run.drive.update(item, "text/markdown", data)
                self.run.agree(path, item._replace(stamp=md5(data)), data)
            self.report.updated.append(path)

    def _create(self, path: str, kind: str, data: bytes | None = None) -> Item:
        above, _, name = path.rpartition("/")
        parent = self.items.get(self.run.key(above)) or self._create(above, FOLDER)
        if parent.type != FOLDER:
            raise Refused(f"{above} is a file on Drive. Rename one of the two.")
        item = self.items[self.run.key(path)] = self.run.drive.create(parent, name, kind, data)
        return item
