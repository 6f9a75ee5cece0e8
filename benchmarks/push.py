"""Does the right page arrive, and nothing otherwise? Exits 1 on a missed target.

The default setting goes through the installed hook, one new session for each prompt. The other rows call
the same code in this process.
"""

import argparse
import contextlib
import json
import math
import random
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.bench import DATA, bench, prompt_payload, rows, write_vault
from benchmarks.push_set import lessons, prompt_sets, tool_results
from recall.core._fulltext import query_terms
from recall.core._lean.stem import stem
from recall.core._lean.words import words
from recall.launcher._launch.rehearsal import scratch_scope
from recall.retrieval._answers.explain import choice_for
from recall.retrieval._evaluation.measuring import push_figures
from recall.vault._index.catalog import open_catalog
from recall.vault._index.compiler import compile_in_memory

PAGES = rows(DATA / "pages.jsonl")
MOST_FALSE_ALARMS = {"real": 0.01, "ordinary": 0.01, "near": 0.03}


@contextlib.contextmanager
def scorer(pages):
    with scratch_scope() as scope:
        write_vault(scope.vault, pages)
        with open_catalog(scope.home, scope.vault) as catalog:
            compiled = compile_in_memory(catalog)

        def push(text, sensitivity="default", source="prompt"):
            scope.settings["push.sensitivity"] = sensitivity
            return [candidate.page["id"] for candidate in choice_for(compiled, scope, text, source).pushed]

        yield push


def through_the_hook(prompts):
    with bench() as user, ThreadPoolExecutor(2) as pool:
        line = user.hook_line(write_vault(user.root / "vault", PAGES))

        def push(text):
            output = json.loads(user.run("sh", "-c", line, stdin=prompt_payload(text)) or b"{}")
            return re.findall(
                r"^- \[(.+?)\]", output.get("hookSpecificOutput", {}).get("additionalContext", ""), re.M
            )

        return dict(zip(prompts, pool.map(push, prompts), strict=True))


def literal(text):
    """A symptom word for word, and a second symptom or a tag."""
    line = f" {' '.join(words(text))} "
    found = {name: [phrase in line for phrase in phrases] for name, phrases in PHRASES.items()}
    return [p["id"] for p in PAGES if any(found[p["id"]][: len(p["symptoms"])]) and sum(found[p["id"]]) > 1][
        :3
    ]


PHRASES = {
    page["id"]: [f" {' '.join(words(key))} " for key in page["symptoms"] + page["tags"]] for page in PAGES
}


class Bm25:
    """Stemmed, over all fields, with the one threshold at which it hits 60% of the prompts it is tuned on."""

    def __init__(self, tuning):
        texts = {
            p["id"]: " ".join([p["title"], p["conclusion"], p["body"], *p["symptoms"], *p["tags"]])
            for p in PAGES
        }
        self.counts = {name: Counter(map(stem, words(text))) for name, text in texts.items()}
        self.pages_with = Counter(term for counts in self.counts.values() for term in counts)
        self.mean = sum(counts.total() for counts in self.counts.values()) / len(PAGES)
        needed = sorted(
            self.scores(row["prompt"]).get(row["expect"][0], 0) for row in tuning if row["expect"]
        )
        self.threshold = needed[int(0.4 * len(needed))]

    def scores(self, text):
        terms, scores = set(map(stem, query_terms(text))), Counter()
        for name, counts in self.counts.items():
            for term in terms & counts.keys():
                rarity = math.log(
                    1 + (len(PAGES) - self.pages_with[term] + 0.5) / (self.pages_with[term] + 0.5)
                )
                scores[name] += (
                    rarity * 2.2 * counts[term] / (counts[term] + 0.3 + 0.9 * counts.total() / self.mean)
                )
        return dict(scores.most_common(3))

    def __call__(self, text):
        return [name for name, score in self.scores(text).items() if score >= self.threshold]


def outcomes(prompts, push):
    return [row | {"pushed": push(row["prompt"])} for row in prompts]


def show(label, results, *, is_target=False):
    figures = push_figures(results)
    alarms = figures["false_alarms_by_kind"]
    cells = [figures["hit"], figures["precision"], *map(alarms.get, MOST_FALSE_ALARMS)]
    is_met = figures["hit"] >= 0.6 and figures["precision"] >= 0.85
    is_met = is_met and all(alarms.get(kind, 0) <= most for kind, most in MOST_FALSE_ALARMS.items())
    verdict = "" if not is_target else "ok" if is_met else "MISSED"
    print(
        f"  {label:24}",
        *("        -" if cell is None else f"{cell:9.1%}" for cell in cells),
        verdict,
        flush=True,
    )
    return is_met


