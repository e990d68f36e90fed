"""Compute with some rows of a large array, without a copy of it in memory."""

from typing import Any

import numpy as np

BLOCK = 1024  # rows that stay in the processor's cache between being read and being used
FAIR_SAMPLE = 10_000  # rows give a mean to within a hundredth of their spread


class Vectors:
    """An (N, d) array, such as a run's float16 embedding on disk, that is read as float32."""

    def __init__(self, stored: "np.ndarray | Vectors") -> None:
        self._stored: np.ndarray = stored._stored if isinstance(stored, Vectors) else stored
        self.width: int = self._stored.shape[1]

    def __len__(self) -> int:
        return len(self._stored)

    def __getitem__(self, rows: Any) -> np.ndarray:
        return as_float32(self._stored[rows])

    def times(self, matrix: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """`self[rows] @ matrix`, for all rows unless some are given."""
        products = np.empty((len(self if rows is None else rows), *matrix.shape[1:]), np.float32)
        for start in range(0, len(products), BLOCK):
            block = slice(start, start + BLOCK)
            products[block] = self[block if rows is None else rows[block]] @ matrix
        return products

    def mean(self, rows: np.ndarray) -> np.ndarray:
        """Of these rows or, if they are very many, of a sample of them."""
        return self[thinned(rows)].mean(0)


def as_float32(values: np.ndarray) -> np.ndarray:
    """Of finite values. From float16 it is four times as fast as NumPy's cast, and as exact."""
    if values.dtype != np.float16:
        return values.astype(np.float32, copy=False)
    bits = values.view(np.int16).astype(np.int32)
    bits <<= 13  # The exponent and the fraction are now in place.
    bits &= ~0x7000_0000  # Of the four copies of the sign, one stays.
    floats = bits.view(np.float32)
    floats *= np.float32(2.0 ** (127 - 15))  # the exponents' two biases
    return floats


def in_parts(rows: np.ndarray, most: int = BLOCK) -> list[np.ndarray]:
    """In their order, and of about equal size."""
    return np.array_split(rows, max(1, -(-len(rows) // most)))


def groups_of(numbers: np.ndarray) -> list[np.ndarray]:
    """The places of each number that occurs, the lowest number first."""
    raised = numbers - numbers.min(initial=0)
    narrow = raised.astype(np.min_scalar_type(raised.max(initial=0)))  # Then it is a radix sort.
    order = np.argsort(narrow, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def thinned(rows: np.ndarray, most: int = FAIR_SAMPLE) -> np.ndarray:
    """All these rows, or at `most` so many at even steps."""
    return rows[:: max(1, -(-len(rows) // most))]


def lowest(values: np.ndarray, count: int) -> np.ndarray:
    """The first `count` of a stable `argsort`, without sorting the others."""
    if not 0 < count < len(values):
        return np.argsort(values, kind="stable")[: max(count, 0)]
    rows = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return rows[np.argsort(values[rows], kind="stable")[:count]]
