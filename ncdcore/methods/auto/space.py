"""The space in which images are compared: a metric, a neighbour graph, and smoothed points."""

from dataclasses import dataclass

import numpy as np

from ncdcore.methods.interface import NONE
from ncdcore.numerics.neighbours import averaging, nearest, neighbours_of
from ncdcore.numerics.vectors import group_means, unit

MAX_WIDTH = 512  # Wider features keep their main axes: whitening is cubic in the width.
SHRINKAGE = 5.0  # in mean eigenvalues: damps only the strongest directions of spread in a class
PROBES = 2000  # images enough to measure how neighbours differ
NEIGHBOURS = 20  # reaches past the other views of one object
CLOSE = 8  # stays inside a small class
WIDE_WEIGHT = 2.0  # of the wide average against the point: clusters form best when well smoothed
IMAGES_PER_NEIGHBOUR = 8  # In a tiny collection, a full neighbourhood would span every class.


@dataclass(frozen=True)
class Space:
    features: np.ndarray  # (N, d) unit rows, before any metric
    points: np.ndarray  # (N, d) unit rows, whitened
    smooth: np.ndarray  # (N, d) unit rows, the points averaged over the graph
    neighbours: np.ndarray  # (N, k), the nearest first
    grain: float  # typical cosine distance between neighbours; small where all images look alike


def build_space(features: np.ndarray, given: np.ndarray, rng: np.random.Generator) -> Space:
    """Damp the directions along which neighbours, and images with one given label, differ."""
    features = _narrow(unit(features.astype(np.float32)))
    count = int(np.clip(len(features) // IMAGES_PER_NEIGHBOUR, 1, NEIGHBOURS))
    spread = _neighbour_spread(features, count, rng) + class_spread(features, given)
    points = whiten(features, spread, SHRINKAGE)
    neighbours = neighbours_of(points, count)
    smooth = unit(points + averaging(neighbours[:, :CLOSE]) @ points)
    smooth = unit(smooth + WIDE_WEIGHT * (averaging(neighbours) @ smooth))
    grain = 1 - np.einsum("nd,nd->", points, points[neighbours[:, count // 2]]) / len(points)
    return Space(features, points, smooth, neighbours, max(float(grain), 1e-3))


def class_spread(features: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the (d, d) covariance within the groups."""
    rows = groups != NONE
    residuals = features[rows] - group_means(features, groups, groups.max() + 1)[groups[rows]]
    return residuals.T @ residuals / max(len(residuals), 1)


def whiten(features: np.ndarray, spread: np.ndarray, shrinkage: float) -> np.ndarray:
    """Return unit rows, in the features' own axes so that runs can be compared."""
    values, axes = np.linalg.eigh(spread)
    scale = (values + shrinkage * values.mean() + 1e-7) ** -0.5
    return unit(features @ (axes * scale @ axes.T))


def _narrow(features: np.ndarray) -> np.ndarray:
    if features.shape[1] <= MAX_WIDTH:
        return features
    if len(features) < features.shape[1]:
        axes = np.linalg.svd(features, full_matrices=False)[2].T
    else:
        axes = np.linalg.eigh(features.T @ features)[1][:, ::-1]
    return unit(features @ axes[:, :MAX_WIDTH])


def _neighbour_spread(features: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Neighbours mostly share a class, so their differences stand in for missing labels."""
    probes = features[rng.permutation(len(features))[:PROBES]]
    found = nearest(probes, features, count // 2 + 1)
    last = found.shape[1] - 1
    steps = np.concatenate(
        [probes - features[found[:, r]] for r in (min(1, last), last // 2, last)]
    )
    return steps.T @ steps / (2 * len(steps))
