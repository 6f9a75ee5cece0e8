"""The process that lives inside a sandbox and runs commands there. A script; its argument is a socket's fd.

It first hands out a socket that listens on the sandbox's loopback. A socket stays in the network namespace
where it was made, so the model server can answer on it from the test's own process.
"""

import socket
import subprocess
import sys
import tempfile
from multiprocessing.connection import Connection


def run(argv, stdin, timeout, **options):
    """Return (exit code, or None after a timeout; stdout; stderr)."""
    # Files rather than pipes, which a daemon such as tmux would hold open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            code = subprocess.run(
                argv, input=stdin, stdout=out, stderr=err, timeout=timeout, **options
            ).returncode
        except subprocess.TimeoutExpired:
            code = None
        except OSError as error:
            return 127, "", str(error)
        return code, contents(out), contents(err)


def contents(file):
    file.seek(0)
    return file.read().decode(errors="replace")


def main():
    channel = socket.socket(fileno=int(sys.argv[1]))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.send_fds(channel, [b"."], [listener.fileno()])
    connection = Connection(channel.detach())
    while True:
        try:
            order = connection.recv()
        except EOFError:
            return
        connection.send(run(**order))


if __name__ == "__main__":
    main()
