"""One object's place in a picture."""

import math
from typing import NamedTuple

from PIL import Image

MARGIN = 0.1  # Of the box's longer side, all round: detectors cut off tails and antennae.


class Box(NamedTuple):
    """In shares of the upright picture's width and height, from its top left corner."""

    left: float
    top: float
    width: float
    height: float

    def __str__(self) -> str:
        return " ".join(f"{value:.6f}" for value in self)

    def corners(self, size: tuple[int, int], margin: float = 0) -> tuple[int, int, int, int]:
        """Left, top, right and bottom in a picture of this size; one pixel at least."""
        across, down = size
        extra = margin * max(self.width * across, self.height * down)
        left = min(max(round(self.left * across - extra), 0), across - 1)
        top = min(max(round(self.top * down - extra), 0), down - 1)
        right = min(round((self.left + self.width) * across + extra), across)
        bottom = min(round((self.top + self.height) * down + extra), down)
        return left, top, max(right, left + 1), max(bottom, top + 1)

    def crop(self, picture: Image.Image) -> Image.Image:
        return picture.crop(self.corners(picture.size, MARGIN))

    def whole_side(self, side: int) -> int:
        """How large the picture's sides must be for the box's to be at least `side`."""
        return math.ceil(side / min(self.width, self.height))
