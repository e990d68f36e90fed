"""Fit the weights of `auto`, and write ncdcore/methods/auto/weights.json.

    python -m benchmarks.discovery.fit DATA
    python -m benchmarks.discovery.fit DATA --leave-out

With --leave-out nothing is written. Each half of the collections is left out of the fit in turn,
and scored with the weights that the other tasks give.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.linear_model import LogisticRegression

from benchmarks.discovery import checks
from benchmarks.discovery.features import Task, embed_task
from benchmarks.discovery.splits import FITTING
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import FINDABLE, TASKS
from ncdcore.features.defaults import DEFAULT_BACKBONE
from ncdcore.methods.auto.clusters import usual_size
from ncdcore.methods.auto.confidence import category_terms
from ncdcore.methods.auto.discovery import classes_of_pieces, evidence_for, merge_pieces
from ncdcore.methods.auto.encoder import learn_encoder
from ncdcore.methods.auto.engine import Sample
from ncdcore.methods.auto.evidence import Evidence
from ncdcore.methods.auto.matching import likeliest, match_terms
from ncdcore.methods.auto.merging import merge_terms
from ncdcore.methods.auto.self_training import self_train
from ncdcore.methods.auto.weights import FITTED, Terms, Weights
from ncdcore.methods.interface import NONE

# Each kind of task has this share of the objective. All others together have the rest.
SHARES = {
    "tail-": 0.17,
    "needles-": 0.12,
    "zipf-": 0.08,
    "field-": 0.2,
    "unlabelled-": 0.08,
    "office-": 0.13,
    "camera-": 0.12,
}
# Left out: CIFAR and Fashion-MNIST, `dslr`, which shows the objects of `webcam`, and pools from
# two sources, since the search does not include the second pass that those need.
UNFITTED = r"cifar100-(?!0$)|cifar10-|fashion|[-/](ad|da|dw|wd)\b|part-shifted|-0\.\d"
HALVES = (
    ("aerial", "blood", "plankton", "signs", "glyphs"),
    ("birds", "leaves", "pollen", "textures", "flowcam"),
)
OWN_WORTH = 0.1  # against accuracy, of the share of new classes with a cluster of their own
COUNT_COST = 0.02  # for each factor of e by which the number of new classes is missed

# Where the search starts: an earlier fit to all the tasks, rounded.
# The weight of "links" stays 1, and sets the scale.
START = {
    "links": 1.0,
    "bias": -3.0,
    "cosine": 7.5,
    "imbalance": 0.5,
    "excess": -3.0,
    "large": 2.0,
    "likeness": -12.0,
    "shift": 0.5,
    "unlabelled": -0.5,
    "conflict": -2.5,
    "agreement": 3.0,
}
BATCH = 48  # cases in a step
NOISE = 0.35  # A trial changes the score of a doubtful pair by about this much.
RATE = 30.0  # of learning: twice this at first, and this at the end
LARGEST_GAIN = 0.08  # One merge can decide a small task, which must not steer the whole step.


@dataclass(frozen=True)
class Case:
    """A task, reduced to its pieces."""

    name: str
    evidence: Evidence
    truth: np.ndarray  # (pieces, classes) how many images of each true class a piece holds
    known: int
    share: float = 0


def prepare(name: str, task: Task) -> Case:
    problem = task.problem()
    sample = Sample.of(problem)
    part = sample.problem
    points = learn_encoder(part, np.random.default_rng(0)).encode(part)
    evidence = evidence_for(part, points, part.labels, part.labels == NONE)
    pieces, pool = np.full(len(points), NONE), task.labels == NONE
    pieces[part.labels == NONE] = evidence.pieces
    truth = np.zeros((pieces.max() + 1, task.truth.max() + 1))
    np.add.at(truth, (pieces[sample.original][pool], task.truth[pool]), 1)
    return Case(name, evidence, truth, task.known)


def with_shares(cases: Sequence[Case]) -> list[Case]:
    kinds = [next((k for k in SHARES if case.name.startswith(k)), "") for case in cases]
    shares = SHARES | {"": 1 - sum(SHARES.values())}
    return [replace(c, share=shares[k] / kinds.count(k)) for c, k in zip(cases, kinds, strict=True)]


def advanced(case: Case, merge: Mapping[str, float]) -> Case:
    """The case after its first merges, which hardly depend on the weights and take most time."""
    tree = merge_pieces(case.evidence, merge)
    left = tree.pieces - len(tree.merges)
    groups = tree.cut(max(len(tree.merges) - left - 6, 0))
    evidence = replace(case.evidence, clusters=case.evidence.clusters.merged(groups))
    return replace(case, evidence=evidence, truth=np.eye(groups.max() + 1)[:, groups] @ case.truth)


def has_own_cluster(table: np.ndarray, known: int) -> np.ndarray:
    """(clusters, findable new classes) from the (clusters, classes) counts of images."""
    new, sizes = table[:, known:], table[:, known:].sum(0)
    return (2 * new >= np.maximum(sizes, table.sum(1, keepdims=True)))[:, sizes >= FINDABLE]


def merit(case: Case, weights: Weights) -> float:
    """Before self-training: the accuracy and `own_cluster`, less a cost for a wrong count."""
    known, tree = case.known, merge_pieces(case.evidence, weights.merge)
    classes = classes_of_pieces(tree, case.evidence, known, weights)
    table = np.eye(max(classes.max() + 1, known))[:, classes] @ case.truth
    new = table[known:, known:]
    hits = table[:known, :known].trace() + new[linear_sum_assignment(-new)].sum()
    own = has_own_cluster(table, known)[known:].any(0)
    lasting = (table[known:].sum(1) > 2).sum()  # Self-training dissolves most smaller clusters.
    missed = abs(np.log((lasting + 2) / (np.count_nonzero(table[:, known:].sum(0)) + 2)))
    share_own = own.sum() / max(own.size, 1)
    return float(hits / table.sum() + OWN_WORTH * share_own - COUNT_COST * missed)


def logistic(rows: Sequence[Terms], right: np.ndarray, wrong: np.ndarray) -> dict[str, float]:
    """Each row counts as a success with the weight `right`, and as a failure with `wrong`."""
    names = list(rows[0])
    inputs = np.column_stack([np.concatenate([row[name] for row in rows]) for name in names])
    weights = np.append(right, wrong)
    model = LogisticRegression(C=3000, solver="newton-cholesky")
    model.fit(np.vstack([inputs] * 2), np.repeat([1, 0], len(inputs)), weights / weights.sum())
    return {"bias": model.intercept_[0], **dict(zip(names, model.coef_[0], strict=True))}


def fit_match(cases: Sequence[Case], merge: Mapping[str, float]) -> dict[str, float]:
    """A cluster counts by the merit that it would earn if it were known, and if it were new."""
    rows, right, wrong = [], [], []
    for case in (case for case in cases if len(case.evidence.classes)):
        evidence, images = case.evidence, case.truth.sum()
        for nudge in (-0.5, 0, 0.5):  # Finer and coarser cuts too, which a given count needs.
            groups = merge_pieces(evidence, {**merge, "bias": merge["bias"] + nudge}).cut()
            clusters = evidence.clusters.merged(groups)
            picks = evidence.classes[likeliest(evidence.clusters, clusters.votes[groups], evidence)]
            table = np.eye(groups.max() + 1)[:, groups] @ case.truth
            own = has_own_cluster(table, case.known)
            as_known = np.bincount(groups, case.truth[np.arange(len(groups)), picks]) / images
            as_new = table[:, case.known :].max(1, initial=0) / images
            rows.append(match_terms(clusters, evidence)[1])
            right.append(case.share * as_known)
            wrong.append(case.share * (as_new + OWN_WORTH * own.any(1) / max(own.shape[1], 1)))
    return logistic(rows, np.concatenate(right), np.concatenate(wrong))


def trial_directions(cases: Sequence[Case]) -> np.ndarray:
    """(terms, terms) turns white noise into a change of the weights that moves scores by about 1.

    The terms differ in scale and are correlated, so they are whitened over pairs of neighbours.
    """
    rows = []
    for case in cases:
        clusters = case.evidence.clusters
        granularity = replace(case.evidence.granularity, scale=usual_size(clusters.sizes))
        terms = merge_terms(clusters, granularity) | {"bias": np.array(1)}
        pairs = np.arange(len(clusters.sizes)), np.argsort(-terms["cosine"])[:, :2][:, -1]
        shape = terms["cosine"].shape
        each = np.array([np.broadcast_to(terms.get(name, 0), shape)[pairs] for name in START])
        rows.append(case.share * each @ each.T / len(clusters.sizes))
    variances, axes = np.linalg.eigh(sum(rows) / sum(case.share for case in cases))
    return axes / np.sqrt(variances * len(START))


def fit_merge_and_match(cases: Sequence[Case], steps: int) -> Weights:
    """An evolution strategy for the merges, in turn with the regression for matching.

    Each case tries a change of its own, and the opposite, so a step learns from many directions.
    """
    rng, path = np.random.default_rng(0), [np.array(list(START.values()))]
    shares = np.array([case.share for case in cases])

    def merge(values: np.ndarray) -> dict[str, float]:
        return dict(zip(START, (values / values[0]).tolist(), strict=True))

    quick = [advanced(case, START) for case in cases]
    directions = NOISE * trial_directions(quick)
    for step in range(steps):
        if step % (steps // 2) == 0:
            weights = replace(FITTED, match=fit_match(quick, merge(path[-1])))
        slope = np.zeros(len(START))
        for row in rng.choice(len(quick), BATCH, p=shares / shares.sum()):
            change = directions @ rng.normal(size=len(START))
            up, down = (
                merit(quick[row], replace(weights, merge=merge(path[-1] + each)))
                for each in (change, -change)
            )
            slope += np.clip((up - down) / 2, -LARGEST_GAIN, LARGEST_GAIN) * change / BATCH
        moved = path[-1] + RATE * (2 - step / steps) * slope
        path.append(moved / moved[0])
    fitted = merge(np.mean(path[steps // 2 :], 0))
    return replace(FITTED, merge=fitted, match=fit_match(quick, fitted))


def outcomes(task: Task) -> tuple[Terms, np.ndarray]:
    """The terms of the confidence for the unlabelled images, and which of those are right."""
    problem, pool = task.problem(), task.labels == NONE
    result = checks.solve(problem)
    trained = self_train(problem, result.embedding, result.assignment, rounds=0)
    terms = trained.calibration.image_terms(result.embedding, trained.scores, result.assignment)
    of_categories = category_terms(problem, result.embedding, trained.scores, result.assignment)
    for name, term in of_categories.items():
        terms[name] = term[result.assignment]
    terms["labels by margin"] = terms["labels"].clip(0) * (terms["best"] - terms["second"])
    return {name: term[pool] for name, term in terms.items()}, checks.rightness(task, result)


def fit_confidence(results: Sequence[tuple[Terms, np.ndarray]]) -> dict[str, float]:
    right = np.concatenate([right / len(right) for _, right in results])
    wrong = np.concatenate([~right / len(right) for _, right in results])
    return logistic([terms for terms, _ in results], right, wrong)


@contextmanager
def using(weights: Weights) -> Iterator[None]:
    """Have `auto` run with other weights than those in its file."""
    saved = dict(vars(FITTED))
    vars(FITTED).update(vars(weights))
    try:
        yield
    finally:
        vars(FITTED).update(saved)


def fit_all(tasks: Mapping[str, Task], cases: Sequence[Case], steps: int) -> Weights:
    weights = fit_merge_and_match(with_shares(cases), steps)
    with using(weights):
        results = [outcomes(tasks[case.name]) for case in cases if _calibrates(case.name)]
    return replace(weights, confidence=fit_confidence(results))


def leave_out(tasks: Mapping[str, Task], cases: Sequence[Case], steps: int) -> None:
    scores = defaultdict(list)
    for half in HALVES:
        unseen = [name for name in tasks if any(collection in name for collection in half)]
        with using(fit_all(tasks, [case for case in cases if case.name not in unseen], steps)):
            for name in filter(TASKS.__contains__, unseen):
                task = tasks[name]
                result = checks.solve(task.problem())
                score, right = task.score(result.assignment), checks.rightness(task, result)
                error = checks.calibration_error(result.confidence[task.labels == NONE], right)
                row = score["all"], score.get("own_cluster", np.nan), 100 * error
                scores[name.split("-")[0]].append(row)
    print_header(("left out", "all", "own cluster", "calibration error, %"))
    for kind, rows in scores.items():
        print_row((kind, *np.nanmean(rows, 0)))


def save(weights: Weights) -> None:
    rounded = {
        model: {name: round(float(value), 2) for name, value in each.items()}
        for model, each in asdict(weights).items()
    }
    path = Path(str(files("ncdcore.methods.auto") / "weights.json"))
    path.write_text(json.dumps(rounded, indent=2) + "\n", "utf-8")


def _calibrates(name: str) -> bool:
    return name.startswith(("field-", "unlabelled-", "tail-", "zipf-", "office-few"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--leave-out", action="store_true")
    parser.add_argument("--steps", type=int, default=60)
    args = parser.parse_args()
    splits = {
        name: split for name, split in (TASKS | FITTING).items() if not re.search(UNFITTED, name)
    }
    tasks = {name: embed_task(split(args.data), DEFAULT_BACKBONE) for name, split in splits.items()}
    cases = [prepare(name, task) for name, task in tasks.items()]
    if args.leave_out:
        leave_out(tasks, cases, args.steps)
    else:
        save(fit_all(tasks, cases, args.steps))


if __name__ == "__main__":
    main()
