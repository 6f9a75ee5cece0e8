"""Find transcripts: in the agents' own places, where hooks have seen them, or at paths that the user gave."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recall.adapters import _registry
from recall.adapters._base.reading import Places, Source, digest, files
from recall.core._lean import fileio, reported_places
from recall.core._lean.errors import InvalidInput, NotFound, RecallError
from recall.core._lean.paths import Home, is_within
from recall.core._lean.reported_places import Report
from recall.extraction._store import retention

_HEAD = 64 << 10
_SECONDS_EMPTY = 30 * 86_400  # a reported place of this age is dropped once it holds no transcript


class FoundSource(NamedTuple):
    agent: str
    source: Source

    @property
    def name(self) -> str:
        """The source's key in the index.

        It is a hash, so that not even the path of a forgotten or excluded transcript is stored.
        """
        return digest(self.agent, self.source.path, self.source.part)


def everywhere(home: Home, places: Places, agents: Iterable[str], problems: list[str]) -> list[FoundSource]:
    """Return the transcripts in these agents' usual places, and in those that their hooks reported.

    Failures go into `problems`.
    """
    paths = [
        (agent, path) for agent in agents for _, found in by_place(home, places, agent) for path in found
    ]
    return list(_sources(paths, problems))


def by_place(home: Home, places: Places, agent: str) -> Iterator[tuple[Places, list[str]]]:
    """Yield an agent's transcript files in `places`, then each reported place that adds some."""
    find = _registry.reader(agent).find
    usual = list(find(places))
    yield places, usual
    own = {
        name: at for name, at in places.environment.items() if at and reported_places.is_noted(agent, name)
    }
    others = [one for one in reported_places.reports(home, agent) if one.folder or one.variables != own]
    if not others:
        return
    seen, excluded = set(map(os.path.realpath, usual)), retention.load(home).excluded
    for report in others:
        there = places._replace(environment=report.variables)
        found = [] if _is_excluded(report, excluded) else [*find(there), *_directly_in(report.folder, agent)]
        if not found and (fileio.signature(report.path) or (0,))[0] / 1e9 < time.time() - _SECONDS_EMPTY:
            reported_places.drop(report.path)
        # Profiles often share their transcripts through a link.
        new = {real: path for path in found if (real := os.path.realpath(path)) not in seen}
        seen.update(new)
        if new:
            yield there, list(new.values())


def drop_excluded(home: Home) -> None:
    """Remove the records of reported places that lie in an excluded folder."""
    excluded = retention.load(home).excluded
    for agent in _registry.NAMES:
        for report in reported_places.reports(home, agent):
            if _is_excluded(report, excluded):
                reported_places.drop(report.path)


def _is_excluded(report: Report, excluded: tuple[str, ...]) -> bool:
    named = map(os.path.realpath, filter(os.path.isabs, [report.folder, *report.variables.values()]))
    return any(is_within(place, folder) for place in named for folder in excluded)


def _directly_in(folder: str, agent: str) -> list[str]:
    """Return the agent's transcripts in a folder, which may be any of the user's, so not those below it."""
    return [path for path in files(folder, "*.jsonl", "*.json") if _agent_of(path, agent)] if folder else []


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
        reader = _registry.reader(agent)
        revision = f" revision {reader.revision}" if reader.revision else ""
        try:
            for source in reader.sources(path):
                yield FoundSource(agent, source._replace(stamp=source.stamp + revision))
        except FileNotFoundError:
            continue  # the agent has just cleaned it up
        except (OSError, sqlite3.Error, RecallError) as error:
            problems.append(f"{path}: {error}")
