"""Arrays in the project folder: plain `.npy`, never pickles."""

from pathlib import Path

import numpy as np

from ncdcore.errors import CuratorError
from ncdcore.files.atomic import replacing


def save_array(path: Path, array: np.ndarray) -> None:
    with replacing(path) as file:
        np.save(file, array, allow_pickle=False)


def load_array(path: Path) -> np.ndarray:
    """Map the file into memory, read-only."""
    try:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (OSError, ValueError, EOFError) as error:
        raise CuratorError(
            f"The project's file {path} is missing or damaged. Restore it from a copy."
        ) from error


def padded(array: np.ndarray, rows: int, value: float = 0) -> np.ndarray:
    """Extend an array that was saved before images were added to the project."""
    if len(array) >= rows:
        return array[:rows]
    return np.pad(
        array, [(0, rows - len(array))] + [(0, 0)] * (array.ndim - 1), constant_values=value
    )
