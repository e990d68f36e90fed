"""Many files as one array, for a method that trains on pixels."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ncdcore.errors import UnreadableImageError
from ncdcore.images.decode import square_pixels
from ncdcore.images.files import ImageFile


def read_pixels(files: Sequence[ImageFile], side: int) -> np.ndarray:
    """Return (N, side, side, 3) uint8, decoded on all cores."""

    def read(file: ImageFile) -> np.ndarray:
        try:
            return square_pixels(file.picture(side), side)
        except UnreadableImageError as error:
            raise file.lost(error) from error

    with ThreadPoolExecutor() as pool:
        return np.stack(list(pool.map(read, files)))
