"""The predicates under which a page holds. What recall cannot evaluate is a question for a person.

The hook calls this under `python -I -S`, so only the standard library is imported here.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from recall.core._jsonc import parse_jsonc
from recall.core._lean.errors import InvalidInput
from recall.core._lean.redaction import redact
from recall.core._lean.text import decode, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HOLDS, BROKEN, UNKNOWN = "holds", "broken", "unknown"
Outcome = tuple[str, str]
Version = tuple[int, ...]

_MOST_CONDITION = 1000
_MOST_BYTES = 8 << 20
_MOST_PARENTS = 5
_MISSING = object()

_UNTIL = r"(?:valid[ _-])?(until|through|before|expires(?: on)?):? (\d{4}-\d\d-\d\d.*)"
_EXISTS = r"(?:file:? (.+?)|(\S*[./]\S*)) (?:still )?exists"
_UNCHANGED = (
    r"(?:(?:file|source):? (.+?)|(\S*[./]\S*)) (?:is |stays |remains )?unchanged(?: sha256:([0-9a-f]{8,64}))?"
)
_CLAIM = (
    r"claim:? (\S+?)(?: is | stays | remains | ?==? ?| )(not )?"
    r"(current|active|retired|superseded|rejected|stale|historical|forgotten)"
)
_PACKAGE = r"(?:package|dependency):? ([^\s<>=!~^]+) ?(?:version )?(?:is |stays )?([<>=!~^v\d].*)"
_CONFIG = r"""config:? ("[^"]+"|'[^']+'|[^\s:#]+)[ :#]([^\s=!]+)(?: ?(==?|!=) ?| (is not|is) )(.+)"""
_BOUND = r"(<=|>=|==|!=|~=|[<>=^~]|) ?v?(\d+(?:\.\d+)*)(?:\.[x*])*"
_KEYWORD = r"(?:(?:valid[ _-])?(?:until|through|before|expires)|file|claim|package|dependency|config):? .*"
_NO_HASH = "no hash was recorded; `recall decide --holds-while` records one"


class _Undecided(Exception):
    """Its message completes "cannot be checked: ..." and holds nothing from a file."""


def evaluate(condition: str, root: str, claim_status: Callable[[str], str]) -> Outcome:
    """Holds, broken or unknown, and why. Never raises."""
    text = " ".join(condition.split())
    try:
        state, reason = _evaluate(text, root, claim_status)
    except _Undecided as error:
        state, reason = UNKNOWN, f"`{text}` cannot be checked: {error}"
    except Exception:  # a parser's message may quote the file, so it is not passed on
        state, reason = UNKNOWN, f"`{text}` cannot be checked: its date or file cannot be read"
    return state, one_line(redact(reason), 300)


def broken(conditions: list[str], root: str, claim_status: Callable[[str], str]) -> list[str]:
    outcomes = (evaluate(condition, root, claim_status) for condition in conditions)
    return [reason for state, reason in outcomes if state == BROKEN]


def flaw(condition: str) -> str:
    """Why what is meant as a predicate cannot be evaluated in any project. Empty for a plain question."""
    text = " ".join(condition.split())
    try:
        if found := _form(_UNTIL, text):
            _end(found)
        elif found := _form(_UNCHANGED, text):
            return "" if found[3] else _NO_HASH
        elif found := _form(_PACKAGE, text):
            _alternatives(found[2])
        elif _form(_KEYWORD, text) and not any(_form(form, text) for form in (_EXISTS, _CLAIM, _CONFIG)):
            return "write it like `until 2030-06-30`, `file PATH exists` or `config FILE a.b = VALUE`"
    except _Undecided as error:
        return str(error)
    return ""


