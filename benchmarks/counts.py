"""How often the intervals of the counts hold the truth, and how wide they are.

    python -m benchmarks.counts DATA [--split 1] [--checks 300] [--draws 1] [--stations 1]

DATA is the folder of `benchmarks.tasks`. Each specialist's collection is sorted once by the default
method, each cluster gets the name of its commonest class, and many samples are then checked
without error. The rival labels as many images drawn at random from those without a given label.
"""

import argparse
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.stats import hypergeom

from benchmarks.discovery import checks
from benchmarks.discovery.features import embed_task
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import FIELDS, TASKS
from ncdcore.curation.accuracy import CONFIDENCE
from ncdcore.evaluation import sampling
from ncdcore.evaluation.estimates import UNKNOWN, Cells, Estimates, estimate_counts
from ncdcore.features.defaults import DEFAULT_BACKBONE
from ncdcore.methods.interface import NONE


@dataclass(frozen=True)
class Sorted:
    """Each is (N,)."""

    truth: np.ndarray
    given: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray

    @property
    def classes(self) -> int:
        return int(self.truth.max()) + 1


def named(
    truth: np.ndarray, labels: np.ndarray, assignment: np.ndarray, confidence: np.ndarray
) -> Sorted:
    votes = np.zeros((assignment.max() + 1, truth.max() + 1))
    np.add.at(votes, (assignment, truth), 1)
    predicted = np.where(assignment <= labels.max(), assignment, votes.argmax(1)[assignment])
    return Sorted(truth, labels != NONE, predicted, confidence)


def ours(
    task: Sorted, station: np.ndarray, sizes: list[int], later: int, rng: np.random.Generator
) -> Estimates:
    design, pool = sampling.Design.empty(len(station)), np.flatnonzero(~task.given)
    design = design.extended(pool, task.predicted[pool], task.confidence[pool])
    for size in sizes:
        unchecked = ~task.given & ~design.drawn
        rates = sampling.error_rates(design, ~unchecked & (task.truth != task.predicted))
        probability = sampling.allocate(design, rates, unchecked, size)
        design = design.after(probability, sampling.draw(design, probability, unchecked, rng))
    assert design.drawn.sum() == sum(sizes)
    said = np.where(task.given | design.drawn, task.truth, UNKNOWN)
    doubtful = np.argsort(np.where(said == UNKNOWN, task.confidence, np.inf))[:later]
    said[doubtful] = task.truth[doubtful]
    found = estimate_counts(design, task.predicted, said, Cells(station, task.classes))
    # A class that nobody has met has no name and no row, so it counts as not held.
    found.low[:, np.setdiff1d(task.truth, np.union1d(task.predicted, said))] = np.nan
    return found


def plain(
    task: Sorted, station: np.ndarray, size: int, rng: np.random.Generator, own_share: float
) -> Estimates:
    """Hypergeometric intervals: exact with `own_share` 1, and mid-p with 1/2."""
    drawn = np.zeros(len(station), bool)
    drawn[rng.choice(np.flatnonzero(~task.given), size, replace=False)] = True
    given, seen, pool = (tally(task, station, each) for each in (task.given, drawn, ~task.given))
    pairs = zip(seen, pool.sum(1).tolist(), strict=True)
    limits = np.array([_limits(total, int(row.sum()), own_share)[row] for row, total in pairs])
    estimate = seen * (pool.sum(1) / seen.sum(1).clip(1))[:, None]
    return Estimates(given + estimate, given + limits[..., 0], given + limits[..., 1])


@cache
def _limits(population: int, sampled: int, own_share: float) -> np.ndarray:
    """For each number seen, the least and the greatest count that it does not rule out."""
    counts, seen = np.arange(population + 1), np.arange(sampled + 1)[:, None]
    chance = np.exp(hypergeom.logpmf(seen, population, counts, sampled))
    fewer = chance.cumsum(0) - chance
    tails = np.minimum(fewer, 1 - fewer - chance) + own_share * chance
    allowed = tails > (1 - CONFIDENCE) / 2
    return np.stack([allowed.argmax(1), population - allowed[:, ::-1].argmax(1)], 1)


def tally(task: Sorted, station: np.ndarray, images: np.ndarray) -> np.ndarray:
    counts = np.zeros((station.max() + 1, task.classes), int)
    np.add.at(counts, (station[images], task.truth[images]), 1)
    return counts


def stations(task: Sorted, count: int, rng: np.random.Generator) -> np.ndarray:
    """Made-up stations, each with its own mix of the classes."""
    shares = rng.dirichlet(np.ones(count), task.classes).cumsum(1)
    return (rng.random(len(task.truth))[:, None] > shares[task.truth, :-1]).sum(1)


def measure(task: Sorted, samples: int, sizes: list[int], places: int, later: int) -> list[float]:
    rng = np.random.default_rng(0)
    station = stations(task, places, rng)
    truth = tally(task, station, np.ones(len(station), bool))
    rarest = np.argsort(truth.sum(0), kind="stable")[: -(-task.classes // 3)]
    figures = [100 * np.mean((task.predicted == task.truth)[~task.given])]
    for method in (
        lambda: ours(task, station, sizes, later, rng),
        lambda: plain(task, station, sum(sizes), rng, own_share=1),
        lambda: plain(task, station, sum(sizes), rng, own_share=0.5),
    ):
        found = [method() for _ in range(samples)]
        held = 100 * np.mean([(each.low <= truth) & (truth <= each.high) for each in found], (0, 1))
        width = np.nanmean([each.high - each.low for each in found], (0, 1))
        figures += [
            held.mean(),
            held[rarest].mean(),
            held.min(),
            width.mean(),
            width[rarest].mean(),
        ]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", type=int, default=1, help="which labels are given: 1, 2 or 3")
    parser.add_argument("--samples", type=int, default=300)
    parser.add_argument("--checks", type=int, default=300)
    parser.add_argument("--draws", type=int, default=1, help="share the checks among so many")
    parser.add_argument("--stations", type=int, default=1, help="count by so many made-up ones")
    parser.add_argument("--later", type=int, default=0, help="then correct so many doubtful images")
    args = parser.parse_args()
    figures = ("held", "rarest", "worst class", "width", "rarest width")
    methods = ("counts", "exact", "mid-p")
    print_header(["task", "right", *(f"{m}: {figure}" for m in methods for figure in figures)])
    rows, sizes = [], [args.checks // args.draws] * args.draws
    for field in FIELDS:
        task = embed_task(TASKS[f"field-{field}-{args.split}"](args.data), DEFAULT_BACKBONE)
        result = checks.solve(task.problem())
        proposal = named(task.truth, task.labels, result.assignment, result.confidence)
        rows.append(measure(proposal, args.samples, sizes, args.stations, args.later))
        print_row([field, *rows[-1]])
    print_row(["mean", *np.mean(rows, 0)])


if __name__ == "__main__":
    main()
