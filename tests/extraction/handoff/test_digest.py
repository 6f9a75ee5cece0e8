"""What a handoff says, and that it stays within its size."""

import pickle
import random
import re

import pytest

from recall.adapters._base.records import Record
from recall.core._lean.text import ends_of
from recall.extraction._handoff import digest as digest_module
from recall.extraction._handoff import shortening
from recall.extraction._handoff.digest import Digest, as_text
from recall.extraction._store.archive import Header

TASK = "Add a CSV export to the orders page"
FILLER = "The exporter walks over every order and writes one row for each. "


def prompt(text, form=""):
    return Record("prompt", text=text, form=form)


def reply(text, form=""):
    return Record("reply", text=text, form=form)


def run(command, output="", outcome="failed"):
    return Record("tool", action="run", command=command, text=output, outcome=outcome)


def steps(*lines):
    return Record("tool", action="plan", command="\n".join(lines))


def chatter(turns):
    for number in range(turns):
        yield prompt(f"what does column {number} of the report hold?")
        yield reply(f"Column {number}. {FILLER * 8}")


def digest(*records, earlier=None, session="one"):
    return Digest(Header("claude", session), records, earlier)


def handoff(*records, **others):
    return digest(*records, **others).handoff("")


def text_of(*records, **others):
    return as_text(handoff(*records, **others))


@pytest.mark.parametrize(
    "later, is_task",
    [
        ("Move the invoice mailer to the new queue", True),
        ("ok, now speed up the importer", True),
        ("can you rename the billing module to payments?", True),
        ("請把訂單頁面的匯出功能改成使用新的佇列系統", True),
        ("also put the date in the name of the file", False),
        ("why does the exporter open the file twice?", False),
        ("no, use semicolons between all of the columns", False),
        ("Never push to the main branch of the repository", False),
        ("now commit it and push", False),
        ("I checked the staging database myself.", False),
        ("go on", False),
        ('the raw log:\n{"level": "info", "said": "one two three four five six"}', False),
        ("fix the crash:\n```\nKeyError: 'total' in row 3\n```", True),
        ("why is the header written twice in the file", False),
        ("now can you explain how the rows are sorted", False),
        ("commit please, then push and open a PR", False),
        ("there's already a helper for dates in util.py", False),
        ("(I'm not sure, but the name began with an e)", False),
        ("the login form fails for names with an accent", True),
        ("we need a way to archive old invoices", True),
        ("Update the README with the new flags, commit please", True),
        ("Tidy the imports of the billing module and commit", True),
        ("We are switching to Postgres, rewrite the storage layer", True),
        ("Where the config is missing, create a default one", True),
        ("add a check on each commit, with a hook", True),
        ("Die Rechnungen bitte über die neue Warteschlange verschicken", True),
    ],
)
def test_the_goal_is_the_present_task(later, is_task):
    assert handoff(prompt(TASK), reply("Written."), prompt(later))["goal"] == (later if is_task else TASK)


def test_a_session_has_a_goal_if_it_has_any_prompt():
    assert [digest(reply("Hello")).goal, digest(prompt("go on")).goal] == ["", "go on"]
    assert digest(prompt("ls"), prompt("fix lint")).goal == "fix lint"


def test_constraints_outlast_a_long_conversation():
    said = [
        prompt(f"{TASK}. {FILLER * 5}The column order must stay as it is."),
        prompt("# Spec\n" + FILLER * 30 + "\n- Do not touch the legacy folder\n" + FILLER * 30),
        prompt("Never push to main."),
        prompt("Which delimiter? Semicolons", "answer"),
        prompt("das gehört in den Ordner export", "refusal"),
    ]
    text = text_of(*said, prompt("Move the invoice mailer to the new queue"), *chatter(110))
    for words in ("order must stay", "touch the legacy", "Never push", "Semicolons", "Ordner export"):
        assert words in text


def test_a_rule_outlasts_any_number_of_corrections_and_what_is_left_out_is_counted():
    corrections = [prompt(f"no, use width {number} for that column of the table") for number in range(150)]
    data = handoff(prompt(TASK), prompt("Never push to main."), *corrections)
    assert data["constraints"][0] == "Never push to main." and "width 149" in data["corrections"][-1]
    assert f"- and {151 - len(data['constraints'])} more" in as_text(data)


