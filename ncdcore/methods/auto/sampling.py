"""The images that a problem is solved on. The model then places the others."""

import numpy as np

from ncdcore.methods.auto.constants import FEWEST
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.rows import groups_of


def draw_sample(problem: Problem, size: int) -> np.ndarray:
    """Sorted rows: all, or about `size`. Given labels and decisions each take at most a third.

    An image's luck depends on the seed alone, so a retrain draws nearly the same sample.
    """
    if len(problem.labels) <= size:
        return np.arange(len(problem.labels))
    luck = np.random.default_rng(problem.seed).permutation(len(problem.labels))
    by_luck = np.argsort(luck)
    decided = (problem.labels != NONE) & ~problem.given
    decided[problem.rejections[:, 0]] = True
    chosen = np.zeros(len(luck), bool)
    # Labels that no other image can have only set the metric.
    given = size // 10 if problem.only_new else size // 3
    for among, most in ((problem.given, given), (decided, size // 3)):
        chosen[by_luck[among[by_luck]][:most]] = True
    chosen[by_luck[~(problem.given | decided)[by_luck]][: size - chosen.sum()]] = True
    for groups in (problem.labels, problem.bags, problem.previous):
        if groups is not None:
            for places in groups_of(groups[by_luck]):
                if groups[by_luck[places[0]]] != NONE:
                    chosen[by_luck[places[:FEWEST]]] = True
    return np.flatnonzero(chosen)
