"""Start a program that outlives its starter, and end it later by its pid."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence


def start(argv: list[str], environment: Mapping[str, str], descriptors: Sequence[int], pid_file: str) -> None:
    """Start a program that outlives us.

    It inherits `descriptors`, and has no terminal, no stream of ours and not us for a parent.

    The shell writes the pid, so that it is on record even if we are killed meanwhile.
    """
    subprocess.run(
        ["/bin/sh", "-c", '"$@" & umask 077; echo $! >"$0"', pid_file, *argv],
        env=environment,
        cwd=os.sep,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=descriptors,
        start_new_session=True,
    )


def pid_space() -> str:
    """Name the space in which this process's pids hold.

    A pid means the same process only where this is equal: a home can be shared with a container.
    """
    link = "/proc/self/ns/pid"
    return f"{os.uname().nodename} {os.readlink(link) if os.path.islink(link) else ''}"


def end(pid: int, *, by_force: bool) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        psutil.Process(pid).send_signal(signal.SIGKILL if by_force else signal.SIGTERM)
