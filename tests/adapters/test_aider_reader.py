from datetime import datetime

from hypothesis import given
from hypothesis import strategies as st

from recall.adapters._aider.reader import READER
from tests.adapters.reading import find, read

NAME = ".aider.chat.history.md"
# "¶" stands for the two spaces that end aider's lines.
LOG = """
# aider chat started at 2025-03-01 09:00:00

> Aider v0.75.0¶

# aider chat started at 2025-03-01 10:00:00

> Main model: sonnet with diff edit format¶

#### /add app.py¶

#### /architect mend the parser¶
#### and test it¶

#### mend the parser¶
#### and test it¶

Use a stack.

> Tokens: 12k sent, 1.5k cache write, 8,000 cache hit, 40 received.
Cost: $0.01 message, $0.01 session.¶

#### Use a stack.¶

Done.

#### Notes¶

> a quote

> Tokens: 194 sent, 9,474 cached, 7 received.¶
> ## SearchReplaceNoExactMatch: This SEARCH block failed to exactly match lines in lex.py¶
> Applied edit to app.py¶
> Commit 1a2b3c4 fix: Use a stack¶
> Running pytest -q¶
> rm -r build¶
> Run shell command? (Y)es/(N)o [Yes]: n¶

#### /test pytest¶
> == test session starts ==

1 failed¶

#### # Fix any errors below, if possible.¶

#### !ls¶

#### <blank>¶

#### again¶
> ^C again to exit¶
> ^C KeyboardInterrupt¶
""".replace("¶", "  ")


def logged(folder, text=LOG, name=NAME):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text.encode())
    return folder / name


def test_a_launch_with_a_conversation_is_a_session(isolated):
    (run,) = read("aider", logged(isolated))
    assert (run.session.folder, run.session.time) == (str(isolated), datetime(2025, 3, 1, 10).timestamp())
    assert run.prompts == ["mend the parser\nand test it", "again"]
    assert [r.text for r in run.of("reply")] == ["Use a stack.", "Done.\n\n#### Notes  \n\n> a quote"]
    assert len(run.of("interrupt")) == 1


def test_actions_and_tokens(isolated):
    (run,) = read("aider", logged(isolated))
    assert [(r.tool, r.command, r.files, r.outcome) for r in run.of("tool")] == [
        ("edit", "", ("lex.py",), "failed"),
        ("edit", "", ("app.py",), "ok"),
        ("commit", "", (), "ok"),
        ("shell", "pytest -q", (), ""),
        ("shell", "rm -r build", (), "refused"),
    ]
    assert [
        (r.model, r.input_tokens, r.cache_write_tokens, r.cache_read_tokens, r.output_tokens)
        for r in run.of("usage")
    ] == [("sonnet", 2500, 1500, 8000, 40), ("sonnet", 194, 0, 9474, 7)]


def test_copies_and_growth_keep_ids_and_keys(isolated):
    (run,) = read("aider", logged(isolated))
    longer = (LOG + "\n#### more  \n\n#### half  ").replace("\n", "\r\n")
    (copy,) = read("aider", logged(isolated, longer, "copy"))
    assert (copy.session.id, copy.session.folder) == (run.session.id, "")
    assert copy.records[:-1] == run.records
    assert copy.prompts[-1] == "more"
    assert len({r.key for r in copy.records}) == len(copy.records)


def test_a_log_without_a_header(isolated):
    path = logged(isolated, LOG[LOG.index("#### /add") :], "part.txt")
    assert READER.recognises(str(path), path.read_bytes())
    assert read("aider", path)[0].prompts[-1] == "again"
    assert not READER.recognises("notes.md", b"#### Heading  \n\n> quote\n")


def test_it_looks_in_projects_and_their_git_roots(isolated, monkeypatch):
    (isolated / "repo/.git").mkdir(parents=True)
    usual, moved = logged(isolated / "repo"), logged(isolated / "repo/src", name="chat.md")
    assert find("aider") == []
    assert find("aider", isolated / "repo/src", isolated / "gone") == [str(usual)]
    monkeypatch.setenv("AIDER_CHAT_HISTORY_FILE", "chat.md")
    assert find("aider", isolated / "repo/src") == [str(usual), str(moved)]
    monkeypatch.setenv("AIDER_CHAT_HISTORY_FILE", str(moved))
    assert find("aider") == [str(moved)]


ODD = ["# aider chat started at 0000-99-99 00:00:00", "> Tokens: " + "9" * 400 + " sent  "]


@given(lines=st.lists(st.sampled_from(LOG.splitlines() + ODD) | st.text(max_size=8), max_size=30))
def test_shuffled_lines_never_raise(isolated, lines):
    assert all(run.session.id and run.records for run in read("aider", logged(isolated, "\n".join(lines))))
