"""The map from an image's features and views to its embedding, chosen by the labels."""

from dataclasses import dataclass, field

import numpy as np

from ncdcore.methods.auto.constants import (
    CLOSE,
    FINAL_PRIOR,
    FINAL_SHARE,
    GAIN_POWER,
    GROUPING_POWER,
    NEIGHBOURS,
    SHRINKAGES,
    STUDIED,
    WIDTH,
)
from ncdcore.methods.auto.round_trip import round_trip_gain
from ncdcore.methods.auto.turns import turn_covariance
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.neighbours import neighbours_of
from ncdcore.numerics.vectors import unit
from ncdcore.numerics.whitening import principal_axes, whitening, within_covariance


@dataclass(frozen=True)
class Encoder:
    mean: np.ndarray  # (D,) of the features, the views and the tuned features, side by side
    scale: np.ndarray  # (D,) standardises them
    matrix: np.ndarray  # (D, d) weighs the views, reduces and whitens
    shares: np.ndarray  # (1 + V,) the weight of the final layer, then of each view
    shrinkage: np.ndarray  # (1,) of the whitening
    # (1,) the weight of a trained network's features against all those; 0 if it takes none
    tuned_share: np.ndarray = field(default_factory=lambda: np.zeros(1))

    @property
    def uses_tuned(self) -> bool:
        return bool(self.tuned_share[0])

    @property
    def uses_views(self) -> bool:
        return len(self.shares) > 1

    def embed(
        self, features: np.ndarray, views: np.ndarray | None, tuned: np.ndarray | None = None
    ) -> np.ndarray:
        """(N, d) unit rows."""
        blocks = _blocks(
            features, views if self.uses_views else None, tuned if self.uses_tuned else None
        )
        joined = np.hstack(blocks)
        joined -= self.mean
        joined *= self.scale
        for block in np.split(joined, np.cumsum([block.shape[1] for block in blocks])[:-1], 1):
            block[:] = unit(block)
        points = unit(joined @ self.matrix)
        points[~points.any(1), 0] = 1  # An image at the very mean has no direction of its own.
        return points

    def encode(self, problem: Problem) -> np.ndarray:
        return self.embed(*_inputs(problem))


def learn_encoder(problem: Problem, rng: np.random.Generator) -> Encoder:
    """Standardise each view, weigh the views, keep the principal axes, and whiten."""
    study = problem.among(_studied_rows(problem, rng))
    blocks = _blocks(*_inputs(study))
    means = [block.mean(0, dtype=float).astype(np.float32) for block in blocks]
    centred = [block - mean for block, mean in zip(blocks, means, strict=True)]
    scales = [_standardising(block) for block in centred]
    views = [unit(block * scale) for block, scale in zip(centred, scales, strict=True)]
    pool = np.flatnonzero(~study.given)
    if study.only_new or len(pool) < len(study.given) // 10:
        pool = np.arange(len(study.given))  # The labelled images' like are not in the pool.
    if study.tuned is None:
        shares = every_share = _choose_shares(views, study.decided, pool)
        tuned_share = 0.0
    else:
        shares, tuned_share = _choose_shares(views[:-1], study.decided, pool), study.tuned_share
        every_share = np.append((1 - tuned_share) * shares, tuned_share)

    mixed = _mixed(views, every_share)
    axes = principal_axes(mixed, WIDTH, rng)
    points = unit(mixed @ axes)
    local = _neighbour_covariance(points)
    shrinkage = _choose_shrinkage(points, local, study.decided, pool)
    weights = np.repeat(np.sqrt(every_share), [len(scale) for scale in scales])
    mean, scale = np.concatenate(means), np.concatenate(scales)
    within = local + within_covariance(points, study.labels)
    whiten = whitening(within, shrinkage)
    if study.turns is not None:
        before, after = (
            unit(_mixed(_as_views(rows, mean, scales), every_share) @ axes) for rows in study.turns
        )
        turning = turn_covariance(points, before, after, whiten)
        # The shrinkage is relative to the mean eigenvalue, and is to damp no other direction less.
        share = np.trace(within) / max(np.trace(within + turning), 1e-20)
        whiten = whitening(within + turning, shrinkage * share) if turning.any() else whiten
    matrix = (weights[:, None] * (axes @ whiten)).astype(np.float32)
    return Encoder(mean, scale, matrix, shares, np.array([shrinkage]), np.array([tuned_share]))


