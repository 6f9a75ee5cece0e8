from hypothesis import given
from hypothesis import strategies as st

from recall.sync._git.files import merge
from recall.sync._git.texts import marked_sides, merged_body, merged_list
from recall.vault._pages.reader import parse
from tests.user import page_text

PATH = "concepts/a.md"
items = st.lists(st.sampled_from("abcdef"), unique=True)
lines = st.lists(st.sampled_from(["one", "two", "* item", "", "## Evidence", "## Other", "```", "é 漢"]))
pages = st.builds(
    page_text,
    body=lines.map("\n".join),
    description=st.sampled_from(["This.", "That.", "Other: #1."]),
    title=st.sampled_from(["A", "B", "C"]),
    symptoms=items,
    status=st.sampled_from(["stable", "stable", "draft", "deprecated"]),
)


def merged(base, ours, theirs):
    return merge(*({PATH: text} if text else {} for text in (base, ours, theirs)))


@given(items, items, items)
def test_a_list_keeps_additions_and_removals_from_both_sides(base, ours, theirs):
    result = merged_list(base, ours, theirs)
    assert sorted(result) == sorted({*ours} & {*theirs} | {*ours, *theirs} - {*base})


@given(lines, st.integers(0, 20), st.integers(0, 20))
def test_lines_added_on_both_sides_survive(base, here, there):
    ours, theirs = [*base[:here], "OURS", *base[here:]], [*base[:there], "THEIRS", *base[there:]]
    result = merged_body(*("\n".join(side) + "\n" for side in (base, ours, theirs)))
    assert {*result.split("\n")} | {""} == {*ours, *theirs, ""}
    assert result.count("OURS") == result.count("THEIRS") == 1


@given(st.none() | pages, pages, pages)
def test_a_merge_of_pages_keeps_each_new_conclusion_and_symptom(base, ours, theirs):
    results = [parse(text, path, path) for path, text in merged(base, ours, theirs).items()]
    before, *sides = (parse(text or "", PATH, "a") for text in (base, ours, theirs))
    assert all(page.is_page and not page.problems for page in results)
    assert {side.description for side in sides} - {before.description} <= {p.description for p in results}
    added = {symptom for side in sides for symptom in side.symptoms} - {*before.symptoms}
    assert added <= {symptom for page in results for symptom in page.symptoms}


@given(pages, pages)
def test_a_change_on_one_side_arrives_unaltered(base, changed):
    assert merged(base, changed, base) == merged(base, base, changed) == {PATH: changed}


def test_unknown_keys_comments_and_a_second_title_survive():
    base = "---\ntype: concept\ntitle: A\ndescription: D.\n---\nBody.\n"
    ours = base.replace("title: A", "title: Ours  # ask Ops\nowner: ops")
    theirs = base.replace("title: A", "# reviewed\ntitle: Theirs\nticket: 7")
    [text] = merged(base, ours, theirs).values()
    assert all(
        part in text for part in ("# ask Ops", "owner: ops", "# reviewed", "ticket: 7", "Ours", "Theirs")
    )


def test_a_broken_page_is_kept_beside_the_other_side():
    broken = "---\ntitle: [\n---\nMine.\n"
    assert set(merged(page_text(), broken, page_text("Theirs.")).values()) == {page_text("Theirs."), broken}


def test_markers_shown_in_a_code_block_are_text():
    markers = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"
    assert marked_sides(f"```\n{markers}```\n") is None
    assert marked_sides(f"Title\n=======\n{markers}") == ("Title\n=======\na\n", "Title\n=======\nb\n")


def test_triggers_that_were_changed_on_both_sides_are_joined():
    sides = (
        {"paths": ["a", "b"]},
        {"paths": ["b", "c"], "always": True},
        {"paths": ["a", "b", "d"], "errors": ["boom"]},
    )
    when = parse(merged(*(page_text(when=side) for side in sides))[PATH], PATH, "a").when
    assert (when.always, sorted(when.paths), when.errors) == (True, ["b", "c", "d"], ["boom"])
