import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.vault._guard.shell_syntax import parse
from recall.vault._guard.subjects import programs, subjects


def fires(command, pattern="^git push"):
    return any(re.search(pattern, subject) for subject in subjects(command, [], "/shop", "/shop"))


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "cd x && FOO=1 sudo git push",
        'bash -c "git push"',
        "bash -lc 'cd x; git  push'",
        "sudo -u deploy env A='b c' timeout 5 /usr/bin/git push",
        "git -C shop -c a=b push",
        "make || (git push)",
        "sudo -iu bob flock /tmp/lock uv run git push",
        "function f { git push; }; f",
        "find . -exec true \\; -exec git push \\;",
        "git push > \ud800",
        "if true; then git push; fi",
        "for r in a b; do git push $r; done",
        "echo $(git push)",
        'echo "`git push`"',
        "diff <(git push) x",
        "git \\\n  push",
        "'git' \"push\"",
        "\\git push",
        "ls # it's fine\ngit push",
        "echo $((1<<2))\ngit push",
        "cat <<'END'\nit's text\nEND\ngit push",
        "cat <<END\n$(git push)\nEND",
        "bash <<END\ngit push\nEND",
        "echo 'git push' | sh",
        "eval 'git push'",
        "ls | xargs -n 1 git push",
        "2>&1 >log git push &",
        "true\r\ngit push\r\n",
        "git commit -m \"$(cat <<'END'\nDon't (ever) stop\nEND\n)\" && git push",
    ],
)
def test_a_command_is_found_however_it_is_run(command):
    assert fires(command)


@pytest.mark.parametrize(
    "command",
    [
        'echo "git push"',
        "echo git push",
        "echo '$(git push)'",
        'git commit -m "fix; git push && done"',
        'git commit -m "first line\ngit push"',
        "git commit -m \"$(cat <<'END'\ngit push\nEND\n)\"",
        "cat > notes <<'END'\ngit push\n$(git push)\nEND",
        "ls # ; git push",
        "command -v git push",
        "steps=(git push)",
        "[[ $x =~ (git push) ]]",
        "grep -e a -e 'git push' script.sh",
        "grep -c 'git push' script.sh",
    ],
)
def test_a_mention_is_not_a_command(command):
    assert not fires(command)


def test_a_pattern_can_name_the_prefix_itself():
    assert fires("FOO=1 sudo rm x", "^sudo ")


def test_the_programs_of_a_script_come_without_their_wrappers():
    found = programs("A=1; sudo /bin/cat a | bash -c 'git -C x log'; ./test")
    assert list(found) == [["cat", "a"], ["git", "log"], ["./test"]]


def test_one_command_does_not_run_into_the_next():
    assert not fires("git push origin | tail -f", r"^git push .*-f\b")


def test_paths_are_given_from_the_project_root_and_whole():
    assert subjects("", ["../db/a.sql"], "/shop/src", "/shop") == ["db/a.sql", "/shop/db/a.sql"]
    assert fires("echo KEY > .env", r"^\.env$")


@pytest.mark.parametrize(
    "command", ["sed -n 1,20p db/1.sql", "sudo rm -f ./db/1.sql", "cd db && echo > 1.sql"]
)
def test_a_file_named_in_a_command_is_a_path(command):
    assert fires(command, r"^db/.*\.sql$")


@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=5))
def test_quoted_words_come_back_as_they_were(words):
    assert [command.words for command in parse(shlex.join(words))] == [words]


@given(st.text("ab $()`'\"\\<>|&;#\n-{}="), st.integers(0, 4))
def test_a_command_is_found_in_front_of_any_junk_and_under_any_shells(junk, depth):
    command = f"git push\n{junk}"
    for _ in range(depth):
        command = f"sh -c {shlex.quote(command)}"
    assert fires(command)


@pytest.mark.parametrize("piece", ["$(", '"$(', "(", "`", "sudo ", "eval ", "<<a "])
def test_deep_nesting_is_cut_off(piece):
    assert fires("git push; " + piece * 3000)
