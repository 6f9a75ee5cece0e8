import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.core._lean.text import one_line
from recall.vault._pages.bundle import page_text
from recall.vault._pages.pattern_check import fault, needle
from recall.vault._pages.reader import parse
from recall.vault._pages.scan import assign_ids

HEAD = "---\ntype: concept\ntitle: T\ndescription: D\n"


def read(more):
    return parse(f"{HEAD}{more}\n---\nBody", "concepts/a.md", "a")


@given(st.text() | st.text("-:\n []{}&*!|>'\"#?abc").map(lambda text: f"---\n{text}\n---\n"))
def test_any_text_is_read(text):
    page = parse(text, "a.md", "a")
    assert not page.can_be_pushed and page.id == "a"


@given(st.lists(st.text(min_size=1).map(one_line).filter(lambda t: t not in ("", "~", "null")), min_size=2))
def test_what_is_written_is_read_back(lines):
    fields = {"type": "concept", "title": lines[0], "description": lines[1], "symptoms": lines}
    page = parse(page_text(fields, "Body\n\n---\n\nMore"), "a.md", "a")
    assert (page.title, page.description, page.symptoms) == (lines[0], lines[1], lines)
    assert page.body == "Body\n\n---\n\nMore"


@pytest.mark.parametrize(
    ("source", "symptoms"),
    [
        ("symptoms: one string", ["one string"]),
        ("Symptoms: [404, no, 2026-13-45]", ["404", "no", "2026-13-45"]),
        ("symptoms:\n  - Error: no such table", ["Error: no such table"]),
        ("symptoms:", []),
    ],
)
def test_symptoms_as_people_type_them(source, symptoms):
    page = read(source)
    assert (page.symptoms, page.problems, page.can_be_pushed) == (symptoms, [], True)


@pytest.mark.parametrize(
    "source",
    [
        "status: draft",
        "status: Deprecated",
        "status: stabel",
        "superseded_by: b",
        "validity: rejected",
        "a: [b",
    ],
)
def test_only_a_stable_page_can_be_pushed(source):
    assert not read(source).can_be_pushed


def test_huge_nesting_is_refused():
    assert "over" in read("a: " + "[" * 50_000).problems[0]


@pytest.mark.parametrize(
    "pattern",
    ["(", "(a+)+$", r"^git (\w+\s*)*x", "(a|a)*b", "(.*)*x", r"^rm (x+x+)+y", "([a-z]+)*!", ".*", ""],
)
def test_a_bad_pattern_costs_the_page_only_that_pattern(pattern):
    page = read(f"acts: ['^make', '{pattern}']\nguard: {{match: '{pattern}'}}")
    assert (page.acts, page.guard, page.can_be_pushed) == (["^make"], None, True)
    assert page.problems


@pytest.mark.parametrize(
    ("pattern", "text"),
    [(r"^git (\S+ )*push", "git "), (r"(?i)DROP\s+TABLE", "table"), ("a|b", ""), (r"\.envs?$", ".env")],
)
def test_sound_patterns_and_what_every_match_holds(pattern, text):
    assert (fault(pattern), needle(pattern)) == ("", text)


def test_ids_are_stems_unless_they_clash():
    paths = ["cases/a.md", "concepts/a.md", "concepts/B.MD", "src/deep/a.md"]
    assert [assign_ids(paths)[path] for path in paths] == ["cases/a.md", "a", "B", "src/deep/a"]
