"""Run a program away from the terminal. Neither it nor its children outlive the call or the caller."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple

MOST_OUTPUT = 64 << 20  # a stream of events holds each word of an answer many times over
_KEPT_ERRORS = 64 << 10
_CHUNK = 1 << 16
# The second read ends when the pipe closes, which the kernel does even after `kill -9`.
_WATCHDOG = 'read group && { read nothing; kill -s KILL -- "-$group"; }'


class Outcome(NamedTuple):
    output: bytes  # the program is stopped once this is longer than MOST_OUTPUT
    errors: bytes  # only their end
    status: int | None  # None when it had to be stopped; below 0 for a signal


class Answer(NamedTuple):
    output: str  # with the errors
    status: int | None


def ask(
    argv: list[str],
    environment: Mapping[str, str] | None = None,
    *,
    say: str = "",
    until: str = "",
    timeout: float = 10.0,
) -> Answer:
    """Return all that a program prints, as text. One that cannot start has the status 126."""
    try:
        done = run(argv, say.encode(), "", environment, timeout, until=until.encode(), merge_errors=True)
    except OSError as error:
        return Answer(str(error), 126)
    return Answer(done.output.decode("utf-8", "replace"), done.status)


def run(
    argv: list[str],
    say: bytes,
    folder: str,
    environment: Mapping[str, str] | None,
    timeout: float,
    *,
    until: bytes = b"",
    merge_errors: bool = False,
) -> Outcome:
    """Run a program in a session of its own. Raises OSError when it cannot start.

    With `until`, its input stays open, and it is stopped once it has printed a line that holds those bytes.
    """
    deadline = time.monotonic() + timeout
    with (
        _watchdog() as watchdog,
        subprocess.Popen(
            argv,
            cwd=folder or None,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_errors else subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        ) as process,
    ):
        try:
            watchdog.write(b"%d\n" % process.pid)
            return _exchange(process, memoryview(say), until, deadline)
        finally:
            _end_group(process.pid)


def _end_group(leader: int) -> None:
    # macOS answers EPERM for a group that holds only zombies.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


@contextlib.contextmanager
def _watchdog() -> Iterator[IO[bytes]]:
    """Start a shell that ends the process group which it is told, if we die first."""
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


def _exchange(process: "subprocess.Popen[bytes]", say: memoryview, until: bytes, deadline: float) -> Outcome:
    assert process.stdin and process.stdout
    output, errors, status = bytearray(), bytearray(), None
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.DefaultSelector() as streams:
        streams.register(process.stdin, selectors.EVENT_WRITE)
        streams.register(process.stdout, selectors.EVENT_READ, output)
        if process.stderr:
            streams.register(process.stderr, selectors.EVENT_READ, errors)
        while len(output) <= MOST_OUTPUT and time.monotonic() < deadline:
            if until and b"\n" in output.partition(until)[2]:
                break
            if not streams.get_map():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    status = process.wait(deadline - time.monotonic())
                break
            if status is None and (status := process.poll()) is not None:
                _end_group(process.pid)  # a child of its own may write for ever
            ready = streams.select(0.02 if status is None else 0)
            if status is not None and not ready:
                break
            for stream, _ in ready:
                if stream.fileobj is process.stdin:
                    if not (say := _unsent(stream.fd, say)):
                        streams.unregister(process.stdin)
                        if not until:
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
