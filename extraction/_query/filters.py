"""Which part of the history a question is about."""

from typing import NamedTuple


class Filter(NamedTuple):
    project: str | None = None
    root: str = ""  # a project was known by its folder until it had a remote
    agent: str | None = None
    since: float | None = None
    until: float | None = None

    @property
    def parts(self) -> str:
        """Return a condition on `parts`. It and `items` take their parameters from `values`."""
        return "(:project IS NULL OR project IN (:project, :root)) AND (:agent IS NULL OR agent = :agent)"

    @property
    def items(self) -> str:
        return "NOT is_copy AND (:since IS NULL OR time >= :since) AND (:until IS NULL OR time < :until)"

    @property
    def values(self) -> dict[str, object]:
        return self._asdict() | {"root": self.root or self.project}

    def is_about(self, project: str) -> bool:
        return self.project is not None and project in (self.project, self.root)
