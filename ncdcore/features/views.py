"""Further features from the same forward pass: statistics over the patches at earlier depths.

The final layer is trained to ignore texture and detail, which is often what a specialist looks at.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from ncdcore.features.packing import BUDGET, FINAL_AT_MOST


@dataclass(frozen=True)
class View:
    depth: float  # as a share of the backbone's blocks or stages
    deviation: bool  # over the patches; otherwise their mean
    # The deviation of a Gaussian that weighs the patches by their place, as a share of the side.
    reach: float = math.inf

    def layer(self, layers: int) -> int:
        """Its place among the outputs of so many blocks, the input to the first being 0."""
        return round(self.depth * layers)

    def of(self, tokens: Tensor) -> Tensor:
        """(B, T, C) -> (B, C). The square of patches comes last, after any other tokens.

        Each patch is normalised first, since a few have huge values.
        """
        side = math.isqrt(tokens.shape[1])
        patches = F.layer_norm(tokens[:, -(side**2) :], tokens.shape[-1:], eps=1e-6).float()
        offsets = ((torch.arange(side, device=tokens.device) + 0.5) / side - 0.5) / self.reach
        weights = (-(offsets[:, None] ** 2 + offsets**2) / 2).flatten().softmax(0)
        mean = weights @ patches
        if not self.deviation:
            return mean
        return (weights @ patches.square_() - mean.square()).clamp_min(0).sqrt()


VIEWS = (
    View(11 / 12, False),
    View(8 / 12, True),
    View(6 / 12, False),
    View(4 / 12, True),
    # Instruments and detectors centre their object, and its surroundings are then only noise.
    View(6 / 12, True, reach=0.12),
    View(6 / 12, False, reach=0.22),
)


def stacked(views: Sequence[Tensor], final: int) -> Tensor:
    """(B, V, E): each view is cut or padded to its share of what `final` values leave over."""
    width = (BUDGET - min(final, FINAL_AT_MOST)) // len(views)
    width = min(width, max(view.shape[1] for view in views))
    return torch.stack([F.pad(view, (0, width - view.shape[1])) for view in views], 1)