def can_validate(labels: np.ndarray) -> bool:
    """Whether two classes have two labelled images each."""
    return bool((np.bincount(labels[labels != NONE]) > 1).sum() > 1)


def _studied_rows(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """A random sample, of which labelled images make up a third if there are so many."""
    order = rng.permutation(len(problem.labels))
    first = order[problem.labels[order] != NONE][: STUDIED // 3]
    return np.union1d(first, order[~np.isin(order, first)][: STUDIED - len(first)])


def _inputs(problem: Problem) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
    views, tuned = (None if rows is None else rows[:] for rows in (problem.views, problem.tuned))
    return problem.features, views, tuned


def _blocks(
    features: np.ndarray, views: np.ndarray | None, tuned: np.ndarray | None
) -> list[np.ndarray]:
    blocks = (features, *([] if views is None else views.swapaxes(0, 1)), tuned)
    return [np.asarray(block, np.float32) for block in blocks if block is not None]


def _standardising(centred: np.ndarray) -> np.ndarray:
    """(D,) factors that give each column about the same variance; a nearly constant one less."""
    variance = centred.var(0)
    return 1 / np.sqrt(variance + variance.mean() / 10 + 1e-12)


def _as_views(rows: np.ndarray, mean: np.ndarray, scales: list[np.ndarray]) -> list[np.ndarray]:
    """Of features and views that lie side by side. Tuned features, which they lack, are 0."""
    centred = np.pad(rows - mean[: rows.shape[1]], ((0, 0), (0, len(mean) - rows.shape[1])))
    blocks = np.split(centred, np.cumsum([len(scale) for scale in scales])[:-1], 1)
    return [unit(block * scale) for block, scale in zip(blocks, scales, strict=True)]


def _mixed(views: list[np.ndarray], shares: np.ndarray) -> np.ndarray:
    return np.hstack([view * float(s) ** 0.5 for view, s in zip(views, shares, strict=True)])


def _choose_shares(views: list[np.ndarray], labels: np.ndarray, pool: np.ndarray) -> np.ndarray:
    final = np.arange(len(views)) == 0
    if can_validate(labels):
        gains = np.array([round_trip_gain(view, labels, pool) for view in views])
        merits, reserved = np.maximum(gains, 1e-3) ** GAIN_POWER, 0.0
    else:  # Images also group by their light or background, which the final layer sees past.
        merits, reserved = np.array([*map(_grouping, views)]) ** GROUPING_POWER, FINAL_SHARE
    shares = np.where(final, FINAL_PRIOR, 1) * merits
    return reserved * final + (1 - reserved) * shares / shares.sum()


def _grouping(points: np.ndarray) -> float:
    """The clustering coefficient: how many of an image's neighbours' neighbours are its own too.

    It is high where the images form separate groups, and low where they form one cloud.
    """
    near = neighbours_of(points[:: 1 + 2 * len(points) // STUDIED], NEIGHBOURS)
    own = (near[near][..., None] == near[:, None, None]).any(3)
    return max(float(own.mean()), 1e-3)


def _neighbour_covariance(points: np.ndarray) -> np.ndarray:
    """Neighbours mostly share a class, so their differences estimate the variation within one."""
    steps = np.vstack([points - points[near] for near in neighbours_of(points, CLOSE).T[::2]])
    return steps.T @ steps / (2 * len(steps))


def _choose_shrinkage(
    points: np.ndarray, local: np.ndarray, labels: np.ndarray, pool: np.ndarray
) -> float:
    """Two-fold cross-validation over classes: learn on half, and score the others as if new."""
    if not can_validate(labels):
        return SHRINKAGES[1]
    gains = np.zeros(len(SHRINKAGES))
    for fold in (0, 1):
        hidden = (labels != NONE) & (labels % 2 == fold)
        covariance = local + within_covariance(points, np.where(hidden, NONE, labels))
        for i, shrinkage in enumerate(SHRINKAGES):
            whitened = unit(points @ whitening(covariance, shrinkage))
            gains[i] += round_trip_gain(whitened, labels, pool, scored=hidden)
    return SHRINKAGES[int(gains.argmax())]
