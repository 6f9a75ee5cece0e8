import asyncio
import json
import random
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from recall.core._lean.text import estimate_tokens
from recall.extraction._profiles import shell
from recall.extraction._profiles.parts import NAMES
from recall.extraction._profiles.skill import write_like_me
from tests.extraction.transcripts import Transcript, stored_bytes
from tests.user import write


def part(user, name, *more):
    return user.recall("profile", name, "--json", *more).data["parts"][name]


def lines(user, name, *more):
    return [claim["text"] for claim in part(user, name, *more)["claims"]]


def line(user, name, start):
    [found] = [claim for claim in part(user, name)["claims"] if claim["text"].startswith(start)]
    return found


def said(user, *prompts, **options):
    session = Transcript(user, **options)
    for prompt in prompts:
        session.prompt(prompt).reply("Noted.")
    return session


def chatter(user):
    sessions = [said(user, *(f"can you fix bug {n}{m}" for m in range(7))) for n in range(3)]
    user.recall("index")
    return sessions


def test_with_too_little_evidence_each_part_says_what_it_needs(user):
    assert "recall history index" in user.recall("profile").out
    said(user, "hello")
    user.recall("index")
    parts = user.recall("profile", "--json").data["parts"]
    assert list(parts) == list(NAMES) and [name for name in parts if parts[name]["enough"]] == ["projects"]
    assert user.recall("profile").out.count("Too little evidence") == 7 and not write_like_me(user.scope())


def test_operator_has_role_stack_and_preferences_with_evidence(user):
    first = said(user, "I'm a senior backend engineer. Always use tabs in Makefiles.")
    second = said(user, 'Reply to "hi, I am a data scientist"', "I am a bit of a developer at heart")
    for session in (first, second):
        session.edit("app.py").run("cd api && FOO=1 docker compose up 2>&1")
    first.edit("once.rs")
    user.recall("index")
    found = lines(user, "operator")
    assert found[:3] == ["Role: senior backend engineer", "Language: Python", "Tool: docker"]
    assert found[-1] == "Said in example.com/acme/shop: Always use tabs in Makefiles." and len(found) == 5
    tool = line(user, "operator", "Tool")
    assert (tool["count"], tool["sessions"]) == (2, 2)
    assert {(seen["session"], seen["quote"]) for seen in tool["evidence"]} == {
        (session.id, "docker compose up") for session in (first, second)
    }


def test_a_fork_is_no_second_session(user):
    said(user, "start").edit("app.py").fork(user).prompt("go on").edit("other.py")
    user.recall("index")
    assert not part(user, "operator")["enough"]


def test_terms_and_machines(user):
    said(
        user,
        "Zorblat means the nightly export job. That means we are done.",
        "Restart the order routing service (ORS). What does flimflam mean?",
        "```\nquux means nothing\n```",
        "kestrel is our staging server. The backup box is at 10.0.0.5.",
    ).run("ssh -i key.pem -p 22 deploy@kestrel 'ls; ssh inner'").run("ssh -T git@github.com").run(
        "scp a.txt nas.lan:/tmp && echo ssh nowhere"
    )
    user.recall("index")
    assert set(lines(user, "vocabulary")) == {
        "Zorblat: the nightly export job",
        "ORS: order routing service",
        "kestrel: our staging server",
    }
    assert lines(user, "vocabulary", "ZORBLAT") == ["Zorblat: the nightly export job"]
    assert set(lines(user, "machines")) == {
        "kestrel: our staging server, reached with ssh",
        "10.0.0.5: The backup box",
        "nas.lan, reached with scp",
    }


def test_the_graph_links_projects_but_not_by_an_everyday_word(user):
    billing, api, docs = (user.home / name for name in ("billing-core", "api", "docs"))
    said(user, "copy the retry from billing-core", "the api is slow").edit(docs / "a.md")
    said(user, "see how the shop repo does it", folder=billing)
    said(user, "hello", folder=api), said(user, "hello", folder=docs)
    user.recall("index")
    shop = "example.com/acme/shop"

    def edges():
        return {(edge["from"], edge["to"]) for edge in part(user, "projects")["graph"]["edges"]}

    assert edges() == {(shop, str(billing)), (str(billing), shop), (shop, str(docs))}
    user.recall("profile", "--hide", line(user, "projects", f"{billing}:")["id"])
    assert edges() == {(shop, str(docs))}


