import random
import sys

import pytest

from recall.core._query import Query
from recall.extraction._query import ranking, scoring
from tests.extraction.transcripts import Transcript, hits
from tests.launcher.mcp.test_mcp import talk
from tests.user import write


def texts(user, *arguments):
    return [hit["text"] for hit in hits(user, *arguments)]


def test_a_phrase_beats_scattered_words_loose_pages_and_youth(user):
    for number in range(6):
        user.page(f"lint-{number}", title="Lint rules", body="lint lint")
    Transcript(user).prompt("lint is slow, so fix the cache; lint lint " * 9).reply("Done. " * 70)
    Transcript(user).prompt("I fixed linting").prompt("please fix lint again")
    Transcript(user, days_ago=400).prompt("Fix lint").prompt("so it is to be")
    user.recall("index")
    found = hits(user, "fix lint", "--limit", "5")
    assert [hit["text"] for hit in found[:3]] == ["Fix lint", "please fix lint again", "I fixed linting"]
    assert [hit["lane"] for hit in found] == ["historical", "evidence", "evidence", "current", "current"]
    assert texts(user, "it is to be")[0] == "so it is to be"
    assert texts(user, '"fix lint"') == texts(user, "“fix lint”") == [hit["text"] for hit in found[:3]]
    assert texts(user, '"fix lint" again')[0] == "please fix lint again"
    assert "Without them" in user.recall("search", '"lint fix"').out
    assert texts(user, 'no module "left-pad" cache')


def test_a_message_with_none_of_the_words_is_not_first(user):
    Transcript(user).prompt("wombat?").reply("It is on the second host. " * 20)
    user.recall("index")
    assert [hit["why"] for hit in hits(user, "wombat")] == ["matches wombat", "is next to a match"]


def test_names_with_signs_are_not_letters(user):
    notes = {"C++": "We use C++17.", "c#": "Tools are in C#.", ".NET": "ASP.NET 8", "g++": "Run g++ twice"}
    for number, text in enumerate([*notes.values(), "Plan c: the letter c, g, a net, example.net, a#b"]):
        write(user.vault / f"{number}.md", text)
    for query, text in notes.items():
        [hit] = hits(user, query)
        [(start, end)] = hit["marks"]
        assert (hit["text"], text[start:end].lower(), hit["why"]) == (text, query.lower(), f"matches {query}")


def test_pages_of_results_join_up_whatever_their_size(user, monkeypatch):
    monkeypatch.setattr(ranking, "_DEPTH", 3)
    for number in range(4):
        user.page(f"page-{number}")
        Transcript(user).prompt(f"kafka lag {number}").reply(f"lag in kafka {number}").run("kafka-topics")
    user.recall("index")
    for query in (["kafka lag"], ["--literal", "kafka"]):
        paged, offset = [], 0
        while offset is not None:
            data = user.recall("search", *query, "--limit", "6", "--offset", offset, "--json").data
            paged, offset = paged + data["results"], data["next_offset"]
        assert paged == hits(user, *query, "--limit", "99") and len({hit["id"] for hit in paged}) == 16
        assert (data["total"], data["is_total_exact"]) == (16, True)
    assert "add --offset 2." in user.recall("search", "kafka", "--limit", "2").out
    assert user.recall("search", "kafka", "--offset", "99").out.strip() == "No more results."


def test_common_words_are_ranked_alike_when_not_all_are_scored(user, monkeypatch):
    session = Transcript(user)
    for text in ["file"] * 9 + ["close"] * 9 + ["file then close"] * 3 + ["socket"]:
        session.run("cat", text)
    user.recall("index")
    expected = texts(user, "socket close file", "--limit", "1")
    monkeypatch.setattr(ranking, "_DEPTH", 1)
    monkeypatch.setattr(scoring, "_MOST_SCORED", 3)
    found = texts(user, "socket close file", "--limit", "99")
    assert found[:1] == expected and len(found) == 22


def test_a_text_with_most_of_the_words_beats_many_with_the_rarest(user, monkeypatch):
    session = Transcript(user)
    for text in ["socket"] * 4 + ["close"] * 5 + ["file"] * 6 + ["other"] * 60 + ["file close"]:
        session.run("cat", text)
    user.recall("index")
    expected = texts(user, "socket close file", "--limit", "1")
    monkeypatch.setattr(ranking, "_DEPTH", 1)
    monkeypatch.setattr(scoring, "_MOST_SCORED", 4)
    assert texts(user, "socket close file", "--limit", "1") == expected and "file close" in expected[0]


@pytest.fixture
def all_words_common(monkeypatch):
    monkeypatch.setattr(ranking, "_DEPTH", 1)
    monkeypatch.setattr(scoring, "_MOST_SCORED", 2)
    monkeypatch.setattr(scoring, "_PLENTY", 30)


