"""How often the classifier calls an image of an unseen class unknown, and one of its own classes.

    python -m benchmarks.unknown DATA [COLLECTION ...]

A project gets two thirds of the images of half the classes, drawn at random, with labels for 30% of
them. `auto` sorts the rest, and the classifier is fitted to the outcome. It is then given the other
third, and the images of the other classes. Each rival's threshold is chosen on that test.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from benchmarks.discovery.features import embed_task
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import FIELDS, OFFICE_DOMAINS, Sample, read_archive
from ncdcore.features.defaults import DEFAULT_BACKBONE
from ncdcore.methods.auto import engine
from ncdcore.methods.auto.constants import REFUSED_SHARE, TEMPERATURE
from ncdcore.methods.auto.model import Model, fit_model
from ncdcore.methods.auto.options import Options
from ncdcore.methods.interface import NONE, Problem, Workspace
from ncdcore.numerics.neighbours import nearest
from ncdcore.numerics.vectors import group_means
from ncdcore.numerics.whitening import within_covariance

COLLECTIONS = ["office", *OFFICE_DOMAINS.values(), "cifar100", *FIELDS]
CIFAR_PER_CLASS = 60
SEEDS = (10, 11, 12)  # The rule was chosen on 0, 1 and 2.


def samples_of(data: Path, name: str) -> list[Sample]:
    if name in FIELDS:
        return read_archive(data, name, "all")
    if name != "cifar100":
        parts = OFFICE_DOMAINS.values() if name == "office" else [name]
        return [sample for part in parts for sample in read_archive(data, "office31", part)]
    classes = defaultdict(list)
    for sample in sorted(read_archive(data, name, "test")):
        classes[sample.truth].append(sample)
    return [sample for members in classes.values() for sample in members[:CIFAR_PER_CLASS]]


def rules(
    model: Model, problem: Problem, features: np.ndarray, views: np.ndarray
) -> dict[str, np.ndarray]:
    """Each is high for an image that seems to be of a trained class."""
    assert problem.previous is not None
    trained, points = model.encoder.encode(problem), model.encoder.embed(features, views)
    scores, fit = model.head.scores(points), model.detector.fit(features, views)
    centres = group_means(trained, problem.previous, problem.previous.max() + 1)
    within = within_covariance(trained, problem.previous)
    shrinkage = 0.3 * within.diagonal().mean() * np.eye(len(within))

    def mahalanobis(means: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        root = np.linalg.cholesky(np.linalg.inv(covariance + shrinkage))
        return cdist(points @ root, means @ root, "sqeuclidean").min(1)

    to_class = mahalanobis(centres, within)
    to_all = mahalanobis(trained.mean(0, keepdims=True), np.cov(trained.T))
    confidence = model.calibration.confidence(points, scores, scores.argmax(1))
    scale = model.encoder.scale[: features.shape[1]]
    plain = cdist(features * scale, problem.features * scale, "sqeuclidean").min(1)
    return {
        "at 5%": fit,
        "max softmax": softmax(scores / TEMPERATURE, axis=1).max(1),
        "max score": scores.max(1),
        "5-NN": np.sort(points @ trained.T)[:, -5:].mean(1),
        "Mahalanobis": -to_class,
        "relative": to_all - to_class,
        "confidence / distance": confidence / plain.clip(1e-6),
        # No classifier of single images: it takes the eight nearest test images into account.
        "pooled": np.log(fit.clip(1e-3))[nearest(points, points, 8)].mean(1),
    }


def trial(
    features: np.ndarray, views: np.ndarray, truth: np.ndarray, seen: int, seed: int
) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    classes = rng.permutation(truth.max() + 1)[truth]
    held = (classes < seen) & (rng.random(len(truth)) < 2 / 3)
    given = rng.random(len(truth))[held] < 0.3
    labels = np.full(held.sum(), NONE)
    labels[given] = np.unique(classes[held][given], return_inverse=True)[1]
    unlabelled = seen - (labels.max() + 1)  # classes of which no label happened to be given
    problem = Problem.from_labels(features[held], labels, unlabelled, views=views[held])
    result = engine.fit(problem, Options(), Workspace())
    assert result.encoder is not None
    problem = replace(problem, previous=result.assignment, new_classes=None)
    model = fit_model(problem, result.encoder)

    test, good = (features[~held], views[~held]), classes[~held] < seen
    unknown = ~model.predict(*test)[2]
    shares = {"refused": unknown[good].mean(), "unknown": unknown[~good].mean()}
    for name, values in rules(model, problem, *test).items():
        shares[name] = np.mean(values[~good] < np.quantile(values[good], REFUSED_SHARE))
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("collections", nargs="*", default=COLLECTIONS)
    parser.add_argument("--seen", type=int, help="the number of trained classes, instead of half")
    args = parser.parse_args()
    for number, name in enumerate(args.collections):
        task = embed_task(([], samples_of(args.data, name)), DEFAULT_BACKBONE)
        assert task.views is not None
        seen = args.seen or task.new // 2
        trials = [trial(task.features, task.views, task.truth, seen, seed) for seed in SEEDS]
        if not number:
            print_header(["collection", "classes", *trials[0], "most refused"])
        means = (100 * np.mean([each[key] for each in trials]) for key in trials[0])
        most = 100 * max(each["refused"] for each in trials)
        print_row([name, f"{seen} of {task.new}", *means, most])


if __name__ == "__main__":
    main()
