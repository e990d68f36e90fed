"""What the collection says about how to train on it: the input's size, and its symmetries."""

from collections.abc import Callable

import numpy as np
from torch import Tensor
from torch.nn import functional as F

from ncdcore.methods.auto.constants import SHARPNESS
from ncdcore.methods.training.advice import JUDGING_RIDGE
from ncdcore.methods.training.augment import to_floats
from ncdcore.numerics.kernel_ridge import kernel
from ncdcore.numerics.vectors import one_hot

SIDES = (84, 112)  # Less leaves a transformer too few patches, and more takes too long.
LOST_DETAIL = 0.02  # of an image's variance may go when it is reduced
TOLERATED_FALL = 0.1  # in accuracy; twice the noise on a hundred images


def input_side(images: Tensor, patch: int) -> int:
    """The least side that keeps the detail of most of these larger images (B, S, S, 3)."""
    whole = to_floats(images)
    for side in SIDES:
        reduced = F.interpolate(whole, side, mode="bicubic", antialias=True)
        error = F.interpolate(reduced, whole.shape[-1], mode="bicubic") - whole
        lost = error.square().mean((1, 2, 3)) / (whole.var((2, 3)).mean(1) + 1e-6)
        if lost.median() <= LOST_DETAIL:
            break
    return max(round(side / patch), 1) * patch


def symmetries(
    encode: Callable[[Tensor], np.ndarray], images: Tensor, classes: np.ndarray
) -> tuple[bool, bool]:
    """Whether images (B, S, S, 3) keep their class under a quarter turn, and under a mirror.

    They do if the changed ones are classified about as well as the others. Images that have an
    upright are never mirrored: a pretrained model hardly tells left from right, but a reader does.
    """
    points = encode(images)
    inverse = np.linalg.inv(kernel(points, points, SHARPNESS) + JUDGING_RIDGE * np.eye(len(points)))
    coefficients = inverse @ one_hot(classes, classes.max() + 1).toarray()

    def accuracy(changed: np.ndarray) -> float:
        """Kernel ridge regression, with each image's own original left out."""
        near = kernel(changed, points, SHARPNESS)
        own = np.einsum("ij,ji->i", near, inverse) / inverse.diagonal()
        scores = near @ coefficients - own[:, None] * coefficients
        return float((scores.argmax(1) == classes).mean())

    least = accuracy(points) - TOLERATED_FALL
    turns = accuracy(encode(images.rot90(1, (1, 2)))) >= least
    return turns, turns and accuracy(encode(images.flip(2))) >= least
