"""Fit the scorer's weights by logistic regression on the fitting parts, and print them."""

import argparse
import math

from benchmarks.bench import DATA, rows, write_vault
from benchmarks.push_set import as_plain, lessons, prompt_sets
from recall.launcher._launch.rehearsal import scratch_scope
from recall.vault._index.catalog import open_catalog
from recall.vault._index.compiler import compile_in_memory
from recall.vault._match import scorer

# A false alarm costs more than a miss, and most of all on what people really typed.
COSTS = {"real": 4, "near": 2, "ordinary": 2}
# A note has no symptoms by which to tell a request or another cause from its own case.
PLAIN_COSTS = {"real": 4, "ordinary": 2, "near": 0.3, "near lesson": 0.3, "report": 0.3}


def examples(pages, prompts, *, is_plain=False, without=()):
    with scratch_scope() as scope:
        write_vault(scope.vault, pages)
        with open_catalog(scope.home, scope.vault) as catalog:
            compiled = compile_in_memory(catalog)
        for row in prompts:
            cost = (PLAIN_COSTS if is_plain else COSTS).get(row["kind"], 1)
            for match in scorer.rank(compiled, scope, row["prompt"]):
                if (match.case == scorer.PLAIN) == is_plain:
                    is_needed = compiled.page(match.number)["id"] in row["expect"]
                    yield (
                        [match.signals[name] * (name not in without) for name in scorer.WEIGHTS],
                        is_needed,
                        cost,
                    )


def solve(matrix):
    """Gauss-Jordan elimination of an augmented, positive definite matrix."""
    for at in range(len(matrix)):
        pivot = [value / matrix[at][at] for value in matrix[at]]
        matrix = [[value - row[at] * step for value, step in zip(row, pivot, strict=True)] for row in matrix]
        matrix[at] = pivot
    return [row[-1] for row in matrix]


def fit(data):
    """Newton's method, with a light pull of each weight but the base towards zero."""
    size = len(scorer.WEIGHTS)
    weights = [0.0] * size
    for _ in range(10):
        system = [[float(i == j > 0) for j in range(size)] + [weights[i] * (i > 0)] for i in range(size)]
        for signals, is_needed, cost in data:
            chance = 1 / (1 + math.exp(-sum(w * x for w, x in zip(weights, signals, strict=True))))
            column = [x * chance * (1 - chance) for x in signals] + [chance - is_needed]
            for at, x in enumerate(signals):
                if x:
                    system[at] = [total + cost * x * y for total, y in zip(system[at], column, strict=True)]
        weights = [weight - step for weight, step in zip(weights, solve(system), strict=True)]
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real-prompts", help="JSON lines of prompts that people typed")
    sets = prompt_sets(parser.parse_args().real_prompts)
    pages, prompts = rows(DATA / "pages.jsonl"), sets["fitted half"] + sets["more for fitting"]
    notes, for_notes = lessons(DATA / "lessons-fit.jsonl")
    for_notes += [row for row in sets["fitted half"] if row["kind"] in ("real", "ordinary")]
    plain = [
        *examples(pages + notes, for_notes, is_plain=True),
        *examples(map(as_plain, pages), prompts, is_plain=True),
    ]
    # A command's output is long whatever its cause, so what tells bug reports apart would mislead there.
    no_reports = [row for row in prompts if row["kind"] != "report"]
    on_output = examples(pages, no_reports, without=("key words", "shared words", "pairs", "explained"))
    cases = fit(list(examples(pages, prompts))), fit(plain), fit(list(on_output))
    for name, *weights in zip(scorer.WEIGHTS, *cases, strict=True):
        print(f'    "{name}": {tuple(round(weight, 1) + 0.0 for weight in weights)},')


if __name__ == "__main__":
    main()
