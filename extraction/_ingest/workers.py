"""Read transcripts into the archive, in several processes."""

import contextlib
import gc
import itertools
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import NamedTuple

from recall.adapters._base.reading import Tally
from recall.core._lean.errors import RecallError, StorageFailed
from recall.core._lean.paths import Home
from recall.core._lean.redaction import abridged
from recall.core._system import posix
from recall.extraction._ingest.discovery import FoundSource
from recall.extraction._ingest.normalise import transcripts
from recall.extraction._store import archive
from recall.extraction._store.retention import Policy

_FEW = 4
_BATCH_BYTES = 2 << 20
_MOST_IN_BATCH = 16
_worker_context: tuple[Home, Policy]  # in a worker


class ArchiveResult(NamedTuple):
    found: FoundSource
    names: list[str]  # of the archive files written
    is_barren: bool  # it gave no message at all, which is how a changed format shows
    skipped: int
    problem: str


def archive_one(home: Home, policy: Policy, found: FoundSource) -> ArchiveResult:
    tally = Tally()
    names: list[str] = []
    refused: list[str] = []
    try:
        for header, records in transcripts(found.agent, found.source, tally, policy, refused):
            draft = archive.Draft(home, records)
            if not draft.keys or policy.is_too_old(draft.ended):
                refused.append(header.session)
                continue
            archive.save(home, header, draft)
            names.append(header.name)
    except Exception as error:  # one odd file must not stop the rest; it is tried again next time
        cause = str(error) if isinstance(error, RecallError | OSError) else f"{type(error).__name__}: {error}"
        return ArchiveResult(
            found, names, False, tally.skipped, abridged(f"{found.source.path}: {cause}", 600)
        )
    return ArchiveResult(found, names, not names and not refused, tally.skipped, "")


def archive_all(home: Home, policy: Policy, waiting: list[FoundSource], jobs: int) -> Iterator[ArchiveResult]:
    """Archive the transcripts in up to `jobs` processes, and yield each outcome as it comes."""
    if jobs == 1 or len(waiting) <= _FEW:
        yield from (archive_one(home, policy, found) for found in waiting)
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    queue = _batches(waiting, min(len(waiting) // (4 * jobs), _MOST_IN_BATCH))
    running: set[Future[list[ArchiveResult]]] = set()
    with ProcessPoolExecutor(
        min(jobs, len(waiting)), context, _start_worker, (home, policy, os.getpid())
    ) as pool:
        try:
            while running := running | {
                pool.submit(_work, batch) for batch in itertools.islice(queue, 4 * jobs - len(running))
            }:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (result for future in done for result in future.result())
        except BrokenProcessPool:
            raise StorageFailed(
                "A worker was killed. Nothing is lost: run `recall history index` again."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _batches(waiting: list[FoundSource], most: int) -> Iterator[list[FoundSource]]:
    """Group small transcripts, since each task handed out costs the parent a millisecond."""
    batch: list[FoundSource] = []
    size = 0
    for found in waiting:
        batch.append(found)
        with contextlib.suppress(OSError):  # its worker reports a file that is gone
            size += os.path.getsize(found.source.path)
        if size >= _BATCH_BYTES or len(batch) >= most or found is waiting[-1]:
            yield batch
            batch, size = [], 0


def _start_worker(home: Home, policy: Policy, parent: int) -> None:
    global _worker_context
    _worker_context = home, policy
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    gc.freeze()
    posix.give_way()  # the parent alone writes the index, so the run is as long as its work

    def end_with_parent() -> None:
        import psutil

        while psutil.Process().ppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(batch: list[FoundSource]) -> list[ArchiveResult]:
    return [archive_one(*_worker_context, found) for found in batch]
