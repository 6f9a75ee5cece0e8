"""A throwaway user: an empty environment, a home, a git project and, on Linux, no network but loopback."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from tests.e2e import machine

KEEPER = Path(__file__).with_name("keeper.py")


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str


def write(path, content):
    """Write text, or anything else as JSON, making folders on the way."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), encoding="utf-8")
    return path


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def snapshot(paths):
    return {path: (path.read_bytes(), path.lstat().st_mode) for path in paths}


class Sandbox:
    def __init__(self, root, channel):
        self.root = root
        # Names that break careless quoting in shell, TOML, JSON and file URLs.
        self.home = root / "zoé's $home"
        self.project = self.home / "café's $shop"
        self.env = {
            "HOME": str(self.home),
            "RECALL_HOME": str(self.home / "recall"),
            "TMPDIR": str(root / "tmp"),
            "PATH": f"{machine.AGENTS_BIN}:{root / 'bin'}:{machine.SYSTEM_PATH}",
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
        }
        _, descriptors, _, _ = socket.recv_fds(channel, 1, 1)
        assert descriptors, "the sandbox did not start"
        self.listener = socket.socket(fileno=descriptors[0])
        self._keeper = Connection(channel.detach())
        for folder in (root / "tmp", root / "bin", self.project):
            folder.mkdir(parents=True)
        self.run("git", "init", "-q")

    def run(self, *argv, stdin="", timeout=90, check=True):
        """Run a command in the project folder. One that hangs fails the test."""
        argv = [str(word) for word in argv]
        self._keeper.send(
            {
                "argv": argv,
                "stdin": stdin.encode(),
                "timeout": timeout,
                "cwd": str(self.project),
                "env": self.env,
            }
        )
        code, stdout, stderr = self._keeper.recv()
        assert code is not None, f"{argv} still ran after {timeout} s\n{stdout}\n{stderr}"
        assert code == 0 or not check, f"{argv} exited {code}\n{stdout}\n{stderr}"
        return Result(code, stdout, stderr)

    def provide(self, name):
        """Put one of the machine's programs on the PATH, without the rest of its folder (Homebrew's, say)."""
        link = self.root / "bin" / name
        if not link.exists():
            link.symlink_to(machine.require_program(name))

    def commit(self):
        self.run("git", "add", "-A")
        self.run(
            "git", "-c", "user.name=Zoé", "-c", "user.email=zoe@example.com", "commit", "-qm", "Add files"
        )

    def close(self):
        self.listener.close()
        self._keeper.close()


@contextlib.contextmanager
def keeper():
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [*machine.isolation(), sys.executable, "-I", "-S", KEEPER, str(theirs.fileno())],
            env={"PATH": machine.SYSTEM_PATH},
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    try:
        yield ours
    finally:
        # macOS answers EPERM for a group that holds only zombies.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def open_sandbox():
    # Not pytest's tmp_path: tmux and the CLIs make Unix sockets here, whose paths must fit in 104 bytes.
    with (
        tempfile.TemporaryDirectory(prefix="e2e-", dir="/tmp", ignore_cleanup_errors=True) as root,
        keeper() as channel,
        contextlib.closing(Sandbox(Path(root).resolve(), channel)) as sandbox,
    ):
        yield sandbox
