"""`recall mcp --http`, and the server that wraps share. Shell scripts stand in for the agents."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from recall.core._system import apart
from recall.launcher import _loopback
from recall.launcher._mcp.shared_server import SharedServer
from tests.extraction.transcripts import Transcript
from tests.launcher.wrap.test_wrap import PROBED, finish, is_gone
from tests.user import eventually, write

TELLS = PROBED + 'echo "$RECALL_WRAP_MCP_URL $RECALL_WRAP_MCP_TOKEN $RECALL_WRAP_MCP_VAULT"; read line'


def call(url, token, vault, tool="search", **arguments):
    body = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    return httpx.post(
        url, json=body, headers=headers | ({"X-Recall-Vault": vault} if vault else {}), timeout=30
    )


def vault_with(user, word):
    return write(user.home / f"{word} vault" / "note.md", f"The animal is a {word}.").parent


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "LOCALHOST:8123", "origin": "http://localhost:8123", "authorization": "bearer right"}, 200),
        ({"host": "example.com:8123"}, 421),
        ({"host": "127.0.0.1:8124"}, 421),
        ({"origin": "http://example.com"}, 403),
        ({"origin": "http://127.0.0.1:8124"}, 403),
        ({"origin": "null"}, 403),
        ({"authorization": ""}, 401),
        ({"authorization": "Bearer wröng"}, 401),
        ({"authorization": "Basic right"}, 401),
    ],
)
def test_only_a_request_with_our_host_origin_and_token_reaches_the_app(headers, status):
    sent = []

    async def app(scope, receive, send):
        await send({"status": scope[_loopback.ADMITTED]})

    async def send(message):
        sent.append(message)

    headers = {"host": "127.0.0.1:8123", "authorization": "Bearer right"} | headers
    scope = {"type": "http", "headers": [(name.encode(), value.encode()) for name, value in headers.items()]}
    asyncio.run(_loopback.guarded(app, 8123, _loopback.only("right", 200))(scope, None, send))
    assert sent[0]["status"] == status


def test_flags_that_cannot_work_are_explained(user):
    assert "needs --http" in user.recall("mcp", "--port", "8123", code=2).err
    assert "no vault" in user.recall("mcp", "--http", "--vault", user.home / "none", code=3).err
    with _loopback.listen() as taken:
        port = taken.getsockname()[1]
        assert "another port" in user.recall("mcp", "--http", "--port", port, code=5).err


@pytest.mark.slow
def test_by_hand_a_header_picks_among_the_tokens_vaults(user):
    flags = ["--vault", vault_with(user, "wombat"), "--vault", vault_with(user, "numbat")]
    process = user.start("mcp", "--http", "--json", *flags)
    data = json.loads(process.stdout.readline())["data"]
    url, token_file = data["url"], Path(data["token_file"])
    token = token_file.read_text("utf-8").strip()

    async def talk(vault, **options):
        headers = {"Authorization": f"Bearer {token}", "X-Recall-Vault": vault}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=30) as http,
            Client(streamable_http_client(url, http_client=http), **options) as client,
        ):
            assert "remember" not in {tool.name for tool in (await client.list_tools()).tools}
            return (await client.call_tool("read", {"id": "note"})).content[0].text

    assert "wombat" in asyncio.run(talk(data["vaults"][0]))
    assert "numbat" in asyncio.run(talk(data["vaults"][1], mode="legacy"))
    for vault in (None, str(user.vault).encode()):
        assert call(url, token, vault).status_code == 403
    assert call(url, "wrong", data["vaults"][0]).status_code == 401
    assert httpx.post(url, content="{", headers={"Authorization": f"Bearer {token}"}).is_client_error
    listening = [c.laddr.ip for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"] and token_file.stat().st_mode & 0o777 == 0o600
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 0

    again = user.start("mcp", "--http", "--json", "--port", httpx.URL(url).port, *flags)
    again.stdout.readline()
    assert "numbat" in call(url, token, data["vaults"][1], query="animal").text


@pytest.fixture
def sharing(user):
    """Starts a wrap, and gives it with the url, token and vault that its agent was told."""
    user.recall("config", "set", "mcp.shared", "true")
    user.program("pi", TELLS)

    def start(*options, **more):
        wrap = user.start("wrap", *options, "pi", **more)
        return wrap, wrap.stdout.readline().decode().split()

    yield start
    user.end_processes()
    SharedServer(user.storage).clear()


def server_of(user):
    return psutil.Process(user.recall("status", "--json").data["server"]["pid"])


def doctor(user):
    checks = user.recall("doctor", "--json", code=None).data["checks"]
    return next((check["status"], check["message"]) for check in checks if check["name"] == "server")


@pytest.mark.slow
def test_the_first_wrap_starts_it_the_last_stops_it_and_each_sees_its_own(user, sharing):
    Transcript(user).prompt("the goal in the other config folder")
    config = (user.home / ".claude").rename(user.home / "work config")
    first, one = sharing("--vault", vault_with(user, "wombat"))
    server = server_of(user)
    vault = vault_with(user, "numbat")
    second, two = sharing("--vault", vault, env=os.environ | {"CLAUDE_CONFIG_DIR": str(config)})
    assert one[0] == two[0] and server_of(user) == server
    assert doctor(user) == ("ok", f"{one[0]}, pid {server.pid}, for 2 wraps")

    answers = [call(*told, query="animal").text for told in (one, two)]
    assert [("wombat" in text, "numbat" in text) for text in answers] == [(True, False), (False, True)]
    assert call(one[0], one[1], two[2], query="animal").status_code == 403
    digests = [call(*told, "history", action="digest").text for told in (one, two)]
    assert ["other config folder" in text for text in digests] == [False, True]
    call(*two, "remember", text="Quokkas smile.")
    assert "process:pi" in next(vault.rglob("quokkas*.md")).read_text()

    processes = [server, *psutil.Process(first.pid).children(recursive=True)]
    assert not any(one[1] in " ".join(process.cmdline()) for process in processes)
    files = [path for path in user.home.rglob("*") if path.is_file()]
    assert not any(one[1].encode() in path.read_bytes() for path in files)

    finish(first)
    assert user.recall("unwrap", "--json").data["server"] == "running"
    assert [call(*told, query="animal").status_code for told in (one, two)] == [401, 200]
    finish(second)
    assert SharedServer(user.storage).state() is None
    eventually(lambda: is_gone(server))


@pytest.mark.slow
def test_a_dead_server_comes_back_for_all_and_ends_itself_when_they_are_killed(user, sharing):
    first, one = sharing()
    (dead := server_of(user)).kill()
    eventually(lambda: is_gone(dead))
    assert doctor(user) == ("fail", "it has died under 1 wrap")
    second, _ = sharing()
    assert call(*one, query="animal").status_code == 200
    server = server_of(user)
    for wrap in (first, second):
        os.killpg(wrap.pid, signal.SIGKILL)
    eventually(lambda: is_gone(server))
    assert SharedServer(user.storage).state() is None


@pytest.mark.slow
def test_unwrap_ends_a_server_that_hangs(user, sharing):
    wrap, _ = sharing()
    (server := server_of(user)).suspend()
    os.killpg(wrap.pid, signal.SIGKILL)
    eventually(lambda: doctor(user) == ("warn", "it runs with no wrap"))
    assert user.recall("unwrap", "--json").data["server"] == "stopped"
    eventually(lambda: is_gone(server))


def test_a_pid_that_another_program_has_now_is_never_signalled(user):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        folder = Path(SharedServer(user.storage).folder)
        write(folder / "server.json", json.dumps({"version": 1, "port": 1, "space": apart.pid_space()}))
        write(folder / "pid", str(other.pid))
        user.recall("unwrap")
    assert other.returncode == 0 and not folder.exists()


def test_when_the_server_cannot_start_the_session_gets_stdio(user):
    user.recall("config", "set", "mcp.shared", "true")
    user.program("claude", PROBED + 'cat "$2/.mcp.json"')
    broken = write(user.home / "broken" / "mcp.py", "raise ImportError('it is half installed')")
    done = user.process("wrap", "claude", PYTHONPATH=str(broken.parent))
    assert json.loads(done.out)["mcpServers"]["recall"]["command"] == sys.executable
    assert "using stdio" in done.err and "half installed" in str(user.log())
    assert SharedServer(user.storage).state() is None


@pytest.mark.parametrize(
    ("words", "is_shared"),
    [(["claude"], True), (["claude", "--bg"], False), (["pi", "--no-mcp"], False), (["codex"], False)],
)
def test_sessions_that_cannot_share_keep_stdio_and_a_dry_run_starts_nothing(
    user, words, is_shared, monkeypatch
):
    user.program(words[0], "true")
    user.recall("config", "set", "mcp.shared", "true")
    monkeypatch.setenv("no_proxy", "example.com")
    plan = user.recall("wrap", "--dry-run", "--json", *words).data
    assert plan["not_injected"] is None and SharedServer(user.storage).state() is None
    assert plan["environment"].get("NO_PROXY") == ("example.com,127.0.0.1:PORT" if is_shared else None)
