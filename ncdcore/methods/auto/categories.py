"""Whether two clusters are separate categories, judged against the collection's other clusters.

Distinctness alone cuts up large classes and joins small ones. Two clusters that together would be
of the usual size are more often one category than two that would be twice as large.
"""

import numpy as np

from ncdcore.methods.auto.merging import Clusters
from ncdcore.methods.auto.neighbours import averaging, one_hot
from ncdcore.methods.auto.space import Space
from ncdcore.methods.auto.ward import renumber
from ncdcore.methods.geometry import unit
from ncdcore.methods.interface import NONE

# The log-odds that two clusters are separate, by logistic regression on neighbouring pairs.
BIAS = 0.98
WEIGHTS = {
    "distinctness": 2.13,
    "cosine": -19.45,
    "closeness": 4.81,  # Where all images look alike, a high cosine says little.
    "links": 1.23,  # Two halves of a class have fewer than their other evidence would suggest.
    "size": 3.88,
    "usual size": -4.54,
    "splinter": 2.5,
}
SPLINTER = 0.5  # of the usual size: a smaller cluster is the more readily merged


def usual_size(groups: np.ndarray) -> float:
    """The geometric mean, over the images, of the size of their group."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(np.exp(np.average(np.log(sizes), weights=sizes)))


class Categories(Clusters):
    """Clusters whose distinctness is the log-odds that they are separate categories."""

    def __init__(self, space: Space, rows: np.ndarray, groups: np.ndarray, usual: float) -> None:
        self.usual = usual
        members = np.full(len(space.points), NONE)
        members[rows] = renumber(groups)
        belonging = one_hot(members, members.max() + 1)
        self.links = (belonging.T @ averaging(space.neighbours) @ belonging).toarray()
        super().__init__(space, rows, groups)

    def evidence(self, a: int) -> dict[str, np.ndarray]:
        """What sets cluster `a` apart from each of the others."""
        directions = unit(self.centres)
        cosine = np.minimum(directions @ directions[a], 0.9999)
        inner = self.links.diagonal() + 1e-9
        from_larger = np.where(
            self.sizes >= self.sizes[a],
            self.links[:, a] / (self.links[:, a] + inner),
            self.links[a] / (self.links[a] + inner[a]),
        )
        smaller = np.minimum(self.sizes, self.sizes[a])
        return {
            "distinctness": super()._distinctness_of(a),
            "cosine": cosine,
            "closeness": -np.log(1 - cosine),
            "links": np.log(from_larger + 0.02),
            "size": np.log(self.sizes + self.sizes[a]),
            "usual size": np.full(len(cosine), np.log(self.usual)),
            "splinter": np.log(np.minimum(smaller / (SPLINTER * self.usual), 1)),
        }

    def _distinctness_of(self, a: int) -> np.ndarray:
        evidence = self.evidence(a)
        return BIAS + np.sum([weight * evidence[name] for name, weight in WEIGHTS.items()], axis=0)

    def _join(self, a: int, b: int) -> None:
        self.links[a] += self.links[b]
        self.links[:, a] += self.links[:, b]
        super()._join(a, b)