def pinned(condition: str, root: str) -> str:
    """An unchanged-file predicate with the file's present hash. Any other as it is."""
    found = _form(_UNCHANGED, " ".join(condition.split()))
    if not found or found[3]:
        return condition
    name = _bare(found[1] or found[2])
    try:
        digest = _digest(root, name)
    except (_Undecided, OSError, ValueError) as error:
        raise InvalidInput(f"{name} cannot be watched: {error}. Name a file of this project.") from None
    if digest is None:
        raise InvalidInput(f"There is no file {name} in {root}. Give its path from the project's root.")
    # The page is read in other checkouts too.
    name = os.path.relpath(_inside(root, name), os.path.realpath(root)) if os.path.isabs(name) else name
    return f"file {name} unchanged sha256:{digest[:16]}"


def _form(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE) if len(text) <= _MOST_CONDITION else None


def _bare(text: str) -> str:
    return text.strip("`'\"")


def _outcome(holds: bool, reason: str, otherwise: str = "") -> Outcome:
    return (HOLDS, reason) if holds else (BROKEN, otherwise or reason)


def _evaluate(text: str, root: str, claim_status: Callable[[str], str]) -> Outcome:
    if found := _form(_UNTIL, text):
        holds = time.time() < _end(found)
        return _outcome(holds, f"it is valid until {found[2]}", f"it was valid until {found[2]}")
    if found := _form(_EXISTS, text):
        name = _bare(found[1] or found[2])
        return _outcome(os.path.exists(_inside(root, name)), f"{name} exists", f"{name} is gone")
    if found := _form(_UNCHANGED, text):
        return _unchanged(root, _bare(found[1] or found[2]), found[3])
    if found := _form(_CLAIM, text):
        return _claim(_bare(found[1]).lower(), found[3].lower(), bool(found[2]), claim_status)
    if found := _form(_PACKAGE, text):
        return _package(root, _bare(found[1]), found[2])
    if found := _form(_CONFIG, text):
        is_negated = (found[3] or found[4]).lower() in ("!=", "is not")
        return _config(root, _bare(found[1]), _bare(found[2]), found[5], is_negated)
    return UNKNOWN, f"does this still hold: {text}"


def _end(until: re.Match[str]) -> float:
    whole_day = len(until[2]) == 10 and until[1].lower() != "before"
    try:
        moment = datetime.fromisoformat(until[2].upper())
        return float("inf") if moment.year > 9000 else (moment + timedelta(days=whole_day)).timestamp()
    except (ValueError, OverflowError):
        raise _Undecided("write a date of the calendar, like 2030-06-30") from None


def _inside(root: str, name: str) -> str:
    if not os.path.isdir(root):
        raise _Undecided("the project's folder is not here")
    base = os.path.realpath(root)
    path = os.path.realpath(os.path.join(base, name))
    if os.path.commonpath([base, path]) != base:
        raise _Undecided("it lies outside the project")
    return path


def _read(root: str, name: str) -> bytes | None:
    path = _inside(root, name)
    if not os.path.exists(path):
        return None
    # A pipe would block the prompt, and so would a huge file.
    if not os.path.isfile(path) or os.path.getsize(path) > _MOST_BYTES:
        raise _Undecided(f"it is not a plain file of at most {_MOST_BYTES >> 20} MB")
    with open(path, "rb") as file:
        return file.read()


def _digest(root: str, name: str) -> str | None:
    import hashlib

    data = _read(root, name)
    # Git may check the same file out with other line endings.
    return None if data is None else hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _unchanged(root: str, name: str, recorded: str | None) -> Outcome:
    digest = _digest(root, name)
    if digest is None:
        return BROKEN, f"{name} is gone"
    if not recorded:
        raise _Undecided(_NO_HASH)
    return _outcome(digest.startswith(recorded.lower()), f"{name} is unchanged", f"{name} has changed")


def _claim(key: str, wanted: str, is_negated: bool, claim_status: Callable[[str], str]) -> Outcome:
    status = claim_status(key)
    if not status:
        raise _Undecided("no decision has that claim key")
    matches = status != "current" if wanted == "retired" else status == wanted.replace("active", "current")
    return _outcome(matches != is_negated, f"the claim {key} is {status}")


