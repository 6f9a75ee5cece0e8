"""Globs, and the triggers that a note's text names."""

import fnmatch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.core._lean.text import whole_sentences
from recall.vault._index import trigger_index
from recall.vault._index.named import named_in
from recall.vault._match import globs
from recall.vault._match.triggers import COMMAND, ERROR, PATH, PROMPT, Trigger, Triggers


def fired(kind, text):
    entries, keys = trigger_index.build([Trigger(kind, text, True)])
    return Triggers((entries | keys).get)


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        (".github/**", ".github/workflows/ci.yml", "x/.github/ci.yml"),
        ("migrations/", "app/migrations/1.py", "app/migrations.py"),
        ("src/*.py", "src/a.py", "src/deep/a.py"),
        ("src/**/*.{ts,tsx}", "src/a/b/C.TSX", "src/a.js"),
        ("*/cli/*.go", "cmd/x/cli/a.go", "cmd/cli.go"),
        ("*_test.go", "a/b_test.go", "a/b.go"),
        ("/go.mod", "go.mod", "tools/go.mod"),
        ("./app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("db\\up", "db/up/1.sql", "db/down/1.sql"),
    ],
)
def test_a_glob(pattern, inside, outside):
    assert [bool(fired(PATH, pattern).in_action([], [path])) for path in (inside, outside)] == [True, False]


@given(st.text("ab*?", min_size=1, max_size=8), st.text("ab", min_size=1, max_size=8))
def test_a_name_matches_as_fnmatch_says(pattern, name):
    assert bool(fired(PATH, pattern).in_action([], [name])) == fnmatch.fnmatch(name, pattern)


@pytest.mark.parametrize(
    ("pattern", "folder"),
    [("a/b/**", "a/b"), ("a/b/c.py", "a/b"), ("a/*/c", "a"), ("*/a/b", ""), ("c.py", "")],
)
def test_the_folder_of_a_glob(pattern, folder):
    assert globs.folders_of(pattern) == [folder]


@given(st.text(min_size=1, max_size=30).filter(str.split), st.sampled_from(["", "Error: ", "x\n"]))
def test_any_error_text_is_found_in_output_that_holds_it(text, before):
    assert fired(ERROR, text).in_output(f"{before}{text} and so on")


@given(st.sampled_from([COMMAND, PATH, ERROR, PROMPT]), st.text(max_size=40), st.text(max_size=80))
def test_any_trigger_can_meet_any_text(kind, trigger, text):
    triggers = fired(kind, trigger)
    found = triggers.in_prompt(text, "/") + triggers.in_action([text.split()], [text])
    assert all(one.text == trigger for one in found)


@pytest.mark.parametrize(
    ("note", "named"),
    [
        ("Staging is behind the bastion, run make tunnel first", ["command make tunnel"]),
        ("Bitte vor dem Einchecken die Änderungsübersicht aktualisieren", []),
        ("Siempre ejecuta las pruebas antes de desplegar a producción", []),
        ("The linter errcheck fails on a blank result", ["name errcheck"]),
        ("Use pnpm, not npm", ["command npm"]),
        (
            "Before you push run `npm run lint && cargo fmt --check`",
            ["command git push", "command npm run lint", "command cargo fmt --check"],
        ),
        ("`git pull` says 'fatal: bad object <sha>' after a crash", ["error fatal: bad object"]),
        (
            "Uploads need S3_BUCKET=dev or they fail with NoBucketError",
            ["name S3_BUCKET", "name NoBucketError"],
        ),
        (
            "Don't touch schema.rb, or anything in app/views/legacy.",
            ["path schema.rb", "path **/app/views/legacy"],
        ),
        ("We shouldn't make promises and/or go to GitHub for Node.js, e.g. when uncommitted", []),
    ],
)
def test_what_a_note_names(note, named):
    assert [trigger.key() for trigger in named_in(note)] == named


@given(st.text("ab `'\"<>/.-_:&\n", max_size=60))
def test_whatever_is_named_can_be_filed(note):
    triggers = named_in(note)
    trigger_index.build(triggers)
    assert all(trigger.text.strip() and not trigger.is_declared for trigger in triggers)


@given(st.text("ab. !。", max_size=30), st.integers(0, 30))
def test_whole_sentences_end_where_a_sentence_does(line, most):
    kept = whole_sentences(line, most)
    assert line.startswith(kept) and len(kept) <= most and (kept in ("", line) or kept[-1] in ".!。")
