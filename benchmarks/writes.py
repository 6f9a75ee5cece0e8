"""A write to a large vault against one to a small vault. Exits 1 on a missed target."""

import sys
from statistics import median

from benchmarks.bench import RECALL, bench, many_pages, report, write_vault


def main():
    with bench() as user:
        runners = {}
        for size in (100, 10_000):
            vault = write_vault(user.root / str(size), many_pages(size)[:size])
            (vault / "index.md").write_text("# Concepts\n", "utf-8")
            user.run(RECALL, "repair", "--vault", vault)  # fills the index, which each write then rewrites
            runners[size] = lambda n, vault=vault: user.run(
                RECALL,
                "decide",
                f"Docker builds use cache number {n}.",
                "--claim-key",
                "cache",
                "--vault",
                vault,
            )
        times = {size: median(values) for size, values in user.race(runners, 12).items()}
    print(f"recall decide: {times[100]:.0f} ms with 100 pages, {times[10_000]:.0f} ms with 10,000")
    sys.exit(not report("  10,000 pages / 100 pages", times[10_000] / times[100], 3))


if __name__ == "__main__":
    main()
