"""Arrays in the project folder: plain `.npy`, never pickles."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

from ncdcore.errors import CuratorError, DamagedFileError
from ncdcore.files.atomic import replacing


def save_array(path: Path, array: np.ndarray) -> None:
    with replacing(path) as file:
        np.save(file, array, allow_pickle=False)


def load_array(path: Path, mapped: bool = True) -> np.ndarray:
    """Map the file into memory, read-only. Windows cannot replace a file while it is `mapped`."""
    if (array := load_if_whole(path, mapped)) is None:
        raise DamagedFileError(
            f"The project's file {path} is missing or damaged. Your decisions are safe. "
            "To repair it, use Check on the Start screen, or 'ncd check'."
        )
    return array


def load_if_whole(path: Path, mapped: bool = True) -> np.ndarray | None:
    """For a file that can be made again: None if it is missing or damaged."""
    try:
        return np.asarray(np.load(path, mmap_mode="r" if mapped else None, allow_pickle=False))
    except (FileNotFoundError, ValueError, EOFError, TokenError):
        return None
    except OSError as error:
        raise CuratorError(f"Cannot read {path} ({error.strerror or error}).") from error


def padded(array: np.ndarray, rows: int, value: float = 0) -> np.ndarray:
    """Extend an array that was saved before images were added to the project."""
    if len(array) >= rows:
        return array[:rows]
    return np.pad(
        array, [(0, rows - len(array))] + [(0, 0)] * (array.ndim - 1), constant_values=value
    )
