"""Further features from the same forward pass: statistics over the patches at earlier depths.

The final layer is trained to ignore texture and detail, which is often what a specialist looks at.
"""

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

    def layer(self, layers: int) -> int:
        """Its place among the outputs of so many blocks, the input to the first being 0."""
        return round(self.depth * layers)

    def of(self, patches: Tensor) -> Tensor:
        """(B, T, C) -> (B, C). Each patch is normalised first, since a few have huge values."""
        normalised = F.layer_norm(patches, patches.shape[-1:], eps=1e-6).float()
        mean = normalised.mean(1)
        if not self.deviation:
            return mean
        return (normalised.square_().mean(1) - mean.square()).clamp_min(0).sqrt()


VIEWS = (View(11 / 12, False), View(8 / 12, True), View(6 / 12, False), View(4 / 12, True))


def stacked(views: Sequence[Tensor], final: int) -> Tensor:
    """(B, V, E): each view is cut or padded to its share of what `final` values leave over."""
    width = (BUDGET - min(final, FINAL_AT_MOST)) // len(views)
    width = min(width, max(view.shape[1] for view in views))
    return torch.stack([F.pad(view, (0, width - view.shape[1])) for view in views], 1)
