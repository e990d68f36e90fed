"""Trainable feature extractors that start from the pretrained backbone.

Each starts out as the cached features, centred and scaled to length 1.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ncdcore.errors import CuratorError
from ncdcore.features.backbone import Backbone
from ncdcore.methods.interface import Workspace
from ncdcore.methods.training.hardware import Hardware
from ncdcore.methods.training.inputs import FeatureInputs, Framing, Inputs, PixelInputs
from ncdcore.methods.training.loop import diverged
from ncdcore.methods.training.network import Architecture
from ncdcore.progress import Progress, Report

Depth = Literal["adapter", "last-blocks", "backbone"]

ADAPTER_RANK = 64  # too few weights to learn a small collection by heart
LAST_BLOCKS = 2  # The earlier ones hold what all photos share.


class Adapter(nn.Module):
    """A low-rank residual layer over centred features."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.down = nn.Linear(dimensions, ADAPTER_RANK)
        self.up = nn.Linear(ADAPTER_RANK, dimensions, bias=False)
        nn.init.normal_(self.down.weight)  # The input has length 1, not variance 1.
        nn.init.zeros_(self.up.weight)

    def forward(self, features: Tensor) -> Tensor:
        features = F.normalize(features)
        return F.normalize(features + self.up(F.relu(self.down(features))) / ADAPTER_RANK**0.5)


class TunedBackbone(nn.Module):
    """The backbone with its last blocks, or all of it, free to learn, and an adapter on top.

    With `nn.Identity` for the backbone, it is the adapter alone, and takes the frozen features.
    """

    centre: Tensor

    def __init__(self, backbone: nn.Module, centre: np.ndarray, whole: bool) -> None:
        super().__init__()
        self.backbone = backbone.requires_grad_(whole)
        self.adapter = Adapter(len(centre))
        self.register_buffer("centre", torch.from_numpy(centre))
        if not whole:
            for block in blocks(backbone)[-LAST_BLOCKS:]:
                block.requires_grad_(True)

    def train(self, mode: bool = True) -> "TunedBackbone":
        """Keep the pretrained batch statistics: small batches of two domains would spoil them."""
        super().train(False)
        return self

    def forward(self, images: Tensor) -> Tensor:
        if isinstance(self.backbone, Backbone) and images.shape[-1] != self.backbone.size:
            images = F.interpolate(images, self.backbone.size, mode="bilinear")
        return self.adapter(self.backbone(images).float() - self.centre)


def blocks(model: nn.Module) -> list[nn.Module]:
    """Find the repeated blocks of any architecture, first to last.

    They are the members of the innermost lists that hold only compound modules of one type.
    """
    inner = [block for child in model.children() for block in blocks(child)]
    if inner or not isinstance(model, nn.ModuleList | nn.Sequential):
        return inner
    members = list(model)
    alike = len({type(member) for member in members}) == 1
    return members if alike and all(list(member.children()) for member in members) else []


def pretrained_encoder(
    depth: Depth, features: np.ndarray, flip: bool, workspace: Workspace, hardware: Hardware
) -> tuple[nn.Module, Inputs, Architecture]:
    centre = centre_of(features)
    if depth == "adapter":
        adapter = TunedBackbone(nn.Identity(), centre, whole=True)
        return adapter, FeatureInputs(features, centre, hardware), Architecture(depth)
    if workspace.backbone is None:
        raise CuratorError("There is no backbone to train. Use the adapter.")
    workspace.report(Progress("Loading the model"))
    backbone = workspace.backbone()
    if depth == "last-blocks" and not blocks(backbone):
        raise CuratorError(
            "Cannot find this backbone's last blocks. Train all of it, or the adapter."
        )
    framing = Framing.cropped(backbone.size, flip)
    inputs = PixelInputs(len(features), framing, workspace, hardware)
    tuned = TunedBackbone(backbone, centre, whole=depth == "backbone")
    return tuned, inputs, Architecture(depth, framing.side)


def parameter_groups(model: nn.Module, backbone_share: float) -> list[dict[str, object]]:
    """Group what learns; `share` is the part of the learning rate that a group gets."""
    learning = [(name, value) for name, value in model.named_parameters() if value.requires_grad]
    fresh = [value for name, value in learning if "backbone." not in name]
    pretrained = [value for name, value in learning if "backbone." in name]
    groups = [(fresh, 1.0), (pretrained, backbone_share)]
    return [{"params": values, "share": share} for values, share in groups if values]


def set_learning_rate(optimiser: torch.optim.Optimizer, rate: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = rate * group["share"]


@torch.no_grad()
def encode_all(
    encode: Callable[[Tensor], Tensor], inputs: Inputs, batch_size: int, report: Report
) -> Tensor:
    """Return the features (N, d) of all inputs, not augmented."""
    features: list[Tensor] = []
    for _, batch in inputs.batches(torch.arange(len(inputs)).split(batch_size)):
        report(Progress("Sorting the images", len(features) * batch_size, len(inputs)))
        features.append(encode(inputs.prepare(batch)))
    joined = torch.cat(features)
    if not joined.isfinite().all():
        raise diverged("in its last step")
    return joined


def centre_of(features: np.ndarray) -> np.ndarray:
    return np.asarray(features.mean(0, dtype=np.float64), np.float32)


def centred(features: np.ndarray) -> np.ndarray:
    return np.asarray(features - centre_of(features), np.float32)
