"""Match a command that is being run against one that a page names, such as `git commit --amend`."""

from __future__ import annotations

_MOST_BEFORE_SUBCOMMAND = 12
_INTERPRETERS = ("python", "sh", "bash", "zsh", "node", "ruby")
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")


def _program_of(word: str) -> str:
    """Return a program's name without its folder or version: `/usr/bin/pip3.11` gives `pip`."""
    name = word.rpartition("/")[2].lower()
    bare = name.rstrip("0123456789.")
    return bare if bare in ("python", "pip") else name


def run_by(words: list[str]) -> list[str]:
    """Return the command that an interpreter or a script runner is asked for, or nothing."""
    program, second = _program_of(words[0]), "".join(words[1:2])
    if program in _SCRIPT_RUNNERS and second == "run":
        return [program, *words[2:]]
    if program in _INTERPRETERS:
        return words[2:] if second == "-m" else [] if second[:1] == "-" else words[1:]
    return []


def key_for(program: str, wanted: list[str]) -> str:
    """Return the key under which a trigger is filed: its program, and its first subcommand if it has one."""
    return " ".join([_program_of(program), *[_start_of(word) for word in wanted if word[:1] != "-"][:1]])


def keys_of(program: str, given: list[str]) -> list[str]:
    """Return the keys of all the triggers that a command could fire."""
    name = _program_of(program)
    return [
        name,
        *(f"{name} {_start_of(word)}" for word in given[:_MOST_BEFORE_SUBCOMMAND] if word[:1] != "-"),
    ]


def _start_of(word: str) -> str:
    """Return what any two words share that `_is_same` takes for the same."""
    return word.removeprefix("./").partition("/")[0].partition("@")[0].partition("==")[0][:40]


def matches(wanted: list[str], given: list[str]) -> bool:
    """Compare the words after the program: the same subcommands and operands in order, and flags anywhere."""
    if not all(_has_flag(word, given) for word in wanted if word.startswith("-")):
        return False
    names = [word for word in wanted if not word.startswith("-")]
    if not names:
        return True
    for at, word in enumerate(given):
        if _is_same(names[0], word):
            rest = iter(given[at + 1 :])
            return all(any(_is_same(name, later) for later in rest) for name in names[1:])
        # Only flags and their values come before a subcommand: `git stash push` is no `git push`.
        follows_flag = at and given[at - 1].startswith("-") and "=" not in given[at - 1]
        if not word.startswith("-") and not follows_flag:
            break
    return False


def _is_same(name: str, word: str) -> bool:
    name, word = name.removeprefix("./").rstrip("/"), word.removeprefix("./")
    return word == name or word.startswith((name + "/", name + "@", name + "=="))


def _has_flag(flag: str, given: list[str]) -> bool:
    def is_in_cluster(word: str) -> bool:
        return len(flag) == 2 and word[0] == "-" and word[1:].isalpha() and flag[1] in word

    return any(word == flag or word.startswith(flag + "=") or is_in_cluster(word) for word in given if word)
