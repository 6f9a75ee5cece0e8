"""What the model does, one step per request, in no agent's dialect. A driver turns a step into a `Call`."""

from dataclasses import dataclass


@dataclass
class Say:
    text: str


@dataclass
class Fail:
    """The API answers with an error, to this request and to each retry."""

    status: int
    message: str


@dataclass
class Shell:
    command: str


@dataclass
class Edit:
    """Replace one whole line of a file, given by its path in the project."""

    path: str
    old: str
    new: str


@dataclass
class Skill:
    name: str


@dataclass
class Mcp:
    server: str
    tool: str
    arguments: dict


@dataclass
class Filling:
    """Take a step, and report a context so full that the agent compacts before its next request."""

    step: object
    tokens: int


@dataclass
class Call:
    """One agent's own tool. The arguments are text for a free-form tool."""

    name: str
    arguments: dict | str
    namespace: str = ""  # for a function that Codex offers beside its free-form tool
