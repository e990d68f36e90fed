"""Accuracy on 100,050 distinct real images, with one class of 50 among them.

    python -m benchmarks.distinct make DATA DIR
    python -m benchmarks.distinct score DIR

DATA is as for `benchmarks.tasks`.
"""

import argparse
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import tasks
from benchmarks.curator import Step, work
from benchmarks.curator_answers import SimulatedCurator
from benchmarks.discovery import rivals
from benchmarks.tables import print_header, print_row
from ncdcore import Project, Question
from ncdcore.intake.features import project_features
from ncdcore.methods.interface import NONE, Problem

RARE, RARE_IMAGES = "sunflower", 50
KNOWN, LABELLED = 10, 0.02


def make(data: Path, folder: Path) -> None:
    cifar = [tasks.read_archive(data, "cifar10-jpeg", part) for part in ("train", "test")]
    common = [*cifar[0], *cifar[1], *tasks.read_fashion(40_000, "train")]
    labelled, pool = tasks.label_some(common, KNOWN, LABELLED, seed=1)
    rare = tasks.among(tasks.read_archive(data, "cifar100", "test"), [RARE])[:RARE_IMAGES]
    tasks.write_task((labelled, pool + rare), folder)


def rare_home(labels: Sequence[str], truth: Sequence[str]) -> tuple[int, int]:
    """Of the category with most of the rare class: how many of those it has, and its size."""
    rare = Counter(label for label, real in zip(labels, truth, strict=True) if real == RARE)
    ((home, together),) = rare.most_common(1)
    return together, labels.count(home)


def print_scores(name: str, labels: list[str], truth: list[str], known: set[str]) -> None:
    scores = tasks.score_pairs(list(zip(labels, truth, strict=True)), known)
    figures = (scores[each] for each in ("all", "known", "novel", "new_found"))
    print_row((name, *figures, "{} of {:,}".format(*rare_home(labels, truth))))


def review(
    project: Project, classes: list[str], truth: dict[int, str]
) -> tuple[list[Step], int | None]:
    """Return the steps, and the images shown until the rare class had a category of its own."""
    shown, own = 0, None

    def queue(project: Project) -> Question | None:
        nonlocal shown, own
        if own is None:
            view = project.view()
            together, size = rare_home([view.label(c) for c in view.category.tolist()], classes)
            own = shown if 2 * together >= max(RARE_IMAGES, size) else None
        if question := project.review.next_question():
            shown += question.looked_at
        return question

    steps = work(project, queue, SimulatedCurator(classes, error_rate=0), truth, target=0)
    return steps, own


def score(project: Project, task: Path) -> None:
    pool, given = (tasks.read_labels(task / name) for name in ("truth.csv", "labels.csv"))
    paths = [image.path for image in project.sources.collection().images]
    truth = {i: pool[path] for i, path in enumerate(paths) if path in pool}
    known = sorted(set(given.values()))

    def show(name: str, labels: list[str]) -> None:
        print_scores(name, [labels[i] for i in truth], list(truth.values()), set(known))

    print_header(("", "all", "known", "new", "new found", "the rare class, in its category"))
    features = project_features(project._ledger, project.current_run().space)
    labels = np.array([known.index(given[path]) if path in given else NONE for path in paths])
    problem = Problem.from_labels(np.asarray(features, np.float32), labels)
    for rival in (rivals.centred_k_means, rivals.semi_supervised_k_means):
        found = rival(problem, len({*known, *pool.values()}))
        show(rival.__name__, [known[c] if c < len(known) else f"new-{c}" for c in found])
    show("auto", [row.label for row in project.images()])
    steps, own = review(project, [(pool | given)[path] for path in paths], truth)
    project.review.refit()
    show(f"after {steps[-1].actions} actions", [row.label for row in project.images()])
    named = next((step.shown for step in steps if RARE in step.names), None)
    print(f"\nImages shown until the rare class had a category of its own: {own}; a name: {named}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", choices=("make", "score"))
    parser.add_argument("folders", nargs="+", type=Path)
    args = parser.parse_args()
    if args.command == "make":
        make(*args.folders)
        return
    (task,) = args.folders
    shutil.rmtree(task / "project", ignore_errors=True)
    with Project.create(task / "project", task / "images", task / "labels.csv") as project:
        project.discover()
        score(project, task)


if __name__ == "__main__":
    main()
