"""Agglomerative clustering of the pieces, by a linear score for "these two are one category"."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ncdcore.methods.auto.clusters import Clusters
from ncdcore.methods.auto.constants import ALIKE, LARGEST_FITTED, MERGED_AT_ONCE
from ncdcore.methods.auto.weights import Terms
from ncdcore.numerics.vectors import renumber

Score = Callable[[Clusters, np.ndarray], np.ndarray]  # clusters, the first piece of each -> (M, M)


@dataclass(frozen=True)
class Granularity:
    """What a class is like in this collection."""

    size: float  # its number of unlabelled images
    mixing: float = 0  # 1 where labelled images lie among the others, 0 where they lie apart
    trust: float = 0  # from 0 to 1: how far the labels bear out the size


@dataclass(frozen=True)
class Tree:
    pieces: int
    merges: np.ndarray  # (J, 2) a piece of each of the two clusters, in the order of merging

    def cut(self, merges: int | None = None) -> np.ndarray:
        """(pieces,) the cluster 0, 1, ... of each piece after so many merges, or after all."""
        groups = np.arange(self.pieces)
        for kept, gone in self.merges[:merges]:
            groups[groups == groups[gone]] = groups[kept]
        return renumber(groups)


def merge_terms(clusters: Clusters, granularity: Granularity) -> Terms:
    """(M, M) for each term of the score."""
    sizes, own = clusters.sizes, clusters.coherence
    together = sizes[:, None] + sizes
    harmonic = np.outer(sizes, sizes) / together
    lengths = np.sqrt(clusters.smooth_dots.diagonal() + 1e-9)
    both, between = own[:, None] + own, clusters.mean_cosines
    cosine = clusters.smooth_dots / np.outer(lengths, lengths)
    smaller = np.log(np.minimum(sizes[:, None], sizes) / granularity.size)
    terms = {
        "links": np.log(clusters.links / harmonic + 1e-6),  # With none, two never merge.
        "cosine": cosine,
        "distance": np.log(np.maximum(both - 2 * between, 0) / np.maximum(2 - both, 0.02) + 0.03),
        "smaller": smaller * (cosine / ALIKE).clip(0, 1),
        "excess": np.log(np.maximum(together / granularity.size, 1)),
        "class size": np.array(np.log(min(granularity.size, LARGEST_FITTED) / 60), np.float32),
    }
    if not clusters.votes.size:
        return terms | {"no labels": np.array(1, np.float32)}
    # Square roots of Poisson rates have a constant variance, so this is a chi-squared statistic.
    roots = np.sqrt(clusters.votes)
    shared, rates = roots @ roots.T, clusters.votes.sum(1) / sizes
    hellinger = rates[:, None] + rates - 2 * shared / np.sqrt(np.outer(sizes, sizes))
    return terms | {
        "conflict": granularity.mixing * np.log1p(np.maximum(harmonic * hellinger, 0)),
    }


def ward_score(clusters: Clusters, _: np.ndarray) -> np.ndarray:
    """Minus the squared error that merging adds to the smoothed points."""
    sizes = clusters.sizes
    dots = clusters.smooth_dots / np.outer(sizes, sizes)
    return (2 * dots - dots.diagonal() - dots.diagonal()[:, None]) / (
        1 / sizes + 1 / sizes[:, None]
    )


def agglomerate(clusters: Clusters, score: Score, above: float = -np.inf) -> Tree:
    """While a score is `above`, merge the best of the pairs that are each other's best."""
    first = np.arange(len(clusters.sizes))
    merges: list[tuple[int, int]] = []
    pieces = len(first)
    while len(first) > 1:
        scores, rows = score(clusters, first), np.arange(len(first))
        scores = np.maximum(scores, scores.T)  # Rounding may have made the two differ.
        np.fill_diagonal(scores, -np.inf)
        partner = scores.argmax(1)
        best = scores[rows, partner]
        level = np.sort(best)[-1 - int(2 * MERGED_AT_ONCE * len(first))]
        kept = rows[
            (partner[partner] == rows) & (rows < partner) & (best >= level) & (best > above)
        ]
        if not len(kept):
            break
        kept = kept[np.argsort(-best[kept], kind="stable")]
        merges += zip(first[kept], first[partner[kept]], strict=True)
        groups = rows.copy()
        groups[partner[kept]] = kept
        clusters, first = clusters.merged(renumber(groups)), first[groups == rows]
    return Tree(pieces, np.array(merges, np.int64).reshape(-1, 2))
