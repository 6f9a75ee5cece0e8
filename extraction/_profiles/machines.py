"""The machines that the user works on, and those that they reach from there."""

import re
from collections import defaultdict
from collections.abc import Iterator

from recall.extraction._profiles import vocabulary
from recall.extraction._profiles.claims import Claim, Observation, claim, sessions_in, widespread_first
from recall.extraction._profiles.corpus import Corpus

NEEDS = "a host that an agent reached or that you named"
_HOST = re.compile(r"(?:[\w.-]+@)?([a-z0-9](?:[\w.-]{0,80}[a-z0-9])?)", re.IGNORECASE)
_TAKES_A_VALUE = re.compile(r"-[A-Za-z]*[BbcDEeFIiJLlmOoPpQRSWw]")
_NOT_THEIRS = re.compile(
    r"localhost|example\.com|127\..*|0\.0\.0\.0|(?:.*\.)?(?:github\.com|gitlab\.com|bitbucket\.org)"
)
_IS_A_MACHINE = re.compile(
    r"(?:(?:our|my|the|an?) )(?:[\w-]+ ){0,3}"
    r"(?:server|box|machine|host|vm|vps|cluster|laptop|desktop|workstation|nas|bastion)"
    r"(?=$|,| (?:at|in|on|for|with|that)\b)",
    re.IGNORECASE,
)
_ASKED = re.compile(r"\bssh (?:into|onto|to(?= \S*(?:@|\.\w|\d))) ([\w@.-]*\w)", re.IGNORECASE)
_ADDRESSED = re.compile(
    r"\b((?:the|our|my) (?:[\w-]+ ){1,3}(?:server|box|machine|host|vm|vps|nas)) (?:is at |is |at |\()"
    r"`?(\w[\w-]*(?:\.[\w-]+)+|[a-z][a-z-]*\d+)",
    re.IGNORECASE,
)
_SYSTEMS = {"macOS": r"/Users/", "Linux": r"/home/|/root\b", "Windows": r"[A-Za-z]:[\\/]"}


def claims(corpus: Corpus) -> list[Claim]:
    mentions, ways = defaultdict(list), defaultdict(set)
    roles: dict[str, str] = {}
    for host, role, seen in _named(corpus):
        mentions[host].append(seen)
        roles[host] = roles.get(host) or role
    for program in ("ssh", "mosh", "sftp", "scp", "rsync", "kubectl", "docker", "psql", "mysql", "redis-cli"):
        for seen in corpus.calls.get(program, []):
            for target in _targets(program, seen.text.split()[1:]):
                if host := _host(target):
                    mentions[host].append(seen)
                    ways[host].add(program)
    found = []
    for host, all_seen in mentions.items():
        role, programs = roles.get(host, ""), sorted(ways[host])
        text = f"{host}: {role}" if role else host
        if programs:
            text += f", reached with {', '.join(programs)}"
        found.append(
            claim(f"machine {host}", text, all_seen, host=host, role=role or None, programs=programs)
        )
    return widespread_first(found) + _systems(corpus)


def _host(target: str) -> str:
    match = _HOST.fullmatch(target)
    host = match[1].lower() if match else ""
    return "" if host.isdigit() or _NOT_THEIRS.fullmatch(host) else host


def _targets(program: str, words: list[str]) -> list[str]:
    pairs = list(zip(["", *words], words, strict=False))
    if program in ("ssh", "mosh", "sftp"):
        operands = (w for before, w in pairs if w[0] != "-" and not _TAKES_A_VALUE.fullmatch(before))
        return [next(operands, "").removeprefix("ssh://").partition(":")[0]]
    if program in ("scp", "rsync"):
        return [word.partition(":")[0] for word in words if ":" in word and "://" not in word]
    flags = ("--context",) if program in ("kubectl", "docker") else ("-h", "--host")
    joined = [value for flag, _, value in (word.partition("=") for word in words) if flag in flags]
    return joined + [word for before, word in pairs if before in flags]


def _named(corpus: Corpus) -> Iterator[tuple[str, str, Observation]]:
    """Yield the hosts in the user's own words, each with what they said it is."""
    for term, meaning, definitions in vocabulary.definitions(corpus).values():
        if (role := _IS_A_MACHINE.match(meaning)) and (host := _host(term)):
            yield from ((host, role[0], seen) for seen in definitions)
    for seen in corpus.sentences:
        if (match := _ADDRESSED.search(seen.text)) and _is_address(host := _host(match[2])):
            yield host, match[1], seen
        elif match := _ASKED.search(seen.text):
            host = _host(match[1])
            if host and (not host.isalpha() or vocabulary.is_uncommon(host)):
                yield host, "", seen


def _is_address(host: str) -> bool:
    """Return whether a host is an address, and not a version or the file that a server starts from."""
    if host.replace(".", "").isdigit():
        return host.count(".") == 3
    return bool(host) and not host.endswith((".py", ".js", ".ts", ".go", ".rb", ".rs"))


def _systems(corpus: Corpus) -> list[Claim]:
    folders = {
        part.session: Observation(part.session, part.row["ended"], part.row["folder"])
        for part in corpus.parts
    }
    found = []
    for system, mark in _SYSTEMS.items():
        seen = sorted((one for one in folders.values() if re.match(mark, one.text)), key=lambda s: -s.time)
        if sessions_in(seen) > 1:
            found.append(claim(f"system {system}", f"Works on {system}, going by the paths", seen))
    return widespread_first(found)
