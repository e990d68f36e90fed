"""Models that must be called in a way of their own, each behind transformers' usual call."""

import math
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def adapted(model: Any) -> nn.Module:
    family = {"vit_mae": Unmasked, "siglip2_vision_model": NaFlex}.get(model.config.model_type)
    return family(model) if family else model


class Unmasked(nn.Module):
    """ViT-MAE drops three patches in four at random, and shuffles the rest, also in inference."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        model.config.mask_ratio = 0.0

    def forward(self, pixel_values: Tensor, **options: bool) -> Any:
        patches = (pixel_values.shape[-1] // self.model.config.patch_size) ** 2
        order = torch.arange(patches, device=pixel_values.device).expand(len(pixel_values), -1)
        return self.model(pixel_values=pixel_values, noise=order.float(), **options)


class NaFlex(nn.Module):
    """SigLIP 2 NaFlex takes a list of flattened patches, with the shape of their grid."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixel_values: Tensor, **options: bool) -> Any:
        size = self.model.config.patch_size
        # (B, 3, H, W) -> (B, patches, size * size * 3), with the channels last
        patches = F.unfold(pixel_values, size, stride=size).unflatten(1, (3, -1))
        patches = patches.permute(0, 3, 2, 1).flatten(2)
        grid = torch.full((len(patches), 2), math.isqrt(patches.shape[1]))
        return self.model(patches, patches.new_ones(patches.shape[:2]).int(), grid, **options)


class OpenClip(nn.Module):
    """The image tower of an open_clip model, such as BioCLIP."""

    def __init__(self, visual: Any) -> None:
        super().__init__()
        self.visual = visual

    def forward(self, pixel_values: Tensor, output_hidden_states: bool = False) -> Any:
        if not output_hidden_states:
            return SimpleNamespace(pooler_output=self.visual(pixel_values))
        output = self.visual.forward_intermediates(pixel_values)
        states = output["image_intermediates"]
        # The first stands in for the input of the first block, which is not given.
        return SimpleNamespace(
            pooler_output=output["image_features"], hidden_states=[states[0], *states]
        )
