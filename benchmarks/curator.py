"""Review effort: a simulated curator on the guided queue, beside one who corrects in no order.

    python -m benchmarks.curator TASK_DIR [--error-rate 0.03] [--curves FILE]

TASK_DIR comes from `benchmarks.tasks`. The last line printed is JSON.
"""

import argparse
import json
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from benchmarks.curator_answers import SimulatedCurator
from benchmarks.tasks import read_labels
from ncdcore import Project
from ncdcore.numerics.vectors import unit

TARGET = 0.95
BASELINE_PAGE = 48


@dataclass
class Effort:
    actions: int = 0
    shown: int = 0  # An image counts each time that it is on screen.
    accuracy: float = 0
    curve: list[tuple[int, float]] = field(default_factory=list)

    def spend(self, actions: int, shown: int, accuracy: float) -> None:
        self.actions, self.shown, self.accuracy = (
            self.actions + actions,
            self.shown + shown,
            accuracy,
        )
        self.curve.append((self.actions, round(accuracy, 4)))


def guided(project: Project, curator: SimulatedCurator, truth: dict[int, str]) -> Effort:
    """Answer the screen's questions, with a refit after each as its background job would make."""

    def accuracy() -> float:
        view = project.view()
        return float(np.mean([view.label(view.state.category[i]) == truth[i] for i in truth]))

    effort = Effort()
    effort.spend(0, 0, accuracy())
    while effort.accuracy < TARGET and (question := project.review.next_question()):
        answer, actions = curator.answer(question, project.view())
        project.review.answer(question, answer)
        if project.review.needs_refit():
            project.review.refit()
        effort.spend(actions, len(question.shown) + len(question.beside), accuracy())
    return effort


def baseline(features: np.ndarray, truth: np.ndarray, curator: SimulatedCurator) -> Effort:
    """Name k-means clusters, told the true count; then page through and correct each error.

    It is spared the looking that naming takes, and corrects an image in one action.
    """
    clusters = KMeans(len(set(truth)), n_init=3, random_state=0).fit_predict(unit(features))
    labels, effort = np.full(len(truth), "", truth.dtype), Effort()
    for cluster in np.argsort(-np.bincount(clusters)):
        names, counts = np.unique(truth[clusters == cluster], return_counts=True)
        labels[clusters == cluster] = names[counts.argmax()]
        effort.spend(1, 0, float(np.mean(labels == truth)))
    for position, image in enumerate(np.random.default_rng(0).permutation(len(truth))):
        if effort.accuracy >= TARGET:
            break
        seen = curator.perceive(truth[image])
        corrects, labels[image] = bool(seen != labels[image]), seen
        effort.spend(corrects + (position % BASELINE_PAGE == 0), 1, float(np.mean(labels == truth)))
    return effort


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path)
    parser.add_argument("--error-rate", type=float, default=0, help="share of images misjudged")
    parser.add_argument("--curves", type=Path, help="write accuracy against actions, as JSON")
    args = parser.parse_args()
    pool, given = read_labels(args.task / "truth.csv"), read_labels(args.task / "labels.csv")
    with tempfile.TemporaryDirectory() as scratch:
        project = Project.create(scratch, args.task / "images", args.task / "labels.csv")
        project.discover()
        everything = [(pool | given)[image.path] for image in project.sources.collection().images]
        truth = {row.id: pool[row.path] for row in project.images() if row.path in pool}
        ours = guided(project, SimulatedCurator(everything, args.error_rate), truth)
        features, classes = project.features()[list(truth)], np.array(list(truth.values()))
        plain = baseline(features, classes, SimulatedCurator(everything, args.error_rate))
    for name, effort in (("guided", ours), ("baseline", plain)):
        print(
            f"{name:<9} {effort.actions:>5} actions {effort.shown:>5} shown {effort.accuracy:.1%}"
        )
    if args.curves:
        args.curves.write_text(json.dumps({"guided": asdict(ours), "baseline": asdict(plain)}))
    reached = min(ours.accuracy, plain.accuracy) >= TARGET
    figures = {
        "actions_ratio": ours.actions / max(plain.actions, 1),
        "shown_ratio": ours.shown / max(plain.shown, 1),
        "labels_per_action": ours.accuracy * len(truth) / max(ours.actions, 1),
    }
    print(
        json.dumps({name: round(value, 3) if reached else None for name, value in figures.items()})
    )


if __name__ == "__main__":
    main()
