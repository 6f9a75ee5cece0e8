"""Ask another program something, without letting it touch the terminal or outlive the question."""

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Mapping
from typing import NamedTuple

_MOST_OUTPUT = 4 << 20


class Answer(NamedTuple):
    output: str
    status: int | None  # None when it was still running


def ask(
    argv: list[str],
    environment: Mapping[str, str] | None = None,
    *,
    say: str = "",
    until: str = "",
    patience: float = 10.0,
) -> Answer:
    """Run it and collect stdout and stderr. With `until`, stdin stays open until a line holds that text."""
    try:
        process = subprocess.Popen(
            argv,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
    except OSError as error:
        return Answer(str(error), 126)
    with process:
        try:
            return _converse(process, say.encode(), until.encode(), time.monotonic() + patience)
        finally:
            end_group(process.pid)


def end_group(leader: int) -> None:
    # macOS answers EPERM for a group that holds only zombies.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _converse(process: "subprocess.Popen[bytes]", say: bytes, until: bytes, deadline: float) -> Answer:
    assert process.stdin and process.stdout
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(say)
    if not until:
        process.stdin.close()
    output = b""
    while len(output) < _MOST_OUTPUT and (left := deadline - time.monotonic()) > 0:
        if not select.select([process.stdout], [], [], min(left, 0.1))[0]:
            if process.poll() is not None:  # a child of its own may hold the pipe for ever
                break
        elif chunk := process.stdout.read(1 << 16):
            output += chunk
            if until and b"\n" in output.partition(until)[2]:
                break
        else:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(left)
            break
    return Answer(output.decode("utf-8", "replace"), process.poll())