def test_of_very_many_texts_with_common_words_those_with_most_are_scored(user, all_words_common, monkeypatch):
    old, new = Transcript(user, days_ago=300), Transcript(user)
    for number in range(4):
        old.run("cat", f"file {number} socket and close")
    for text in ("socket close", "socket file", "file close") * 35:
        new.run("cat", text)
    user.recall("index")
    sizes, best = [], scoring.best

    def measured(database, expression, *others, **options):
        sizes.append(scoring.count(database, expression, 1000))
        return best(database, expression, *others, **options)

    monkeypatch.setattr(scoring, "best", measured)
    assert "socket and close" in texts(user, "close in socket in file", "--limit", "1")[0]
    assert next(filter(None, sizes)) == 4  # in the first round
    assert len(texts(user, "close in socket in file", "--limit", "200")) == 109


def test_a_text_that_lacks_only_the_word_that_is_required_is_not_passed_over(user, all_words_common):
    session = Transcript(user)
    for text in ("socket", "file", "pipe", "close") * 35 + ("close file pipe",) + ("socket file",) * 4:
        session.run("cat", text)
    user.recall("index")
    assert "close file pipe" in texts(user, "socket in pipe in file in close", "--limit", "1")[0]


def test_a_word_that_is_everywhere_is_scored_in_the_latest_sessions_first(user, all_words_common):
    for days, text in ((300, "file file"), (200, "file a b"), (100, "file a b"), (1, "file a b c")):
        session = Transcript(user, days_ago=days)
        for _ in range(35):
            session.run("cat", text)
    user.recall("index")
    assert "file file" not in texts(user, "file", "--limit", "1")[0]
    assert "file file" in texts(user, "file", "--limit", "1", "--until", "250d")[0]
    assert len(texts(user, "file", "--limit", "200")) == 140


def test_a_result_says_where_it_is_and_how_to_open_it(user):
    Transcript(user).prompt("the wombat sleeps")
    Transcript(user, folder=user.home).prompt("feed the wombat daily, and the quokka")
    user.recall("index")
    out = user.recall("search", "wombat").out
    assert f"in {user.scope().project}" in out and "--all-projects" not in out
    command = out.partition("open: recall ")[2].splitlines()[0].split()
    assert "the wombat sleeps" in user.recall(*command).out
    assert "have results. Add --all-projects" in user.recall("search", "quokka").out
    assert "phrase. Add --all-projects" in user.recall("search", "feed the wombat").out
    assert "--all-projects" not in user.recall("search", "numbat").out


def test_a_terminal_gets_marks_and_no_other_escape_codes(user, monkeypatch):
    from recall.actions._result import Result
    from recall.launcher._output import emit

    write(user.vault / "a.md", "Cached \x1b[2J <b>缓存</b> caches")
    [hit] = hits(user, "cache 缓存")
    assert [hit["text"][start:end] for start, end in hit["marks"]] == ["Cached", "缓存", "caches"]
    printed = []
    with monkeypatch.context() as patch:
        patch.delenv("NO_COLOR", raising=False)
        patch.setenv("TERM", "xterm")
        patch.setattr(sys.stdout, "isatty", lambda: True)
        patch.setattr("builtins.print", lambda text, **_: printed.append(text))
        emit(Result("search", {}, "\x1b[2J hit", marks=[(5, 8)]), False)
    assert printed == ["\ufffd[2J \x1b[1;33mhit\x1b[0m"]


def test_any_query_is_valid_and_its_marks_lie_in_the_text(user):
    chance = random.Random(1)
    parts = [*"\"“”'’ -*^():.#+_\\\0", "C++", ".NET", "NEAR", "AND", "the", "é", "缓", "İ", "getUser", "ไทย"]
    write(user.vault / "a.md", text := " ".join(parts[:-1]))
    for _ in range(25):
        query = "x " * chance.randrange(2) + "".join(chance.choices(parts, k=6))
        user.recall("search", "--", query.replace("\0", ""))
        places = [place for mark in Query(query).marks(text) for place in mark]
        assert places == sorted(set(places)) and all(0 <= place <= len(text) for place in places)


@pytest.mark.slow
def test_mcp_pages_and_keeps_other_projects_to_itself(user):
    Transcript(user).prompt("wombat one").prompt("wombat two")
    Transcript(user, folder=user.home).prompt("quokka")
    user.recall("index")

    async def conversation(client):
        asked = [{"query": "wombat", "limit": 1, "offset": n} for n in (0, 1)] + [{"query": "quokka"}]
        return [(await client.call_tool("search", one)).content[0].text for one in asked]

    first, second, other = talk(user, conversation)
    assert "add offset=1" in first and "offset" not in second and "action=show" in first
    assert ("wombat one" in first) != ("wombat one" in second) and other == "Nothing found."
