"""Unit vectors, and means and membership of groups."""

import numpy as np
from scipy import sparse


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1; a row of zeros stays."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def group_means(vectors: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Return the (count, D) means. Negative groups are left out; an empty group gives zeros."""
    rows = np.flatnonzero(groups >= 0)
    weights = 1 / np.bincount(groups[rows], minlength=count)[groups[rows]]
    averaging = sparse.csr_array(
        (weights.astype(np.float32), (groups[rows], rows)), shape=(count, len(vectors))
    )
    return averaging @ vectors


def one_hot(groups: np.ndarray, count: int) -> sparse.csr_array:
    """Return the sparse (N, count) membership matrix. Negative groups give empty rows."""
    rows = np.flatnonzero(groups >= 0)
    return sparse.csr_array(
        (np.ones(len(rows), np.float32), (rows, groups[rows])), shape=(len(groups), count)
    )


def renumber(groups: np.ndarray) -> np.ndarray:
    """Number the groups 0, 1, ... without gaps, in their order."""
    return np.unique(groups, return_inverse=True)[1]
