"""Answer a tool call that an armed guard objects to."""

from __future__ import annotations

from recall.adapters._base.events import Verdict
from recall.core._lean.errors import RecallError
from recall.retrieval._push import wording
from recall.retrieval._push.call import HookCall
from recall.vault._guard.arming import tripped


def objection(call: HookCall) -> Verdict | None:
    """Return the question or the denial, or None if the call may go ahead."""
    try:
        found = tripped(call.scope, call.action.subjects(), call.faults) if call.action else []
    except (RecallError, OSError) as error:
        call.faults.append(f"No guard is in force: {error}")
        return None
    if not found:
        return None
    rules = [rule for rule, _ in found]
    outcome = "denied" if rules[0]["action"] == "deny" else "asked" if call.event.can_ask() else "unattended"
    call.entry["guards"] = [{"id": rules[0]["id"], "outcome": outcome}]
    denial = wording.denial(rules, outcome)
    if outcome != "asked":
        return Verdict(notice=wording.stopped(rules), decision="deny", reason=denial)
    with call.session as session:
        session.asked[call.action_key()] = rules[0]["id"]
    verdict = Verdict(decision="ask", reason=wording.question(rules, found[0][1]))
    verdict.refusal = denial
    return verdict