@pytest.mark.parametrize(
    ("commands", "projects", "days", "is_shown"),
    [
        ("uuuuu", 3, 7.5, True),
        ("uuuu", 3, 7.5, False),
        ("uuuuu", 2, 7.5, False),
        ("uuuuu", 3, 6.5, False),
        ("uuuuuuuupp", 3, 20, True),
        ("uuuuuuupp", 3, 20, False),
    ],
)
def test_an_implicit_preference_needs_every_threshold(user, commands, projects, days, is_shown):
    for n, tool in enumerate(commands):
        session = said(user, "set up", folder=user.home / f"p{n % projects}", days_ago=1 + days * (n == 0))
        session.run({"u": "uv pip install x", "p": "python3 -m pip install x"}[tool])
    user.recall("index")
    assert [text.split(":")[0] for text in lines(user, "preferences")] == [
        "Uses uv over pip for Python packages"
    ] * is_shown


def test_workflow_and_satisfaction(user):
    for n in range(5):
        session = Transcript(user).prompt("make a plan first" if n < 2 else f"fix bug {n}")
        session.run("ls").reply("Fixed it.").prompt("still broken").reply("Which file is it?")
        session.prompt("perfect, thanks")
        if not n:
            session.prompt("[Request interrupted by user]")
    user.recall("index")
    assert [text for text in lines(user, "workflow") if "local time" not in text] == [
        "Steers closely: about 1 tool call for a prompt that needs any, and at most 1",
        "Interrupts or refuses a tool call in 7% of 15 turns",
        "Asks for a plan, or has one written, in 40% of 5 sessions",
        "Subagents left a transcript in 0% of 5 sessions",
        "A usual session has 3 prompts and 1 active minute; 0% have just one, and the longest has 3",
    ]
    assert line(user, "satisfaction", "After a claim to be done")["details"]["frustration"] == 5
    assert line(user, "satisfaction", "After a question")["details"]["praise"] == 5


def test_the_skill_follows_the_voice_its_edits_and_forgetting(user):
    sessions = chatter(user)
    assert "- Starts in lower case (100% of prompts)" in write_like_me(user.scope())
    case, length = (line(user, "voice", start)["id"] for start in ("Starts in", "Writes tersely"))
    user.recall("profile", "--hide", case.upper())
    user.recall("profile", "--correct", length, "Writes in\nhaiku")
    said(user, "one more prompt")
    user.recall("index")
    for text in (write_like_me(user.scope()), user.recall("profile", "voice").out):
        assert "lower case" not in text and "tersely" not in text and "Writes in haiku" in text
    assert f"{case}  hidden: Starts in lower case" in user.recall("profile", "--edits").out
    user.recall("profile", "--undo", case), user.recall("profile", "--undo", length)
    assert "lower case" in write_like_me(user.scope()) and "tersely" in lines(user, "voice")[0]
    user.recall("sessions", "forget", sessions[0].id)
    assert not write_like_me(user.scope())


def test_bad_requests_are_explained(user, monkeypatch):
    assert "operator, voice" in user.recall("profile", "mood", code=2).err
    assert "no line" in user.recall("profile", "--hide", "p0", code=3).err
    assert "--edits" in user.recall("profile", "--undo", "", code=3).err
    assert "--hide" in user.recall("profile", "--correct", "p0", " ", code=2).err
    assert "Give one of" in user.recall("profile", "voice", "--hide", "p0", code=2).err
    monkeypatch.setenv("RECALL_WRAP", "claude")
    assert "Only a person" in user.recall("profile", "--correct", "p0", "x", code=5).err


