"""An image's features as bytes in the cache."""

from collections.abc import Sequence

import numpy as np

LAYOUT = "views-1"  # Part of the cache key: change it when the views or their packing change.
_SHAPE, _VALUE = np.dtype("<u2"), np.dtype("<f2")


def pack(features: np.ndarray, views: np.ndarray) -> bytes:
    """(D,), (V, E) -> the numbers V and E, then all values in float16."""
    largest = float(np.finfo(_VALUE).max)
    values = np.concatenate([features, views.ravel()]).clip(-largest, largest)
    return np.array(views.shape, _SHAPE).tobytes() + values.astype(_VALUE).tobytes()


def unpack(blobs: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """Return the features (N, D) in float32, and the views (N, V, E) in float16."""
    if not blobs:
        return np.empty((0, 0), np.float32), np.empty((0, 0, 0), _VALUE)
    count, width = np.frombuffer(blobs[0], _SHAPE, 2).tolist()
    rows = np.frombuffer(b"".join(blobs), _VALUE).reshape(len(blobs), -1)[:, 2:]
    final = rows.shape[1] - count * width
    return rows[:, :final].astype(np.float32), rows[:, final:].reshape(len(blobs), count, width)