def _config(root: str, name: str, key: str, wanted: str, is_negated: bool) -> Outcome:
    if _read(root, name) is None:
        return BROKEN, f"{name} is gone"
    value = _setting(root, name, key)
    if value is _MISSING:
        return _outcome(is_negated, f"{name} does not set {key}")
    # The file's own value is never shown: a bare password is more than redaction can recognise.
    matches = _equals(value, wanted)
    return _outcome(matches != is_negated, f"in {name}, {key} is {'' if matches else 'not '}{wanted}")


def _setting(root: str, name: str, key: str) -> Any:
    """Follows `extends`, as tsconfig and linters do."""
    for _ in range(_MOST_PARENTS):
        document = _document(root, name)
        value = _at(document, key)
        parent = document.get("extends") if isinstance(document, dict) else None
        if value is not _MISSING or not parent:
            return value
        if not isinstance(parent, str) or not parent.startswith("."):
            break
        name = os.path.join(os.path.dirname(name), parent)
        name += "" if os.path.isfile(_inside(root, name)) else ".json"
        if _read(root, name) is None:
            break
    raise _Undecided("the value may come from a config that it extends")


def _at(value: Any, key: str) -> Any:
    """A name may itself hold dots, as `editor.tabSize` does."""
    if not key:
        return value
    if isinstance(value, list):
        value = dict(enumerate(value))
    for name, inner in value.items() if isinstance(value, dict) else ():
        name = "on" if name is True else str(name)  # YAML reads a workflow's `on:` as true
        if f"{key}.".startswith(f"{name}.") and (found := _at(inner, key[len(name) + 1 :])) is not _MISSING:
            return found
    return _MISSING


def _equals(value: Any, wanted: str) -> bool:
    if isinstance(value, bool):
        return _bare(wanted).lower() in (("true", "on", "yes") if value else ("false", "off", "no"))
    try:
        parsed = json.loads(wanted)
        if not isinstance(parsed, bool) and parsed == value:
            return True
    except ValueError:
        pass
    return not isinstance(value, list | dict) and str(value) == _bare(wanted)


def _document(root: str, name: str) -> Any:
    data = _read(root, name)
    if data is None:
        return {}
    text = decode(data)
    if name.lower().endswith((".toml", ".lock")):
        import tomllib

        return tomllib.loads(text)
    if name.lower().endswith((".yaml", ".yml")):
        return _yaml(text)
    try:
        return parse_jsonc(text)
    except ValueError:
        # `.prettierrc` and its kind may be either.
        if os.path.splitext(name)[1] or not isinstance(document := _yaml(text), dict):
            raise _Undecided("it is not valid JSON, nor named as TOML or YAML") from None
        return document


def _yaml(text: str) -> Any:
    if sys.flags.no_site:
        import site

        # Under -S, sys.prefix need not be the virtual environment, but the executable is still in it.
        prefixes = [os.path.dirname(os.path.dirname(sys.executable)), sys.prefix]
        folders = [*site.getsitepackages(prefixes), site.getusersitepackages()]
        sys.path += [folder for folder in folders if folder not in sys.path]
    import yaml

    return yaml.safe_load(text)


def _alternatives(wanted: str) -> list[str]:
    alternatives = [part.replace(" and ", " ") for part in wanted.split("||")]
    if any(re.sub(_BOUND, "", part).strip(" ,") or not part.strip() for part in alternatives):
        raise _Undecided("write the range like <4, >=2.1,<3 or ^18")
    return alternatives


def _package(root: str, name: str, wanted: str) -> Outcome:
    alternatives = _alternatives(wanted)
    for source in (_node_versions, _python_versions, _rust_versions, _go_versions):
        for written in source(root, name):
            # A declared range stands for its lowest version.
            if found := re.match(r"\s*(?:[=^~]|[=>~]=)?\s*v?(\d+(?:\.\d+)*)", written):
                version = _numbers(found[1])
                holds = any(
                    all(_within(version, sign, _numbers(bound)) for sign, bound in re.findall(_BOUND, part))
                    for part in alternatives
                )
                return _outcome(holds, f"{name} is {found[1]}", f"{name} is {found[1]}, not {wanted}")
    raise _Undecided("no version of it is installed or declared in the project")


