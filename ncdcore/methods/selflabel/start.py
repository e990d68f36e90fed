"""Where training starts: the first clusters, and the classifier's rows for the new classes."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment

from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.vectors import group_means, unit

WARD_SAMPLE = 4000  # Ward's method takes quadratic time and memory.


@dataclass(frozen=True)
class Start:
    rows: np.ndarray  # (classes, d) of the extended classifier
    centres: np.ndarray  # (K, d) of k-means
    pinned: np.ndarray  # (N,) the cluster that a decision holds an image in, or NONE


def find_start(
    problem: Problem,
    vectors: np.ndarray,
    targets: np.ndarray,
    present: np.ndarray,
    classes: int,
    over_clustering: float,
) -> Start:
    """Cluster the target images, and give each `present` (persistent,) class its nearest cluster.

    The clusters that are left over become the new classes.
    """
    rng = np.random.default_rng(problem.seed)
    placed = np.where(problem.given, NONE, targets)
    decided = group_means(vectors, placed, problem.persistent)
    # Images placed in one class become one point, so that the bags of a merge form one cluster.
    pool = vectors.copy()
    pool[placed != NONE] = unit(decided)[placed[placed != NONE]]
    pool = pool[~problem.given]

    rows = unit(rng.normal(size=(classes, vectors.shape[1]))).astype(np.float32)
    occupied = np.unique(targets[targets != NONE])
    rows[occupied] = unit(group_means(vectors, targets, problem.persistent))[occupied]
    references = np.where(decided.any(1, keepdims=True), unit(decided), rows[: problem.persistent])

    count = max(int(present.sum()) + classes - problem.persistent, 1)
    tree = _WardTree(pool, rng)
    centres = tree.centres(count)
    _, taken = linear_sum_assignment(references[present] @ centres.T, maximize=True)
    left = np.delete(centres, taken, axis=0)[: classes - problem.persistent]
    rows[problem.persistent : problem.persistent + len(left)] = left

    centres = tree.centres(round(over_clustering * count))
    held = np.unique(placed[placed != NONE])
    centres = np.concatenate([centres, references[held][len(centres) :]])
    cluster_of = np.full(classes + 1, NONE)  # The last entry serves NONE.
    cluster_of[held] = linear_sum_assignment(references[held] @ centres.T, maximize=True)[1]
    return Start(rows, centres, cluster_of[placed])


class _WardTree:
    """Ward's clusters start k-means better than random centres do when classes differ in size."""

    def __init__(self, vectors: np.ndarray, rng: np.random.Generator) -> None:
        self._sample = vectors[rng.permutation(len(vectors))[:WARD_SAMPLE]]
        self._merges = linkage(self._sample, "ward") if len(self._sample) > 1 else None

    def centres(self, count: int) -> np.ndarray:
        """Return at most `count`: fewer if there are too few distinct vectors."""
        if self._merges is None:
            return self._sample
        groups = fcluster(self._merges, count, "maxclust") - 1
        return unit(group_means(self._sample, groups, groups.max() + 1))