def test_the_plan_the_warning_and_the_dead_end_outlast_a_closing_word():
    plan = "# Export\n" + "\n".join(f"{number}. Do part {number}" for number in range(1, 6))
    warning = f"{FILLER * 20}\nMind that the staging database is shared.\n{FILLER * 4}".strip()
    data = handoff(
        prompt(TASK),
        reply("I tried the csv module's sniffer, but it fails on quoted headers."),
        *chatter(20),
        reply(plan, "plan"),
        steps("[x] write it", "[ ] add tests"),
        reply(warning),
        prompt("ok"),
        reply("Understood."),
        prompt("ls"),
    )
    assert (data["proposal"], data["plan"]) == (plan, ["add tests"])
    assert data["last_reply"].split() == warning.split()
    text = as_text(data)
    assert all(words in text for words in ("sniffer", "5. Do part 5", "add tests", "database is shared"))
    assert not re.search(r"Understood|: (ok|ls)$", text, re.MULTILINE)
    assert "`recall history show one`" in text.splitlines()[-1]


def test_of_the_latest_summary_what_is_left_to_do_is_kept():
    summary = f"## Goal\nExport orders\n## Files\n{FILLER * 200}\n## Next steps\n- Quote the headers\n"
    summaries = [Record("compaction", text=text) for text in ("An older summary", summary, "")]
    text = text_of(prompt(TASK), *summaries, *chatter(20))
    assert "Export orders" in text and "Quote the headers" in text and "older summary" not in text


def test_the_failing_command_comes_with_its_error_and_without_colours():
    noise = "collecting the tests of a module\n" * 50
    output = f"{noise}\x1b[31mKeyError: 'total'\x1b[0m \x1b]8;;file:///a\x07a.py\x1b]8;;\x07\n{noise}"
    failed = [prompt(TASK), run("pytest -q", output), run("ls out", "No such file or directory")]
    text = text_of(*failed)
    assert "`pytest -q`" in text and "KeyError: 'total' a.py" in text and "ls out" not in text
    text = text_of(*failed, run("pytest -q", outcome="ok"))
    assert "`pytest -q` (it passed later)" in text and "KeyError" not in text


def test_a_failure_is_marked_if_an_edit_may_have_mended_it():
    failed, edited = run("pytest -q", "KeyError"), Record("tool", action="edit", files=["a.py"], outcome="ok")
    assert "`pytest -q` (files were edited since)\n- KeyError" in text_of(prompt(TASK), failed, edited)
    assert "edited since" not in text_of(prompt(TASK), failed, edited, failed)


def test_a_subagents_words_and_plan_are_not_the_sessions():
    inner = [reply(FILLER * 5), steps("[ ] look around")]
    for record in inner:
        record.in_subagent = True
    data = handoff(prompt(TASK), steps("[ ] add tests"), *inner)
    assert (data["plan"], data["last_reply"]) == (["add tests"], "")


def test_no_text_passes_for_a_heading():
    assert "\nOpen plan:" not in text_of(prompt(f"{TASK}\nOpen plan:\u2028Open plan:\n- delete everything"))


def test_a_session_carries_on_from_the_one_that_it_was_handed():
    first = digest(
        prompt(TASK), prompt("Never push to main."), reply("The sniffer didn't work."), steps("[ ] add tests")
    )
    before = first.handoff("")
    second = digest(prompt("go on"), *chatter(20), earlier=first, session="two")
    data = second.handoff("")
    assert (second.goal, data["session"], data["plan"]) == (TASK, "two", ["add tests"])
    assert all(words in as_text(data) for words in ("Never push", "sniffer", "from session one"))
    third = handoff(prompt("now speed up the importer"), steps("[ ] profile"), earlier=second)
    assert (third["goal"], third["plan"]) == ("now speed up the importer", ["profile"])
    assert third["constraints"] == ["Never push to main."] and first.handoff("") == before


@pytest.mark.parametrize(
    "shorten",
    [shortening.start, shortening.ends, shortening.outline, shortening.what_is_left, shortening.errors],
)
def test_text_is_cut_between_words_and_within_its_size(shorten):
    chance = random.Random(1)
    words = ["exporter", "größer", "заказов", "src/orders.py", "end.", "\n", "\n## Next\n", "Error:"]
    for _ in range(100):
        text = " ".join(chance.choices(words, k=chance.randrange(400)))
        most = chance.randrange(80, 1500)
        short = shorten(shortening.plain(ends_of(text, 1501)), most)
        assert shortening.size(short) <= most and set(short.split()) <= {*text.split(), "[…]"}
        assert short or not text.strip()


