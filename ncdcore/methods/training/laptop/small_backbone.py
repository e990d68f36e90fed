"""The backbone on small images, which a CPU can train in minutes."""

import inspect
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ncdcore.features.backbone import Backbone
from ncdcore.features.views import View
from ncdcore.methods.training.augment import symmetric_views
from ncdcore.methods.training.encoders import LAST_BLOCKS, blocks
from ncdcore.methods.training.network import Architecture

POOLINGS = (View(1, False), View(1, False, reach=0.22))  # all patches, and those near the centre


class SmallBackbone(nn.Module):
    """Images (B, 3, side, side) in [0, 1] -> standardised features (B, d) of length 1.

    Out of training they are the mean over some turns and flips, where those keep the class.
    """

    centre: Tensor
    scale: Tensor

    def __init__(self, backbone: Backbone, architecture: Architecture) -> None:
        super().__init__()
        self.backbone, self.architecture = backbone, architecture
        self._options = _resizing_options(backbone.model)
        if architecture.side == backbone.size:  # All blocks at full size would take too long.
            backbone.requires_grad_(not blocks(backbone))
            for block in blocks(backbone)[-LAST_BLOCKS:]:
                block.requires_grad_(True)
        with torch.no_grad():
            width = self.pooled(torch.zeros(1, 3, architecture.side, architecture.side)).shape[1]
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def train(self, mode: bool = True) -> "SmallBackbone":
        """Keep the pretrained batch statistics, and use no dropout."""
        super().train(False)
        self.training = mode
        return self

    def forward(self, images: Tensor) -> Tensor:
        shape = self.architecture
        views = [images] if self.training else symmetric_views(images, shape.turns, shape.flips)
        return self.standardised(torch.stack([self.pooled(view) for view in views]).mean(0))

    def standardised(self, pooled: Tensor) -> Tensor:
        return F.normalize((pooled - self.centre) * self.scale)

    def pooled(self, images: Tensor) -> Tensor:
        output = self.backbone.model(pixel_values=self.backbone.normalise(images), **self._options)
        if (states := getattr(output, "last_hidden_state", None)) is None:
            return output.pooler_output.float()
        tokens = states if states.ndim == 3 else states.flatten(2).mT
        first = [F.layer_norm(tokens[:, 0], tokens.shape[-1:])] if states.ndim == 3 else []
        return torch.cat([*first, *(pooling.of(tokens) for pooling in POOLINGS)], 1).float()

    @torch.no_grad()
    def standardise_like(self, pooled: Tensor) -> None:
        variance = pooled.var(0, correction=0)
        self.centre.copy_(pooled.mean(0))
        self.scale.copy_((variance + variance.mean() / 10 + 1e-12).rsqrt())

    def speed_up_on_cpu(self) -> None:
        """There, the backward pass of torch's fused attention takes longer than all the rest."""
        model: Any = self.backbone.model
        if getattr(getattr(model, "config", None), "_attn_implementation", None) == "sdpa":
            model.set_attn_implementation("eager")


def takes_side(backbone: Backbone, side: int) -> bool:
    """Some models insist on the size that they were trained at."""
    with suppress(AssertionError, RuntimeError, ValueError), torch.no_grad():
        backbone.model(torch.zeros(1, 3, side, side), **_resizing_options(backbone.model))
        return True
    return False


def patch_side(backbone: Backbone) -> int:
    """That of the first convolution's stride. An input's side should be a multiple of it."""
    return next((m.stride[0] for m in backbone.modules() if isinstance(m, nn.Conv2d)), 1)


def _resizing_options(model: nn.Module) -> dict[str, bool]:
    name = "interpolate_pos_encoding"
    return {name: True} if name in inspect.signature(model.forward).parameters else {}
