from typing import Literal, NamedTuple


class Check(NamedTuple):
    name: str
    status: Literal["ok", "skip", "warn", "fail"]
    message: str
    fix: str = ""
