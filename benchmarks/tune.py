"""Does tuning from one missed prompt for each page catch that page's other prompts? Exits 1 if not.

Tuning sees those prompts and half of the ones that need no page. It is measured on all the others.
"""

import argparse
import sys
import zlib

from benchmarks.bench import write_vault
from benchmarks.push import MOST_FALSE_ALARMS, PAGES, outcomes, scorer, show
from benchmarks.push_set import prompt_sets
from recall.launcher._launch.rehearsal import scratch_scope
from recall.retrieval._evaluation.measuring import push_figures
from recall.retrieval._tuning import tuner
from recall.retrieval._tuning.gate import Replay
from recall.retrieval._tuning.typed import Typed
from recall.vault._index.catalog import open_catalog


def split(prompts):
    with scorer(PAGES) as push:
        missed = [row for row in outcomes(prompts, push) if row["expect"] and not row["pushed"]]
    first = {row["expect"][0]: row for row in reversed(missed)}
    quiet = [row for row in prompts if not row["expect"] and zlib.adler32(row["prompt"].encode()) % 2]
    seen = [*first.values(), *quiet]
    texts = {row["prompt"] for row in seen}
    rest = [row for row in prompts if row["prompt"] not in texts]
    return seen, [row for row in rest if not row["expect"] or row["expect"][0] in first]


def proposals(seen, *, is_told):
    with scratch_scope() as scope:
        write_vault(scope.vault, PAGES)
        with open_catalog(scope.home, scope.vault) as catalog:
            replay = Replay(catalog, scope, [Typed(row["prompt"], "") for row in seen], lambda *_: None)
            told = {number: row["expect"][0] for number, row in enumerate(seen) if row["expect"]}
            return list(
                tuner.proposals(replay, told if is_told else tuner.misses(replay), (), lambda *_: None)
            )


def measured(label, accepted, rest):
    added = {
        page["id"]: [s for p in accepted if p["page"] == page["id"] for s in p["symptoms"]] for page in PAGES
    }
    with scorer([page | {"symptoms": page["symptoms"] + added[page["id"]]} for page in PAGES]) as push:
        results = outcomes(rest, push)
    show(f"{label} ({len(accepted)})", results)
    return push_figures(results)


def is_right(proposal, seen):
    starts = [" ".join(row["prompt"].split()) for row in seen if proposal["page"] in row["expect"]]
    return any(start.startswith(text[:200]) for start in starts for text in proposal["gained"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real-prompts", help="JSON lines of prompts that people typed")
    parser.add_argument("--fitting", action="store_true", help="the prompts that tuning was developed on")
    options = parser.parse_args()
    sets = prompt_sets(options.real_prompts)
    names = ["fitted half", "more for fitting"] if options.fitting else ["other half", "another writer"]
    seen, rest = split([row for name in names for row in sets[name]])
    needy = [sum(bool(row["expect"]) for row in rows) for rows in (seen, rest)]
    print(
        f"{needy[0]} missed prompts; measured on {needy[1]} others and {len(rest) - needy[1]} that need none"
    )
    print(
        f"{'(proposals accepted)':26}", *(f"{head:>9}" for head in ("hit", "precision", *MOST_FALSE_ALARMS))
    )
    before, found = measured("before", [], rest), proposals(seen, is_told=False)
    measured("all", found, rest)
    after = measured("the right ones", [proposal for proposal in found if is_right(proposal, seen)], rest)
    measured("told the page", proposals(seen, is_told=True), rest)
    sys.exit(not (after["hit"] > before["hit"] and after["false_alarms"] <= before["false_alarms"]))


if __name__ == "__main__":
    main()
