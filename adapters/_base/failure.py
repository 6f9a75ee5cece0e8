"""Tell from a command's output that it failed: `| tail` hides the exit code, and Codex gives none."""

from __future__ import annotations

from recall.core._lean.error_lines import MOST_OUTPUT, shows_failure
from recall.core._lean.text import ends_of
from recall.vault._guard.subjects import programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# These print files, logs or other data, which may well speak of errors, or else print nothing at all.
# When they fail themselves, they say so under their own name.
_PRINTERS = frozenset(
    "cat bat tac nl head tail less more sed awk grep egrep fgrep rg ag jq yq diff cmp comm cut tr sort uniq "
    "column fold paste tee wc xxd od hexdump strings base64 zcat zgrep ls tree find fd stat file du df ps "
    "lsof pwd which type command env printenv date basename dirname realpath readlink man curl journalctl "
    "dmesg recall echo printf cd pushd popd export set read sleep true test [ [[ : for done fi } break "
    "continue mkdir touch cp mv rm ln chmod".split()
)
_PRINTING_SUBCOMMANDS = {
    "git": "diff show log grep blame reflog shortlog cat-file ls-files ls-tree rev-parse rev-list merge-base "
    "range-diff status branch tag remote config add fetch",
    "gh": "api search diff view list",
    "go": "doc env",
    "docker": "logs inspect ps",
    "kubectl": "logs describe get",
}
_SHELLS = ("sh", "bash", "zsh", "dash", "(eval)")
_SHORT = 1000  # to read an output of this length is quicker than to parse its command


def reads_as_error(command: str, output: str) -> bool:
    """Return whether the output is that of a failure, and not just of a file or a test that speaks of one."""
    if len(output) < _SHORT and not shows_failure(output):
        return False
    run = list(programs(command))
    if run and all(map(_only_prints, run)):
        return shows_failure("\n".join(_own_lines(output, run)))
    return shows_failure(output)


def _only_prints(words: list[str]) -> bool:
    program, *arguments = words
    if program in _PRINTERS or "--help" in arguments:
        return True
    subcommands = arguments[:2] if program == "gh" else arguments[:1]  # as in `gh pr diff`
    return any(word in _PRINTING_SUBCOMMANDS.get(program, "").split() for word in subcommands)


def _own_lines(output: str, run: list[list[str]]) -> Iterator[str]:
    """Yield the lines in which one of the programs speaks for itself, or the shell speaks about one."""
    names = {words[0] for words in run}
    if "git" in names:
        names |= {"fatal", "error"}
    given = {word for words in run for word in words}
    for line in ends_of(output, MOST_OUTPUT).splitlines():
        speaker, _, message = line.partition(":")
        is_shell = speaker.rpartition("/")[2] in _SHELLS
        if speaker in names or (is_shell and given.intersection(message.replace(":", " ").split())):
            yield line
