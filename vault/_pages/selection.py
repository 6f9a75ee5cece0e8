"""Which pages a listing or a search is about."""

from typing import NamedTuple

from recall.core._lean.errors import InvalidInput
from recall.core._times import seconds
from recall.vault._pages.page import RETIRED, Page


class Selection(NamedTuple):
    role: str | None = None
    claim_key: str | None = None
    validity: str | None = None
    current: bool = False
    historical: bool = False
    agent: str | None = None
    since: float | None = None
    until: float | None = None
    source: str = ""  # a part of the path, or of the author

    def checked(self) -> "Selection":
        if self.validity not in (None, "current", *RETIRED):
            raise InvalidInput(
                f"--validity takes current or one of {', '.join(RETIRED)}, not {self.validity!r}."
            )
        if self.current and self.historical:
            raise InvalidInput("--current and --historical exclude each other. Give neither to see both.")
        return self

    def admits(self, page: Page, changed: float) -> bool:
        """Say whether the page is among those selected.

        `changed` is the file's time, which stands in when the page does not say when it was written.
        """
        moment = seconds(page.written) or changed
        is_retired = page.status == "deprecated"
        return (
            self.role in (None, page.role, page.type)
            and self.claim_key in (None, page.claim_key)
            and (self.validity == page.validity if self.validity else page.validity != "forgotten")
            and not (self.current if is_retired else self.historical)
            and self.agent in (None, page.agent, page.author.removeprefix("process:"))
            and (self.since or moment) <= moment < (self.until or moment + 1)
            and (self.source in page.path or self.source in page.author)
        )
