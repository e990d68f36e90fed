"""The preset `laptop` beside `auto`, with the same decisions, on images that no one has touched.

    python -m benchmarks.training DATA
    python -m benchmarks.training DATA --only field-blood-1 --minutes 20 --runs labels-only auxssl

DATA is as for `benchmarks.tasks`. The stage `first` has the given labels alone; in `fifth`, a
random fifth of the other images is confirmed too. The minutes are counted in CPU time.
"""

import argparse
import io
import time
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.discovery.checks import solve
from benchmarks.discovery.features import Task, embed_task
from benchmarks.discovery.splits import FITTING
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import TASKS, Split, file_name
from ncdcore.curation.decisions import UNSORTED
from ncdcore.curation.state import State
from ncdcore.features.backbone import load_backbone
from ncdcore.features.defaults import DEFAULT_BACKBONE
from ncdcore.images.decode import square_pixels
from ncdcore.methods.interface import NONE, Problem, Result, Workspace
from ncdcore.methods.registry import find_method
from ncdcore.methods.training.advice import likely_to_help
from ncdcore.methods.training.hold_out import tested
from ncdcore.methods.training.laptop import trainer
from ncdcore.numerics.rows import Vectors
from ncdcore.progress import silent
from ncdcore.review.comparison import PAGE, Disagreement, Group, disagreements, is_better
from ncdcore.runs.problem import ProjectProblem, category_ids

RUNS: dict[str, tuple[str, dict[str, Any]]] = {
    "selflabel": ("selflabel", {}),
    "auxssl": ("auxssl", {}),
    "labels-only": ("selflabel", {"variant": "labels-only"}),
}
USUAL = ("field-blood-1", "field-leaves-1", "tail-flowcam-common", "unlabelled-signs")
COLUMNS = ("auto", "trained", "confidence", "held out", "accepted", "advised", "CPU seconds")
COMPARISONS = 100  # simulated, each with another sample


def first(task: Task) -> Problem:
    return task.problem()


def fifth(task: Task) -> Problem:
    """The first run is on screen, and the confirmed images of new classes have been named."""
    problem = task.problem()
    pool = np.random.default_rng(0).permutation(np.flatnonzero(~problem.given))
    confirmed, labels = pool[: len(pool) // 5], problem.labels.copy()
    named = np.union1d(range(task.known), task.truth[confirmed])
    labels[confirmed] = np.searchsorted(named, task.truth[confirmed])
    shown = solve(problem).assignment
    shown = np.where(shown >= task.known, shown - task.known + len(named), shown)
    previous = np.where(labels == NONE, shown, labels)
    return replace(problem, labels=labels, persistent=len(named), previous=previous)


STAGES = {"first": first, "fifth": fifth}


def train(split: Split, problem: Problem, run: str, minutes: float, device: str) -> Result:
    files = [sample.content for sample in sorted(split[0] + split[1], key=file_name)]

    def pixels(rows: np.ndarray, side: int) -> np.ndarray:
        images = (Image.open(io.BytesIO(files[row])).convert("RGB") for row in rows)
        return np.stack([square_pixels(image, side) for image in images])

    method, options = find_method(RUNS[run][0]), RUNS[run][1] | {"minutes": minutes}
    workspace = Workspace(device, pixels=pixels, backbone=partial(load_backbone, DEFAULT_BACKBONE))
    with patch.object(trainer, "clock", time.process_time):
        return tested(problem, lambda blind: method.fit(blind, options, workspace), silent)


def measure(task: Task, problem: Problem, rival: Result, result: Result) -> list[Any]:
    """The figures of COLUMNS but the last."""
    free, test = problem.labels == NONE, result.validation
    scores = [task.score(each.assignment, free)["all"] for each in (rival, result)]
    sure = " to ".join(f"{100 * each.confidence[free].mean():.1f}" for each in (rival, result))
    verdict = test and ("lost" if test.lost else "won" if test.won else "undecided")
    held = f"{test.known} of {test.known.images}, {verdict}" if test else ""
    assert rival.encoder is not None
    embedded = replace(problem, features=rival.embedding)
    advised = likely_to_help(embedded, rival.confidence, rival.encoder.shares[0])
    return [*scores, sure, held, f"{accepted(task, problem, rival, result):.0%}", str(advised)]


def accepted(task: Task, problem: Problem, rival: Result, result: Result) -> float:
    """How often a curator would, who ticks a group if most of its examples are of the kind."""
    stated = ProjectProblem(
        problem, np.arange(len(task.truth)), [*range(1, problem.persistent + 1)]
    )
    names = {category: str(category) for category in stated.categories}
    now, spare = State.from_given(rival.assignment + 1, names), count(rival.assignment.max() + 2)
    ids = category_ids(stated, now, result.assignment, lambda number: [*islice(spare, number)])
    trained = State.from_given(np.array([*ids, UNSORTED])[result.assignment], names)

    def fitting(asked: Disagreement) -> list[Group]:
        kind = task.truth[asked.image]
        return [each for each in asked.groups if (task.truth[each.examples] == kind).mean() > 0.5]

    def compare(seed: int) -> bool:
        answers = [*map(fitting, disagreements(now, trained, Vectors(rival.embedding), seed))]
        pages = (answers[:end] for end in count(PAGE, PAGE))
        verdicts = (is_better(so_far, len(answers)) for so_far in pages)
        return next(verdict for verdict in verdicts if verdict is not None)

    return float(np.mean([compare(seed) for seed in range(COMPARISONS)]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=TASKS | FITTING, metavar="TASK", default=USUAL)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=["first"])
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=["selflabel"])
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()

    print_header(("task", "stage", "run", *COLUMNS))
    for name in args.only:
        task = embed_task(split := (TASKS | FITTING)[name](args.data), DEFAULT_BACKBONE)
        for stage in args.stages:
            rival = solve(problem := STAGES[stage](task))
            for run in args.runs:
                started = time.process_time()
                result = train(split, problem, run, args.minutes, args.device)
                seconds = time.process_time() - started
                print_row((name, stage, run, *measure(task, problem, rival, result), seconds))


if __name__ == "__main__":
    main()
