"""Find transcripts: in the agents' own places, or at paths that the user gave."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recall.adapters import _registry
from recall.adapters._base.reading import Places, Source, digest
from recall.core._lean.errors import InvalidInput, NotFound, RecallError

_HEAD = 64 << 10


class FoundSource(NamedTuple):
    agent: str
    source: Source

    @property
    def name(self) -> str:
        """The source's key in the index.

        It is a hash, so that not even the path of a forgotten or excluded transcript is stored.
        """
        return digest(self.agent, self.source.path, self.source.part)


def everywhere(places: Places, agents: Iterable[str], problems: list[str]) -> list[FoundSource]:
    """Return the transcripts in these agents' usual places.

    Failures go into `problems`.
    """
    paths = [(agent, path) for agent in agents for path in _registry.reader(agent).find(places)]
    return list(_sources(paths, problems))


def at_paths(paths: list[str], agent: str | None, problems: list[str]) -> list[FoundSource]:
    """Return the transcripts in the given files and folders.

    In a folder, files that are no transcript are passed over. A file that was named must be one.
    """
    chosen = []
    for path in map(os.path.abspath, paths):
        if os.path.isdir(path):
            inside = [
                os.path.join(folder, name) for folder, _, names in os.walk(path) for name in sorted(names)
            ]
            chosen += [
                (owner, file) for file in filter(os.path.isfile, inside) if (owner := _agent_of(file, agent))
            ]
        elif not os.path.isfile(path):
            raise NotFound(f"There is no file or folder {path}. Check the path.")
        elif owner := agent or _agent_of(path, None):
            chosen.append((owner, path))
        else:
            raise InvalidInput(f"Cannot tell which agent wrote {path}. Name it with --agent.")
    return list(_sources(chosen, problems))


def _agent_of(path: str, agent: str | None) -> str | None:
    try:
        with open(path, "rb") as file:
            head = file.read(_HEAD)
    except OSError:
        return None
    return next(
        (
            name
            for name in ([agent] if agent else _registry.ALL)
            if _registry.reader(name).recognises(path, head)
        ),
        None,
    )


def _sources(paths: list[tuple[str, str]], problems: list[str]) -> Iterator[FoundSource]:
    for agent, path in dict.fromkeys(paths):
        try:
            yield from (FoundSource(agent, source) for source in _registry.reader(agent).sources(path))
        except FileNotFoundError:
            continue  # the agent has just cleaned it up
        except (OSError, sqlite3.Error, RecallError) as error:
            problems.append(f"{path}: {error}")
