"""Turn the shell command that a ban names into a pattern for a guard."""

import re
from typing import NamedTuple

# Programs whose names are not everyday words. Any other needs "run `...`", or a flag in backticks.
_PROGRAMS = frozenset(
    (
        "git gh npm npx pnpm yarn bun deno pip pip3 pipx uv poetry conda pytest cargo docker podman kubectl "
        "helm terraform aws gcloud az rm sudo chmod chown curl wget ssh scp rsync psql mysql brew apt "
        "apt-get sed awk grep pkill killall mvn gradle prisma alembic"
    ).split()
)
_FORCE_PUSH = r"^git push(\s.*)?\s(--force|-f)(\s|$)"
_WORD = re.compile(r"[\w./:=@+-]+")
_LEAD = re.compile(r"(?:(?P<run>run|running|execute)|use|using|call|do) (?:an? |the )?", re.IGNORECASE)
# What follows one of these is prose, not an argument.
_PROSE = frozenset(
    "a an the in on to for with without when unless if or and here there again ever at from before after "
    "yourself directly manually command commands anywhere until while as".split()
)


class Command(NamedTuple):
    pattern: str
    example: str


def banned_command(subject: str) -> Command | None:
    if re.match(r"force[- ]push", subject, re.IGNORECASE):
        return Command(_FORCE_PUSH, "git push --force")
    if not (words := _words(subject)) or not all(map(_WORD.fullmatch, words)):
        return None
    program, *arguments = (word.replace(".", r"\.").replace("+", r"\+") for word in words)
    # Flags and operands may come in any order, with others between them.
    plain = next((at for at, word in enumerate(arguments) if word.startswith("-")), len(arguments))
    pattern = " ".join([program, *arguments[:plain]])
    pattern += "".join(rf"(?=.*\s{word}(\s|=|$))" for word in arguments[plain:])
    return Command(rf"^{pattern}(\s|$)", " ".join(words))


def _words(subject: str) -> list[str]:
    lead = _LEAD.match(subject)
    rest = subject[lead.end() :] if lead else subject
    if quoted := re.match(r"`([^`]+)`", rest):
        words = quoted[1].split()
        has_flag = any(word.startswith("-") for word in words[1:])
        is_command = words and (words[0] in _PROGRAMS or has_flag or (lead and lead["run"]))
        return words if is_command and not words[0].startswith("-") else []
    words = rest.split()
    words = words[: next((at for at, word in enumerate(words) if word.lower() in _PROSE), len(words))]
    return [words[0].lower(), *words[1:]] if 0 < len(words) <= 5 and words[0].lower() in _PROGRAMS else []
