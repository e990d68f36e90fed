"""Weighted kernel ridge regression through landmarks (the Nyström method)."""

import numpy as np
from scipy.linalg import blas, solve_triangular

JITTER = 1e-3  # keeps the landmarks' kernel invertible in float32, even with copies among them


def kernel(points: np.ndarray, landmarks: np.ndarray, sharpness: float) -> np.ndarray:
    """exp(sharpness (cos - 1)) for unit rows: the Gaussian kernel on the sphere."""
    exponents = (sharpness * points) @ landmarks.T
    exponents -= sharpness
    return np.exp(exponents, out=exponents)


class KernelRidge:
    """Factorises once, so that each further set of (N, C) targets costs two products."""

    def __init__(
        self,
        points: np.ndarray,
        weights: np.ndarray,
        landmarks: np.ndarray,
        sharpness: float,
        ridge: float,
    ) -> None:
        identity = np.eye(len(landmarks))
        self._weights = weights.astype(np.float32)[:, None]
        self._first = _inverse_root(kernel(landmarks, landmarks, sharpness) + JITTER * identity)
        basis = _times_upper(kernel(points, landmarks, sharpness), self._first)
        basis *= np.sqrt(self._weights)  # In place, and undone below, to spare a copy.
        self._second = _inverse_root(basis.T @ basis + ridge * identity)
        self._basis = _times_upper(basis, self._second)
        self._basis /= np.sqrt(self._weights)
        self._leverage = self._weights * np.einsum("nm,nm->n", self._basis, self._basis)[:, None]

    def left_out(self, targets: np.ndarray) -> np.ndarray:
        """Each point's prediction by the fit to all the others: (Hy - h y) / (1 - h)."""
        fitted = self._basis @ (self._basis.T @ (self._weights * targets))
        return (fitted - self._leverage * targets) / (1 - self._leverage)

    def coefficients(self, targets: np.ndarray) -> np.ndarray:
        """(landmarks, C): the prediction for new points is their `kernel` times this."""
        return self._first @ (self._second @ (self._basis.T @ (self._weights * targets)))


def _times_upper(rows: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """`rows @ upper` for a triangular matrix: in place, and in half the time."""
    return np.asarray(blas.strmm(1, upper, rows.T, trans_a=True, overwrite_b=True).T)


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    lower = np.linalg.cholesky(matrix)
    return solve_triangular(lower, np.eye(len(lower)), lower=True).T.astype(np.float32)
