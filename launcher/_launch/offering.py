"""What the `offer.*` settings give an agent."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recall.adapters._base.offer import VOICE_SKILL, Offer
from recall.core._lean.scope import Scope
from recall.extraction._profiles.skill import write_like_me
from recall.skills._commands import commands
from recall.skills._texts import text

if TYPE_CHECKING:
    from recall.core._config.setting_values import SettingValues


def offer(scope: Scope) -> Offer:
    lasting = lasting_offer(scope.settings)
    voice = write_like_me(scope) if scope.settings["offer.write_like_me"] else ""
    return lasting._replace(voice=voice, fetching_voice=voice and lasting.fetching_voice)


def lasting_offer(settings: SettingValues) -> Offer:
    """Return the offer for an install, with nothing of a vault in it."""
    can_fetch = settings["offer.write_like_me"] and settings["offer.mcp"] and settings["offer.profile"]
    return Offer(
        mcp=settings["offer.mcp"],
        skills={"recall": text("recall", "SKILL.md")} if settings["offer.skill"] else {},
        commands=list(commands().values()) if settings["offer.commands"] else [],
        voice="",
        fetching_voice=text(VOICE_SKILL, "fetching.md") if can_fetch else "",
    )
