"""Between a trained module and its saved `Network`, and from there to any images' features."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from ncdcore.errors import CuratorError
from ncdcore.features.backbone import Backbone
from ncdcore.methods.interface import Workspace
from ncdcore.methods.training.augment import to_floats
from ncdcore.methods.training.encoders import TunedBackbone
from ncdcore.methods.training.hardware import Hardware
from ncdcore.methods.training.laptop.small_backbone import SmallBackbone
from ncdcore.methods.training.network import Architecture, Network
from ncdcore.methods.training.resnet import ResNet18
from ncdcore.progress import Progress

BATCH = 32


def saved(module: nn.Module, architecture: Architecture) -> Network:
    """Keep all but those of the backbone's weights that were frozen."""
    learned = {name for name, value in module.named_parameters() if value.requires_grad}
    weights = {
        name: value.cpu().contiguous().numpy().copy()
        for name, value in module.state_dict().items()
        if name in learned or not name.startswith("backbone.")
    }
    return Network(architecture, weights)


def restored(network: Network, backbone: Callable[[], Backbone] | None) -> nn.Module:
    """A float32 module on the CPU, which returns the tuned features (B, d).

    It takes images (B, 3, side, side) in [0, 1] or, where `side` is 0, frozen features (B, D).
    """
    shape, weights = network.architecture, network.weights
    module: nn.Module
    if shape.kind == "resnet18":
        module = ResNet18(shape.width, shape.stem_stride)
    elif shape.kind == "small-backbone":
        assert backbone is not None
        module = SmallBackbone(backbone(), shape)
    elif shape.kind == "adapter":
        module = TunedBackbone(nn.Identity(), weights["centre"], whole=True)
    else:
        assert backbone is not None
        module = TunedBackbone(backbone(), weights["centre"], shape.kind == "backbone")
    held = module.state_dict()
    if any(name not in held or held[name].shape != each.shape for name, each in weights.items()):
        raise CuratorError("The trained weights are of another backbone. Give the same one.")
    module.load_state_dict({name: torch.tensor(each) for name, each in weights.items()}, False)
    return module.eval()


@torch.no_grad()
def tuned_features(network: Network, features: np.ndarray, workspace: Workspace) -> np.ndarray:
    """(N, d) for the images with these frozen features, which `workspace.pixels` reads."""
    hardware, side = Hardware.named(workspace.device), network.architecture.side
    module, parts = hardware.place(restored(network, workspace.backbone)), []
    for start in range(0, len(features), BATCH):
        workspace.report(Progress("Applying the trained network", start, len(features)))
        rows = np.arange(start, min(start + BATCH, len(features)))
        if not side:
            parts.append(module(hardware.send(features[rows].astype(np.float32))))
            continue
        assert workspace.pixels is not None
        with hardware.autocast():
            parts.append(module(to_floats(hardware.send(workspace.pixels(rows, side)))).float())
    return torch.cat(parts).cpu().numpy()
