"""Sums over clusters, from which all evidence about them follows. Merging only adds them up."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ncdcore.numerics.vectors import one_hot


@dataclass(frozen=True)
class Clusters:
    sizes: np.ndarray  # (M,)
    dots: np.ndarray  # (M, M) between the sums of the clusters' points
    smooth_dots: np.ndarray  # (M, M) the same for the smoothed points
    links: np.ndarray  # (M, M) the weight of two-step walks between them
    votes: np.ndarray  # (M, K) how many labelled images of each class have their nearest here
    class_dots: np.ndarray  # (M, K) between a cluster's sum and a class's mean

    @classmethod
    def of(
        cls, groups: np.ndarray, points: np.ndarray, smooth: np.ndarray, graph: sparse.csr_array
    ) -> "Clusters":
        """Without any votes. A point of a negative group only passes walks on."""
        members = one_hot(groups, groups.max() + 1)
        sums, smooth_sums = members.T @ points, members.T @ smooth
        step = (graph + graph.T) @ members / 2
        none = np.zeros((members.shape[1], 0), np.float32)
        links = (step.T @ step).toarray()
        return cls(members.sum(0), sums @ sums.T, smooth_sums @ smooth_sums.T, links, none, none)

    def merged(self, groups: np.ndarray) -> "Clusters":
        """`groups` gives each cluster its new number, from 0 and without gaps."""
        add = np.eye(groups.max() + 1, dtype=np.float32)[:, groups]
        if len(groups) > 200:  # Below this, a sparse matrix costs more to build than it saves.
            add = sparse.csr_array(add)
        return Clusters(
            add @ self.sizes,
            add @ (add @ self.dots).T,
            add @ (add @ self.smooth_dots).T,
            add @ (add @ self.links).T,
            add @ self.votes,
            add @ self.class_dots,
        )

    @property
    def coherence(self) -> np.ndarray:
        return coherence(self.dots.diagonal(), self.sizes)

    @property
    def mean_cosines(self) -> np.ndarray:
        """(M, M) the mean cosine between a member of one cluster and a member of another."""
        return self.dots / np.outer(self.sizes, self.sizes)


def coherence(squared_sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The mean cosine between two members of a group: the unbiased squared length of its mean.

    One made-up pair at a cosine of 1/3 gives a value to a group of one.
    """
    return np.maximum((squared_sums - sizes + 1 / 3) / (sizes * (sizes - 1) + 1), 0.02)


def usual_size(sizes: np.ndarray) -> float:
    """The geometric mean, over the images, of the size of their cluster."""
    return float(np.exp(np.average(np.log(sizes), weights=sizes)))
