"""Small problems, with features and pixels that both show the class."""

from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image

from ncdcore.methods.interface import NONE, Problem

PER_CLASS = 20


@dataclass(frozen=True)
class Toy:
    """Classes 0 and 1 are known and half labelled; 2, 3 and 4 are new."""

    truth: np.ndarray
    features: np.ndarray
    images: np.ndarray

    def problem(self, **more) -> Problem:
        labelled = (self.truth < 2) & (np.arange(len(self.truth)) % 2 == 0)
        labels = np.where(labelled, self.truth, NONE)
        return Problem.from_labels(self.features, labels, **{"new_classes": 3, **more})

    def pixels(self, rows: np.ndarray, side: int) -> np.ndarray:
        return np.stack(
            [Image.fromarray(image).resize((side, side)) for image in self.images[rows]]
        )


@pytest.fixture(scope="session")
def toy() -> Toy:
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(5), PER_CLASS)
    features = 4 * np.eye(32)[truth] + 0.25 * rng.normal(size=(len(truth), 32))
    colours = np.array([[200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 200, 0], [0, 200, 200]])
    images = colours[truth, None, None] + rng.integers(0, 50, (len(truth), 16, 16, 3))
    images[:, :4] //= 4  # A dark top edge, so that a rotation shows.
    return Toy(truth, features.astype(np.float32), images.astype(np.uint8))