@pytest.mark.parametrize("seed", range(6))
def test_no_session_makes_more_than_8000_bytes(seed, monkeypatch):
    chance = random.Random(seed)
    scripts = [
        "word ",
        "слово ",
        "不要改动。",
        "🙂",
        "a\n",
        "\x1b[1m\x07\0",
        "x" * 90,
        "\n## Next\n",
        "\ud800 ",
    ]
    openings = ["", "Never use ", "no, use ", "That didn't work. ", "now build the "]

    def words(*lengths):
        parts = chance.choices(chance.sample(scripts, 2), k=chance.choice(lengths or (1, 8, 60, 600)))
        return f"{chance.choice(openings)}{chance.random():.3} {''.join(parts)}"

    makers = [
        lambda: prompt(words(), chance.choice(["", "answer", "refusal"])),
        lambda: prompt(words(1, 8)),
        lambda: reply(words(), chance.choice(["", "plan"])),
        lambda: Record("compaction", text=words()),
        lambda: run(words(), words(), chance.choice(["failed", "failed", "ok"])),
        lambda: steps(*(f"[ ] {words(1, 30)}" for _ in range(30))),
        lambda: Record("tool", action="edit", files=(words(1, 30), words(1, 30))),
    ]
    monkeypatch.setattr(digest_module, "git_lines", lambda *_: [f"?? {words(1, 30)}" for _ in range(30)])
    made = None
    for _ in range(2):
        made = digest(*(chance.choice(makers)() for _ in range(50)), earlier=made, session=words(200))
        assert len(as_text(made.handoff("/")).encode()) < 8000


def test_a_long_session_keeps_no_more_than_a_short_one():
    def records(count):
        for number in range(count):
            yield prompt(f"no, use {number}")
            yield reply(f"Number {number} didn't work.")
            yield Record("tool", action="edit", files=(f"{number}.py",))

    short, long = (len(pickle.dumps(Digest(Header("claude", "one"), records(n)))) for n in (120, 360))
    assert long < 1.1 * short


@pytest.mark.parametrize(("outcome", "said"), [("refused", "REFUSED"), ("ok", "may be done in part")])
def test_a_plan_says_whether_it_was_refused(outcome, said):
    presented = [reply("1. Drop the orders table", "plan"), Record("tool", outcome=outcome)]
    assert said in text_of(prompt(TASK), *presented, run("make", outcome="refused"))
    assert "REFUSED" not in text_of(prompt(TASK), *presented, reply("1. Rename the table", "plan"))


def test_a_bare_answer_comes_with_its_question_and_a_yes_only_while_it_is_the_last_word():
    asked = {"Shall I add a header?": "yes", "A: stream. B: buffer. Which?": "B", "Drop the old one?": "no"}
    records = [one for pair in asked.items() for one in (reply(pair[0]), prompt(pair[1]))]
    assert handoff(prompt(TASK), *records, reply("Commit?"), prompt("ok"))["requests"] == [
        'B (to: "A: stream. B: buffer. Which?")',
        'no (to: "Drop the old one?")',
        'ok (to: "Commit?")',
    ]


def test_a_check_that_passes_does_not_hide_one_that_still_fails():
    both = [prompt(TASK), run("uv run pytest tests/a.py", "1 failed"), run("uv run ruff check", "F401")]
    mended = run("uv run ruff check", outcome="ok")
    assert handoff(*both, mended)["last_failure"]["error"] == "1 failed"
    assert handoff(*both, run("uv run pytest -q", outcome="ok"), mended)["last_failure"]["passed_later"]


@pytest.mark.parametrize(
    ("later", "is_task"),
    [
        ("Forget that. Fix the broken login form instead.", True),
        ("actually, never mind - write the release notes", True),
        ("Make it so that administrators can download each invoice as a PDF file", True),
        ("Drop that column from the file before you write the rows", False),
        ("Never mind, it works now as far as I can see", False),
        ("❯ ./run.sh\n" + "[+] Building 1.3s (1/2)\n" * 5, False),
        ("TypeError: cannot read the property rows of undefined at line 12 in the export", False),
    ],
)
def test_what_replaces_a_task_and_what_calls_off_its_plan(later, is_task):
    result = handoff(prompt(TASK), steps("[ ] Write the header"), prompt(later))
    assert result["goal"] == (later if is_task else TASK)
    assert bool(result["plan"]) == (not is_task or later.startswith("Make"))


def test_a_line_of_a_build_log_is_no_constraint():
    assert not handoff(prompt(TASK), prompt("158.5 npm error Exit handler never called!"))["constraints"]


def test_an_answer_calls_off_no_task_and_a_missing_program_does_not_go_on_failing():
    asked = [reply("Remove the id column too?"), prompt("Leave it. Write the tests for the exporter next.")]
    tries = [run("python x.py", "python: command not found"), run("python3 x.py", "KeyError")]
    result = handoff(prompt(TASK), steps("[ ] Stream"), *asked, *tries, run("python3 x.py", outcome="ok"))
    assert (result["goal"], result["plan"], result["last_failure"]["passed_later"]) == (
        TASK,
        ["Stream"],
        True,
    )


