"""Fit the scorer's weights by logistic regression on the fitting parts, and print them."""

import argparse
import math

from benchmarks.bench import DATA, rows, write_vault
from benchmarks.push_set import prompt_sets
from recall.launcher._rehearsal import scratch_scope
from recall.vault import _scorer
from recall.vault._catalog import open_catalog
from recall.vault._compile import compile_in_memory

# A false alarm costs more than a miss, and most of all on what people really typed.
COSTS = {"real": 4, "near": 2, "ordinary": 2}


def examples(prompts):
    with scratch_scope() as scope:
        write_vault(scope.vault, rows(DATA / "pages.jsonl"))
        with open_catalog(scope.home, scope.vault) as catalog:
            compiled = compile_in_memory(catalog)
        for row in prompts:
            for match in _scorer.rank(compiled, scope, row["prompt"]):
                is_needed = compiled.page(match.number)["id"] in row["expect"]
                yield [match.signals[name] for name in _scorer.WEIGHTS], is_needed, COSTS.get(row["kind"], 1)


def solve(matrix):
    """Gauss-Jordan elimination of an augmented, positive definite matrix."""
    for at in range(len(matrix)):
        pivot = [value / matrix[at][at] for value in matrix[at]]
        matrix = [[value - row[at] * step for value, step in zip(row, pivot, strict=True)] for row in matrix]
        matrix[at] = pivot
    return [row[-1] for row in matrix]


def fit(data):
    """Newton's method, with a light pull of each weight but the base towards zero."""
    size = len(_scorer.WEIGHTS)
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
    weights = fit(list(examples(sets["fitted half"] + sets["more for fitting"])))
    for name, weight in zip(_scorer.WEIGHTS, weights, strict=True):
        print(f'    "{name}": {weight:.1f},')


if __name__ == "__main__":
    main()
