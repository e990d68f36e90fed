"""An image's features as bytes: with its views, at most 4 KB for any backbone.

Values are float16. Final features that are too many for that are rounded to 8 bits, or fewer.
"""

from collections.abc import Sequence

import numpy as np

LAYOUT = "views-2"  # Part of the cache key: change it when the views or their packing change.
BUDGET = 2046  # float16 values an image: with a header, 4 KB
FINAL_AT_MOST = BUDGET - 512  # The views share at least the rest.
_SHAPE, _VALUE = np.dtype("<u2"), np.dtype("<f2")
_ROUNDED = 0x8000  # set in the number of views
_RANGE = np.dtype([("count", "<u2"), ("low", "<f4"), ("step", "<f4")])


def pack(features: np.ndarray, views: np.ndarray) -> bytes:
    """(D,), (V, E) -> the numbers V and E, the features, and the views."""
    final = compact(features[None])
    shape = views.shape[0] | _ROUNDED * (final.dtype == np.uint8), views.shape[1]
    return np.array(shape, _SHAPE).tobytes() + final.tobytes() + _halved(views).tobytes()


def unpack(blobs: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """Return the features (N, D) in float32, and the views (N, V, E) in float16."""
    if not blobs:
        return np.empty((0, 0), np.float32), np.empty((0, 0, 0), _VALUE)
    marked, width = np.frombuffer(blobs[0], _SHAPE, 2).tolist()
    rounded, count = divmod(marked, _ROUNDED)
    rows = np.frombuffer(b"".join(blobs), np.uint8).reshape(len(blobs), -1)[:, 4:]
    final, views = np.split(rows, [rows.shape[1] - count * width * _VALUE.itemsize], 1)
    features = expanded(final if rounded else final.view(_VALUE)).astype(np.float32)
    return features, views.view(_VALUE).reshape(len(blobs), count, width)


def compact(features: np.ndarray) -> np.ndarray:
    """(N, D) -> float16 if that fits; otherwise rows of uint8, which `expanded` reads.

    The signed square roots are rounded, since most values are small and a few are large.
    """
    if features.shape[1] <= FINAL_AT_MOST:
        return _halved(features)
    return np.stack([_rounded(row) for row in features])


def expanded(saved: np.ndarray) -> np.ndarray:
    """The (N, D) float16 features that `compact` was given."""
    return np.stack([_restored(row) for row in saved]) if saved.dtype == np.uint8 else saved


def _bits(count: int) -> int:
    return min(8, 8 * (FINAL_AT_MOST * _VALUE.itemsize - _RANGE.itemsize) // count)


def _rounded(values: np.ndarray) -> np.ndarray:
    roots, bits = np.sign(values) * np.sqrt(np.abs(values, dtype=np.float32)), _bits(len(values))
    step = np.ptp(roots) / (2**bits - 1) or 1
    levels = np.rint((roots - roots.min()) / step).astype(np.uint8)
    header = np.array([(len(values), roots.min(), step)], _RANGE).view(np.uint8)
    digits = np.unpackbits(levels[:, None], axis=1, count=bits, bitorder="little")
    return np.concatenate([header, np.packbits(digits)])


def _restored(row: np.ndarray) -> np.ndarray:
    count, low, step = np.frombuffer(row[: _RANGE.itemsize].tobytes(), _RANGE).item()
    digits = np.unpackbits(row[_RANGE.itemsize :], count=count * _bits(count)).reshape(count, -1)
    roots = low + step * np.packbits(digits, axis=1, bitorder="little")[:, 0]
    return _halved(roots * np.abs(roots))


def _halved(values: np.ndarray) -> np.ndarray:
    largest = float(np.finfo(_VALUE).max)
    return values.clip(-largest, largest).astype(_VALUE)
