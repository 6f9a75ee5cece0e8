"""A user who is signed in to the loopback Drive, and cannot reach anything else."""

import json
import socket
import time
from types import SimpleNamespace

import googleapiclient.http
import pytest

from tests.sync.drive_server import Drive
from tests.user import write

ADC = {"type": "authorized_user", "client_id": "dummy", "client_secret": "dummy", "refresh_token": "dummy"}

# For the processes that a test starts. It ends one before the look-up or the connection is made.
_FENCE = """
import os, sys
def fence(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if host != "127.0.0.1":
            os._exit(99)
sys.addaudithook(fence)
"""


def sign_in(user, **fields):
    path = user.home / ".config/gcloud/application_default_credentials.json"
    return write(path, json.dumps(ADC | fields))


@pytest.fixture
def drive(user, monkeypatch):
    """Has the folder `Team` at `drive.team`, and lists the client's waits in `drive.waits`."""
    server, look_up = Drive(), socket.getaddrinfo
    server.team, server.waits = server.add("Team"), []

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"reached for {host}")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setattr(
        googleapiclient.http, "time", SimpleNamespace(sleep=server.waits.append, time=time.time)
    )
    monkeypatch.setenv("PYTHONPATH", str(write(user.home / "fence/sitecustomize.py", _FENCE).parent))
    monkeypatch.setenv("RECALL_DRIVE_URL", server.url)
    # It hides any real gcloud, which would look for a metadata server.
    user.program("gcloud", "echo 'ERROR: You do not currently have an active account selected.' >&2; exit 1")
    sign_in(user)
    yield server
    server.stop()


def down(user, *arguments, folder="Team", **options):
    return user.recall("sync", "download", "--folder", folder, "--json", *arguments, **options)


def up(user, *arguments, folder="Team", **options):
    return user.recall("sync", "upload", "--folder", folder, "--json", *arguments, **options)
