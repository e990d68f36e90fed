"""Agglomerative clustering of the pieces, by a linear score for "these two are one category"."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ncdcore.methods.auto.clusters import Clusters
from ncdcore.methods.auto.constants import LARGE, MERGED_AT_ONCE, USUAL_LIKENESS
from ncdcore.methods.auto.weights import Terms
from ncdcore.numerics.vectors import renumber

Score = Callable[[Clusters, np.ndarray], np.ndarray]  # clusters, the first piece of each -> (M, M)


@dataclass(frozen=True)
class Granularity:
    """How finely this collection is divided.

    `likeness` is the mean of two cosines: between two images of a labelled class, and between
    the class and the nearest other. Both are high where fine differences make a class.
    """

    likeness: float = USUAL_LIKENESS
    mixing: float = 1  # 1 where labelled images lie among the others, 0 where they lie apart
    scale: float = np.inf  # Any size up to this is as likely as another, and beyond it less so.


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
    sizes = clusters.sizes
    together = sizes[:, None] + sizes
    harmonic = np.outer(sizes, sizes) / together
    lengths = np.sqrt(clusters.smooth_dots.diagonal() + 1e-9)
    terms = {
        # The floor lets two groups merge that no walk joins, such as two shots of one object each.
        "links": np.log(clusters.links / harmonic + 0.02),
        "cosine": clusters.smooth_dots / np.outer(lengths, lengths),
        # The prior on sizes is a power law: large classes draw more images, up to the `scale`.
        "imbalance": np.log(together / np.minimum(sizes[:, None], sizes)),
        "excess": np.log(np.maximum(together / granularity.scale, 1)),
        # More images of the same two groups thin out the links, which says nothing against them.
        # Past the sizes that were fitted, it levels off: size alone must not merge two classes.
        "large": np.log1p(np.minimum(harmonic / LARGE, 10)),
        "likeness": np.array(granularity.likeness - USUAL_LIKENESS, np.float32),
        "shift": np.array(1 - granularity.mixing, np.float32),
    }
    if not clusters.votes.size:
        return terms | {"unlabelled": np.array(1, np.float32)}
    # Square roots of Poisson rates have a constant variance, so the conflict is a chi-squared.
    roots = np.sqrt(clusters.votes / sizes[:, None])
    shared, rates = roots @ roots.T, clusters.votes.sum(1) / sizes
    hellinger = rates[:, None] + rates - 2 * shared
    padded = np.sqrt(rates + clusters.votes.sum() / sizes.sum() / 2)  # A stray vote says little.
    return terms | {
        "conflict": granularity.mixing * np.log1p(np.maximum(harmonic * hellinger, 0)),
        "agreement": granularity.mixing * shared / np.outer(padded, padded),
    }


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