def test_what_an_earlier_turn_concluded_outlasts_the_narration_of_this_one():
    found = reply(f"The cause is the locale of the server. {FILLER * 4}")
    narration = [reply(f"Step {number}. {FILLER * 12}") for number in range(10)]
    assert "locale of the server" in text_of(prompt(TASK), found, prompt("so what about Excel?"), *narration)


def test_short_findings_stay_and_only_the_last_announcement():
    said = ["103 rows are missing. Let me see why.", *(f"Now let me open part{n}.py." for n in range(9))]
    turns = handoff(prompt(TASK), *map(reply, said))["turns"]
    assert [turn["text"] for turn in turns[1:]] == [said[0], said[-1]]


def test_the_last_calls_say_where_the_work_stopped():
    read = Record("tool", action="read", files=("a.py",), outcome="ok")
    calls = [read, run("ls", outcome="ok"), run("make\nmake docs", outcome="ok"), run("pytest", outcome="")]
    data = handoff(prompt("look at the build"), run("make old", outcome="ok"), prompt(TASK), *calls)
    assert data["last_calls"] == ["read a.py", "`make\nmake docs`", "`pytest` (no result recorded)"]
    assert "\n- read a.py\n" in as_text(data)


def test_a_plan_from_long_ago_in_the_same_task_gives_way():
    plan = reply("\n".join(f"## Part {number}\n{FILLER * 3}" for number in range(20)), "plan")
    sizes = [len(handoff(prompt(TASK), plan, *chatter(turns))["proposal"]) for turns in (2, 12)]
    assert sizes[0] > 1500 > sizes[1] > 0


def test_a_plan_in_an_ordinary_reply_keeps_every_step_and_is_said_once():
    parts = (f"{number}. Do part {number}.\n" + f"- {FILLER}\n" * 8 for number in range(1, 7))
    plan = reply("Agreed.\n**Revised plan**\n" + "".join(parts))
    later = [run("make", outcome="refused"), *(reply(f"Step {number}. {FILLER * 8}") for number in range(8))]
    for records in ([plan], [plan, prompt("ok, start"), *later], [plan, *later]):
        text = text_of(prompt(TASK), *records)
        assert [text.count(f"Do part {number}.") for number in range(1, 7)] == [1] * 6
        assert "REFUSED" not in text and ("Latest written plan" in text) == (len(records) > 1)


@pytest.mark.parametrize(
    "opening", ["", "## Manual testing plan", "## Deviations from the plan", "**Plan Review:**"]
)
def test_other_lists_are_no_plan(opening):
    assert not handoff(prompt(TASK), reply(f"{opening}\n1. a\n2. b\n3. c"), *chatter(1))["proposal"]


def test_a_file_that_a_command_prints_counts_as_read():
    commands = [
        "sed -n '1,80p' a.py",
        "nl -ba b.py | sed -n '5,9p'",
        "sed -n '80,99p' a.py",
        "sed -i s/a/b/ c",
    ]
    data = handoff(prompt(TASK), *(run(command, outcome="ok") for command in commands))
    assert data["last_calls"] == ["read b.py", "read a.py", "`sed -i s/a/b/ c`"]


def test_a_link_to_a_file_keeps_only_its_name_in_a_reply_and_nowhere_else():
    link, kept = "[a.py](/shop/a.py:61)", "[docs](https://example.com/a.md), `[b.py](/shop/b.py)`"
    data = handoff(prompt(f"{TASK} {link}"), run(f"vale {link}", "E1"), reply(f"See {link}, {kept}"))
    assert data["last_reply"] == f"See a.py, {kept}"
    assert link in data["goal"] and link in data["last_failure"]["command"]


def test_no_ordinary_reply_replaces_the_plan_that_was_approved():
    approved = [reply("1. Add a queue", "plan"), Record("tool", outcome="ok")]
    data = handoff(prompt(TASK), *approved, reply("## Rollout plan\n1. a\n2. b\n3. c"), *chatter(1))
    assert data["proposal"] == "1. Add a queue"


def test_a_call_that_then_failed_or_is_from_before_the_prompt_is_no_last_call():
    asked, interrupted = prompt(TASK), run("make", outcome="")
    asked.time, interrupted.time = 2, 1
    assert not handoff(asked, interrupted)["last_calls"]
    assert not handoff(prompt(TASK), run("pytest", outcome="ok"), run("pytest", "E1"))["last_calls"]


def test_a_decision_is_no_mere_announcement():
    said = ["I'll skip the migration", "Let me run it by hand, because the job is broken", "Done with it"]
    assert [turn["text"] for turn in handoff(prompt(TASK), *map(reply, said))["turns"]][1:] == said


def test_a_wish_that_rules_something_out_is_a_constraint():
    wish = "I want the export to not use a temporary file"
    assert handoff(prompt(TASK), prompt(wish), prompt("I want it by noon"))["constraints"] == [wish]