def small_vaults(size, prompts):
    """Each vault meets its own pages' prompts, and a sample of those that need none."""
    chance, results = random.Random(size), []
    pages, quiet = chance.sample(PAGES, len(PAGES)), [row for row in prompts if not row["expect"]]
    for start in range(0, len(pages), size):
        chosen = (pages + pages)[start : start + size]
        needy = [row for row in prompts if {page["id"] for page in chosen}.intersection(row["expect"])]
        with scorer(chosen) as push:
            results += outcomes(needy + chance.sample(quiet, min(len(quiet), 25 * size)), push)
    return results


def buried(row):
    """The prompt's pasted lines, in the middle of 400 lines of a dull log."""
    remark, _, paste = row["prompt"].partition("\n")
    log = [f"12:{n // 60:02}:{n % 60:02} INFO shard {n % 7} processed batch {n} ok" for n in range(400)]
    return row | {"prompt": "\n".join([remark, *log[:200], paste, *log[200:]])}


def failed_commands(push, folder, prompts):
    pastes = [
        row | {"prompt": row["prompt"].partition("\n")[2]} for row in prompts if row["kind"] == "pasted"
    ]
    results = list(dict.fromkeys(tool_results(folder))) if folder else []
    is_met = True
    for level in ("quiet", "default", "eager"):
        hit = push_figures(outcomes(pastes, lambda text, level=level: push(text, level, "output")))["hit"]
        alarms = [is_error for text, is_error in results if push(text, level, "output")]
        print(
            f"  {level:8} hit on pastes {hit:.1%}; alarms on {len(alarms)} of {len(results)} tool results,",
            end=" ",
        )
        print(f"{sum(alarms)} of the {sum(is_error for _, is_error in results)} marked as errors")
        is_met = is_met and (level != "default" or len(alarms) <= 0.01 * len(results))
    return is_met


def plain_notes(path, quiet):
    """Show how notes without symptoms fare among the other pages, with no brief. Return the hit rate."""
    notes, prompts = lessons(path)
    with scorer(PAGES + notes) as push:
        figures = push_figures(outcomes(prompts + quiet, push))
    alarms = ", ".join(f"{kind} {share:.1%}" for kind, share in figures["false_alarms_by_kind"].items())
    print(f"  {len(notes)} notes: hit {figures['hit']:.1%}; false alarms: {alarms}")
    return figures["hit"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real-prompts", help="JSON lines of prompts that people typed")
    parser.add_argument("--transcripts", help="a folder of Claude Code transcripts, for their tool results")
    parser.add_argument("--lessons", help="JSON lines of plain notes, each with a prompt that needs it")
    options = parser.parse_args()
    sets = prompt_sets(options.real_prompts)
    whole = sets["fitted half"] + sets["other half"]
    reported = {
        "whole set": whole,
        "other half": sets["other half"],
        "another writer": sets["another writer"],
    }
    hook = through_the_hook([row["prompt"] for row in whole + sets["another writer"]])
    bm25, met = Bm25(sets["fitted half"]), []
    with scorer(PAGES) as push:
        for name, prompts in reported.items():
            print(f"{name:26}", *(f"{head:>9}" for head in ("hit", "precision", *MOST_FALSE_ALARMS)))
            is_met = show("default, installed hook", outcomes(prompts, hook.get), is_target=True)
            met += [is_met] if name == "whole set" else []
            for level in ("quiet", "eager"):
                show(level, outcomes(prompts, lambda text, level=level: push(text, level)))
            show("literal", outcomes(prompts, literal))
            show("BM25", outcomes(prompts, bm25))
            for size in (3, 10, 40) if name != "other half" else ():
                show(f"vaults of {size} pages", small_vaults(size, prompts))
        pasted = [row for row in sets["other half"] + sets["another writer"] if row["kind"] == "pasted"]
        print("long pastes")
        show("as written", outcomes(pasted, push))
        show("buried in a log", outcomes(map(buried, pasted), push))
        spoken = [row for row in sets["bug reports"] if push(row["prompt"])]
        print(f"bug reports with another cause: alarms on {len(spoken)} of {len(sets['bug reports'])}")
        print("plain notes")
        quiet = [row for row in whole if row["kind"] in ("real", "ordinary")]
        plain_notes(DATA / "lessons-held-out.jsonl", quiet)
        met += [plain_notes(options.lessons, quiet) >= 8 / 13] if options.lessons else []
        print("failed commands")
        met.append(failed_commands(push, options.transcripts, sets["other half"] + sets["another writer"]))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