def _numbers(version: str) -> Version:
    return tuple(map(int, version.split(".")))


def _within(version: Version, sign: str, bound: Version) -> bool:
    """Compared as far as the bound is written, so 4.2 is `=4` and `<=4`."""
    cut = (*version, *[0] * len(bound))[: len(bound)]
    if sign in ("^", "~", "~="):
        first = next((at for at, number in enumerate(bound) if number), len(bound) - 1)
        fixed = {"^": first + 1, "~": 2, "~=": max(len(bound) - 1, 1)}[sign]
        return cut >= bound and cut[:fixed] == bound[:fixed]
    order = {"<": cut < bound, "<=": cut <= bound, ">": cut > bound, ">=": cut >= bound, "!=": cut != bound}
    return order.get(sign, cut == bound)


def _manifest(root: str, name: str) -> dict[str, Any]:
    """One unreadable source leaves the others to answer."""
    try:
        document = _document(root, name)
    except (_Undecided, OSError, ValueError):
        return {}
    return document if isinstance(document, dict) else {}


def _lines(root: str, name: str) -> list[str]:
    try:
        return decode(_read(root, name) or b"").splitlines()
    except (_Undecided, OSError):
        return []


def _table(document: dict[str, Any], key: str) -> dict[str, Any]:
    found = _at(document, key)
    return found if isinstance(found, dict) else {}


def _declared(entry: Any) -> str:
    return str(entry.get("version", "") if isinstance(entry, dict) else entry or "")


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _locked(root: str, lock: str, name: str) -> list[str]:
    """Nothing if several versions are locked: the manifest then says which is the project's own."""
    text = "\n".join(_lines(root, lock))
    entries = re.findall(r'^name = "(.+)"\nversion = "(.+)"', text, re.MULTILINE)
    versions = [version for package, version in entries if _normal(package) == _normal(name)]
    return versions if len(versions) == 1 else []


def _node_versions(root: str, name: str) -> Iterator[str]:
    yield _declared(_manifest(root, f"node_modules/{name}/package.json"))
    manifest = _manifest(root, "package.json")
    for kind in ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "engines"):
        yield _declared(_table(manifest, kind).get(name))


def _python_versions(root: str, name: str) -> Iterator[str]:
    import glob

    for path in sorted(
        glob.glob("*venv/lib/*/site-packages/*.dist-info", root_dir=root, include_hidden=True)
    ):
        package, _, version = os.path.basename(path).removesuffix(".dist-info").rpartition("-")
        if _normal(package) == _normal(name):
            yield version
    yield from _locked(root, "uv.lock", name) + _locked(root, "poetry.lock", name)
    manifest = _manifest(root, "pyproject.toml")
    groups = [
        _table(manifest, "project").get("dependencies", []),
        *_table(manifest, "project.optional-dependencies").values(),
        *_table(manifest, "dependency-groups").values(),
        *(_lines(root, file) for file in sorted(glob.glob("requirements*.txt", root_dir=root))),
    ]
    for line in (str(line) for group in groups for line in group):
        found = re.match(r"\s*([\w.-]+)\s*(?:\[[^\]]*\])?\s*\(?([^;#]*)", line)
        if found and _normal(found[1]) == _normal(name):
            yield from found[2].split(",")
    for package, entry in _table(manifest, "tool.poetry.dependencies").items():
        if _normal(package) == _normal(name):
            yield _declared(entry)


def _rust_versions(root: str, name: str) -> Iterator[str]:
    yield from _locked(root, "Cargo.lock", name)
    manifest = _manifest(root, "Cargo.toml")
    for kind in ("dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies"):
        yield _declared(_table(manifest, kind).get(name))


def _go_versions(root: str, name: str) -> Iterator[str]:
    for line in _lines(root, "go.mod"):
        words = line.strip().removeprefix("require ").split()
        if len(words) > 1 and name in (words[0], re.sub(r"/v\d+$", "", words[0])) and "=>" not in words:
            yield words[1]
