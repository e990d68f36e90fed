"""The default method beside k-means and UMAP + HDBSCAN, on the same features.

    python -m benchmarks.discovery DATA
    python -m benchmarks.discovery DATA --tables held-out
    python -m benchmarks.discovery DATA --backbone google/siglip-base-patch16-224 --only office

DATA is as for `benchmarks.tasks`.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.discovery import checks, rivals
from benchmarks.discovery.features import Task, embed_task
from benchmarks.discovery.splits import HELD_OUT
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import TASKS
from ncdcore.features.defaults import DEFAULT_BACKBONE

Load = Callable[[str], Task]


@dataclass(frozen=True)
class Row:
    prefixes: tuple[str, ...]
    score: str
    bar: float
    told: bool = False  # the number of new classes
    only_new: bool = False

    @property
    def tasks(self) -> list[str]:
        return [name for name in TASKS if name.startswith(self.prefixes)]

    @property
    def title(self) -> str:
        return " and ".join(self.prefixes) + ", told the count" * self.told


ROWS = (
    Row(("office-open",), "h", 85),
    Row(("office-universal",), "h", 84),
    Row(("office-open", "office-universal"), "h", 87, told=True),
    Row(("office-small",), "h", 93),
    Row(("office-few-labels",), "h", 73),
    Row(("office-no-labels",), "all", 77),
    Row(("office-nothing-new",), "known", 85),
    Row(("cifar100-mixed",), "h", 80),
    Row(("cifar100-long-tail",), "h", 75),
    Row(("cifar100-small",), "h", 97),
    Row(("cifar100-disjoint",), "novel", 94, only_new=True),
    Row(("fashion-mixed",), "h", 79),
)


def scores(rows: list[Row], load: Load, seeds: int, with_rivals: bool) -> None:
    print_header(("task", "score", "k-means", "UMAP + HDBSCAN", "auto", "bar", "found", "true"))
    for row in rows:
        runs = [
            _compare(load(name), row, seed, with_rivals and not row.told)
            for name in row.tasks
            for seed in range(seeds)
        ]
        k_means, umap, auto, found, true = np.mean(runs, 0)
        print_row((row.title, row.score, k_means, umap, auto, row.bar, found, true))


def learning(rows: list[Row], load: Load) -> None:
    print_header(("task", "untouched, before", "after", "% moved if idle", "calibration error, %"))
    for row in rows:
        if not row.told:
            print_row((row.title, *np.mean([_learn(load(name), row) for name in row.tasks], 0)))


def speed(load: Load) -> None:
    first, again, rival = checks.seconds(load("cifar100-mixed").problem())
    print_header(("10,000 images", "seconds", "share of UMAP + HDBSCAN"))
    for name, taken in (("first run", first), ("retrain", again), ("UMAP + HDBSCAN", rival)):
        print_row((name, taken, f"{taken / rival:.2f}"))


def sampled(load: Load, seeds: int) -> None:
    task = load("cifar100-disjoint")
    print_header(("cifar100-disjoint, images solved", "novel"))
    for divisor in (1, 2, 4):
        size = len(task.labels) // divisor
        results = (
            checks.solve_approximately(task.problem(only_new=True, seed=seed), size)
            for seed in range(seeds)
        )
        print_row((size, np.mean([task.score(result.assignment)["novel"] for result in results])))


def held_out(names: list[str], load: Load, with_rivals: bool) -> None:
    by_setting = defaultdict(list)
    for name in names:
        row = Row((name,), "all", np.nan)
        by_setting[name.split("/")[0]].append(_compare(load(name), row, 0, with_rivals))
    print_header(("setting", "tasks", "k-means", "UMAP + HDBSCAN", "auto", "found", "true"))
    for setting, runs in by_setting.items():
        print_row((setting, len(runs), *np.mean(runs, 0)))


def _compare(task: Task, row: Row, seed: int, with_rivals: bool) -> list[float]:
    problem = task.problem(task.new if row.told else None, row.only_new, seed)
    ours, others = task.score(checks.solve(problem).assignment), [np.nan, np.nan]
    if with_rivals:
        classes = task.new + (0 if row.only_new else task.known)
        guesses = (rivals.k_means(problem, classes), rivals.umap_hdbscan(problem))
        others = [task.score(guess)[row.score] for guess in guesses]
    return [*others, ours[row.score], ours["new_found"], ours["new_true"]]


def _learn(task: Task, row: Row) -> list[float]:
    problem = task.problem(only_new=row.only_new)
    result = checks.solve(problem)
    calibrated = task.known and not row.only_new
    return [
        *checks.after_corrections(task, problem, result),
        100 * checks.moved_by_idle_retrain(problem, result),
        100 * checks.calibration_error(task, result) if calibrated else np.nan,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    tables = ("scores", "learning", "speed", "sampled", "held-out")
    parser.add_argument("data", type=Path)
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables[:3])
    parser.add_argument("--only", nargs="+", default=[""], help="tasks with one of these words")
    parser.add_argument("--backbone", default=DEFAULT_BACKBONE)
    parser.add_argument("--precision", choices=("float32", "bfloat16", "int8"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-rivals", dest="rivals", action="store_false")
    args = parser.parse_args()

    @cache
    def load(name: str) -> Task:
        return embed_task((TASKS | HELD_OUT)[name](args.data), args.backbone, args.precision)

    def chosen(name: str) -> bool:
        return any(word in name for word in args.only)

    rows = [row for row in ROWS if chosen(row.title)]
    if "scores" in args.tables:
        scores(rows, load, args.seeds, args.rivals)
    if "learning" in args.tables:
        learning(rows, load)
    if "speed" in args.tables:
        speed(load)
    if "sampled" in args.tables:
        sampled(load, args.seeds)
    if "held-out" in args.tables:
        held_out(list(filter(chosen, HELD_OUT)), load, args.rivals)


if __name__ == "__main__":
    main()
