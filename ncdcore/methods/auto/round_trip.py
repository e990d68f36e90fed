"""How much a representation tells of the labels, measured through the unlabelled images."""

import numpy as np

from ncdcore.methods.auto.constants import CLOSE, QUERIES
from ncdcore.methods.interface import NONE
from ncdcore.numerics.vectors import unit


def round_trip_gain(
    points: np.ndarray, labels: np.ndarray, pool: np.ndarray, scored: np.ndarray | None = None
) -> float:
    """The information, in nats, with which a labelled image finds the others of its class.

    Each is replaced by the mean of its nearest in `pool`, which then picks another labelled image
    by a softmax over cosines. The gain is the mean log-probability of those of its class, over
    that of a blind pick, at the best temperature. Telling cameras apart gains nothing.
    """
    rows = np.flatnonzero(labels != NONE)
    rows = rows[:: 1 + len(rows) // QUERIES]
    same = (labels[rows, None] == labels[rows]) & ~np.eye(len(rows), dtype=bool)
    asked = np.flatnonzero(same.any(1) & (True if scored is None else scored[rows]))
    if not len(asked) or len(pool) <= CLOSE:
        return 0
    outward = np.where(rows[asked, None] == pool, -2, points[rows[asked]] @ points[pool].T)
    near = pool[np.argpartition(-outward, CLOSE, axis=1)[:, :CLOSE]]
    back = unit(points[near].sum(1)) @ points[rows].T
    own_class = float(((back * same[asked]).sum(1) / same[asked].sum(1)).mean())
    back[np.arange(len(asked)), asked] = -np.inf
    return max(
        sharpness * own_class
        - float(np.log(np.exp(sharpness * back).sum(1) / (len(rows) - 1)).mean())
        for sharpness in np.geomspace(1, 25, 9).tolist()
    )
