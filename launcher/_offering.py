"""What the `offer.*` settings give an agent."""

from recall.adapters._offer import VOICE_SKILL, Offer
from recall.core._scope import Scope
from recall.extraction._profiles.skill import write_like_me
from recall.skills._commands import commands
from recall.skills._texts import text


def offer(scope: Scope) -> Offer:
    settings = scope.settings
    voice = write_like_me(scope) if settings["offer.write_like_me"] else ""
    can_fetch = voice and settings["offer.mcp"] and settings["offer.profile"]
    return Offer(
        mcp=settings["offer.mcp"],
        skills={"recall": text("recall", "SKILL.md")} if settings["offer.skill"] else {},
        commands=list(commands().values()) if settings["offer.commands"] else [],
        voice=voice,
        fetching_voice=text(VOICE_SKILL, "fetching.md") if can_fetch else "",
    )