def test_excluded_projects_and_other_vaults_contribute_nothing(user, monkeypatch):
    for name in ("secret", "client"):
        (user.home / name).mkdir()
        said(user, f"{name}ix means the thing. Always use {name}s.", folder=user.home / name).run(
            f"ssh {name}1"
        )
    said(user, "hello")
    user.recall("index")
    before = user.recall("profile", "--json").out
    assert "secretix" in before and "clientix" in before
    write(Path(user.storage.config_file), '[history]\nexclude = ["~/secret"]\n')
    with monkeypatch.context() as inside:
        inside.chdir(user.home / "client")
        user.recall("init", user.home / "other-vault")
        assert lines(user, "vocabulary") == ["clientix: the thing"]
    after = user.recall("profile", "--json").out.replace(str(user.home), "")
    assert "secret" not in after and "client" not in after


def test_personal_facts_need_the_setting(user):
    said(user, "Always keep it short because of my migraines. Bubs is my daughter.", "hello")
    user.recall("index")
    assert not any(word in user.recall("profile", "--json").out for word in ("migraine", "Bubs"))
    user.recall("config", "set", "profile.personal", "true")
    assert all(word in user.recall("profile").out for word in ("migraine", "Bubs: my daughter"))


def test_a_hidden_line_leaves_no_words_once_its_session_is_forgotten(user):
    session = said(user, "Zorblat means the nightly export job")
    user.recall("index")
    user.recall("profile", "--hide", line(user, "vocabulary", "Zorblat")["id"])
    user.recall("sessions", "forget", session.id)
    assert b"zorblat" not in stored_bytes(user).lower()


def test_refine_rewords_lines_and_falls_back(user):
    said(user, "deploy it").run("ssh kestrel ./deploy-staging")
    user.recall("index")
    plain, name = lines(user, "machines"), line(user, "machines", "kestrel")["id"]
    replies, requests = [json.dumps({name: "the staging\nserver", "p0": "x"}), "Sure!", '{"a": [1]}'], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"message": {"content": replies.pop(0)}}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        user.recall("config", "set", "ollama.url", f"http://127.0.0.1:{server.server_port}")
        assert "ollama.model" in user.recall("profile", "--refine").out
        user.recall("config", "set", "ollama.model", "small")
        assert lines(user, "machines") == plain and not requests
        assert lines(user, "machines", "--refine") == ["kestrel: the staging server"]
        assert lines(user, "machines", "--refine") == lines(user, "machines", "--refine") == plain
        server.shutdown()
    assert "deploy-staging" in requests[0] and not replies
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        user.recall("config", "set", "ollama.url", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        outcome = user.recall("profile", "machines", "--refine")
    assert plain[0] in outcome.out and not outcome.err


@pytest.mark.slow
def test_the_mcp_tool_is_small_and_answers_each_part(user):
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ToolAnnotations

    from recall.launcher._mcp.profile_tool import offer_profile

    said(
        user,
        "I'm a backend engineer. Zorblat means the export job.",
        *(f"Z{n}x means job" for n in range(99)),
    )
    user.recall("index")
    offer_profile(server := MCPServer("test"), user.scope(), ToolAnnotations())

    def ask(**arguments):
        return asyncio.run(server.call_tool("profile", arguments)).content[0].text

    [tool] = asyncio.run(server.list_tools())
    assert estimate_tokens(tool.description + json.dumps(tool.input_schema)) < 170
    assert "Role: backend engineer" in ask() and "export job" in ask(part="vocabulary", name="zorblat")
    assert all(name.capitalize() in ask(part=name) for name in NAMES)
    assert "zorblat" in ask(part="entity", name="Zorblat").lower() and ask(part="escalation")


def test_any_command_gives_plain_words():
    generator = random.Random(1)
    bits = [
        "ssh",
        "sudo",
        "A=1",
        "'",
        '"',
        "''",
        " ",
        " ",
        ";",
        "&&",
        "<<",
        "python -m",
        "-",
        "/",
        "é",
        "(",
        "\t",
    ]
    for _ in range(3000):
        for words in shell.calls("".join(generator.choices(bits, k=12))):
            assert words and " ".join(words).split() == words
