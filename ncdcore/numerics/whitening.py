"""Principal axes, within-group covariance, and whitening with shrinkage."""

import numpy as np

from ncdcore.numerics.vectors import group_means


def principal_axes(centred: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(N, D) -> (D, at most `count`), an orthonormal basis for the directions of most variance.

    Two steps of subspace iteration from a random start (Halko, Martinsson and Tropp 2011).
    """
    if centred.shape[1] <= count:
        return np.eye(centred.shape[1], dtype=np.float32)
    axes = rng.standard_normal((centred.shape[1], count), np.float32)
    for _ in range(2):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    return axes


def within_covariance(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The (d, d) pooled covariance within the groups. Negative groups are left out."""
    rows = groups >= 0
    residuals = points[rows] - group_means(points, groups, groups.max() + 1)[groups[rows]]
    return residuals.T @ residuals / max(len(residuals), 1)


def whitening(covariance: np.ndarray, shrinkage: float) -> np.ndarray:
    """(C / mean eigenvalue + shrinkage I)^(-1/2). It is symmetric, so the axes stay as they are."""
    values, axes = np.linalg.eigh(covariance)
    relative = np.maximum(values, 0) / max(values.mean(), 1e-20)
    return (axes * (relative + shrinkage) ** -0.5) @ axes.T
