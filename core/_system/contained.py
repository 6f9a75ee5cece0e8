"""Run a program on a large input, so that neither it nor its children outlive the call or the caller."""

import contextlib
import os
import selectors
import subprocess
import time
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple

from recall.core._system.probe import end_group

MOST_OUTPUT = 64 << 20  # a stream of events holds each word of an answer many times over
_KEPT_ERRORS = 64 << 10
_CHUNK = 1 << 16
# The second read ends when the pipe closes, which the kernel does even after `kill -9`.
_WATCHDOG = 'read group && { read nothing; kill -s KILL -- "-$group"; }'


class Outcome(NamedTuple):
    output: bytes  # the program is stopped once this is longer than MOST_OUTPUT
    errors: bytes  # only their end
    status: int | None  # None when it had to be stopped; below 0 for a signal


def run(argv: list[str], say: bytes, folder: str, environment: Mapping[str, str], patience: float) -> Outcome:
    """It gets a session of its own, and so no terminal. Raises OSError when it cannot start."""
    deadline = time.monotonic() + patience
    with (
        _watchdog() as watchdog,
        subprocess.Popen(
            argv,
            cwd=folder or None,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        ) as process,
    ):
        try:
            watchdog.write(b"%d\n" % process.pid)
            return _exchange(process, memoryview(say), deadline)
        finally:
            end_group(process.pid)


@contextlib.contextmanager
def _watchdog() -> Iterator[IO[bytes]]:
    """A shell that ends the process group which it is told, if we die first."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        env={},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as shell:
        assert shell.stdin
        try:
            yield shell.stdin
        finally:
            shell.kill()


def _exchange(process: "subprocess.Popen[bytes]", say: memoryview, deadline: float) -> Outcome:
    assert process.stdin and process.stdout and process.stderr
    output, errors, status = bytearray(), bytearray(), None
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.DefaultSelector() as streams:
        streams.register(process.stdin, selectors.EVENT_WRITE)
        streams.register(process.stdout, selectors.EVENT_READ, output)
        streams.register(process.stderr, selectors.EVENT_READ, errors)
        while len(output) <= MOST_OUTPUT and time.monotonic() < deadline:
            if status is None and (status := process.poll()) is not None:
                end_group(process.pid)  # a child of its own may write for ever
            ready = streams.select(0.02 if status is None else 0)
            if status is not None and not ready:
                break
            for stream, _ in ready:
                if stream.fileobj is process.stdin:
                    if not (say := _unsent(stream.fd, say)):
                        streams.unregister(process.stdin)
                        process.stdin.close()
                elif chunk := os.read(stream.fd, _CHUNK):
                    stream.data.extend(chunk)
                else:
                    streams.unregister(stream.fileobj)
            del errors[:-_KEPT_ERRORS]
    return Outcome(bytes(output), bytes(errors), status)


def _unsent(descriptor: int, say: memoryview) -> memoryview:
    try:
        return say[os.write(descriptor, say[:_CHUNK]) :]
    except BlockingIOError:
        return say
    except BrokenPipeError:
        return say[:0]
