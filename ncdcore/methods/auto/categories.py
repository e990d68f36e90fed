"""Whether two clusters are separate categories, judged against the collection's other clusters.

Distinctness alone cuts up large classes and joins small ones. Two clusters that together would be
of the usual size are more often one category than two that would be twice as large.
"""

import numpy as np

from ncdcore.methods.auto.merging import Clusters
from ncdcore.methods.auto.space import Space
from ncdcore.numerics.vectors import unit

# Two clusters are separate if the weighted evidence is above 0. See docs/auto.md for the fitting.
BIAS = -5.37
WEIGHTS = {
    "distinctness": 1.0,
    "excess": 5.44,  # Together they would be larger than usual.
    "shortfall": 0.87,  # Small clusters seem less distinct than they are,
    "splinter": -0.87,  # but a tiny one is seldom a category.
    "cosine": -3.82,
    "cosine by grain": -5.98,  # Where all images look alike, a high cosine says little.
    "grain": -0.54,
    "usual size": -0.59,  # Large classes have distinct bags.
}
# The evidence is measured from these middling values.
COSINE, GRAIN, SIZE = 0.5, 0.35, 60


def usual_size(groups: np.ndarray) -> float:
    """The geometric mean, over the images, of the size of their group."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(np.exp(np.average(np.log(sizes), weights=sizes))) if len(sizes) else 1.0


class Categories(Clusters):
    """Clusters whose distinctness is above 0 where they are separate categories."""

    def __init__(self, space: Space, rows: np.ndarray, groups: np.ndarray, usual: float) -> None:
        self.usual = usual
        super().__init__(space, rows, groups)

    def _distinctness_of(self, a: int) -> np.ndarray:
        directions = unit(self.centres)
        cosine, grain = directions @ directions[a] - COSINE, np.log(self.grain / GRAIN)
        together = np.log((self.sizes + self.sizes[a]) / self.usual)
        smaller = np.log(2 * np.minimum(self.sizes, self.sizes[a]) / self.usual)
        evidence = {
            "distinctness": super()._distinctness_of(a),
            "excess": np.maximum(together, 0),
            "shortfall": np.clip(-together, 0, 1),
            "splinter": np.clip(-smaller, 0, 2),
            "cosine": cosine,
            "cosine by grain": cosine * grain,
            "grain": grain,
            "usual size": np.log(self.usual / SIZE),
        }
        return sum((WEIGHTS[name] * value for name, value in evidence.items()), np.array(BIAS))
