"""Pretrained vision models from transformers or timm, behind one call."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import huggingface_hub.constants
import timm
import torch
import transformers
from torch import Tensor, nn

from ncdcore.errors import CuratorError
from ncdcore.features.views import VIEWS, stacked

Loaded = TypeVar("Loaded")


class Backbone(nn.Module):
    """Maps images (B, 3, size, size) with values in [0, 1] to features (B, D)."""

    mean: Tensor
    std: Tensor

    def __init__(self, model: nn.Module, processor: Any, pooled: bool) -> None:
        super().__init__()
        self.model = model
        self.pooled = pooled
        self.size, mean, std = _input_format(processor)
        self.register_buffer("mean", torch.tensor(mean).view(1, -1, 1, 1))
        self.register_buffer("std", torch.tensor(std).view(1, -1, 1, 1))

    def normalise(self, images: Tensor) -> Tensor:
        return (images - self.mean) / self.std

    def forward(self, images: Tensor) -> Tensor:
        return self._features(self._run(images))

    def with_views(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Return the features (B, D) and views (B, V, E): none if the model hides its layers."""
        timm_model = getattr(self.model, "timm_model", None)
        has_states = timm_model is None or hasattr(timm_model, "forward_intermediates")
        output = self._run(images, output_hidden_states=has_states)
        features, states = self._features(output), getattr(output, "hidden_states", None)
        if not states:
            return features, features.new_zeros(len(features), 0, 0)
        patches = (
            state if state.ndim == 3 else state.flatten(2).mT
            for state in (states[view.layer(len(states) - 1)] for view in VIEWS)
        )
        views = [view.of(each) for view, each in zip(VIEWS, patches, strict=True)]
        return features, stacked(views, features.shape[1])

    def _run(self, images: Tensor, **options: bool) -> Any:
        pixels = self.normalise(images).to(next(self.model.parameters()).dtype)
        return self.model(pixel_values=pixels, **options)

    def _features(self, output: Any) -> Tensor:
        if self.pooled and getattr(output, "pooler_output", None) is not None:
            return output.pooler_output.flatten(1)
        hidden: Tensor = output.last_hidden_state
        return hidden[:, 0] if hidden.ndim == 3 else hidden.mean((2, 3))


def load_backbone(name: str) -> Backbone:
    """Load a model by its hub name, by its timm name, or from a folder, in float32 on the CPU."""
    try:
        return from_disk_or_hub(partial(_load, _source(name)))
    except OSError as error:
        raise CuratorError(
            f"Cannot download or find the model '{name}'. Check its name and your connection to "
            "huggingface.co, or copy the model to this machine and give its folder as the backbone."
        ) from error
    except (ValueError, RuntimeError, ImportError) as error:
        raise CuratorError(
            f"'{name}' is not a vision model that can be loaded ({str(error).splitlines()[0]}). "
            "Choose a timm or transformers image model, such as facebook/dinov2-small."
        ) from error


def from_disk_or_hub(load: Callable[[dict[str, Any]], Loaded]) -> Loaded:
    """A model that is on disk needs no network, and no wait for one that is down."""
    # Otherwise the hub's client calls home to describe its caller, even for a model on disk.
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return load({"local_files_only": True, "trust_remote_code": False})
    except (OSError, TypeError, ValueError):  # Which one depends on the file that is missing.
        return load({"trust_remote_code": False})


def _source(name: str) -> str:
    if not Path(name).is_dir() and timm.is_model(name):
        config = timm.models.get_pretrained_cfg(name)
        return (config and config.hf_hub_id) or name
    return name


def _load(source: str, options: dict[str, Any]) -> Backbone:
    processor = transformers.AutoImageProcessor.from_pretrained(source, **options)
    model, loading = transformers.AutoModel.from_pretrained(
        source, output_loading_info=True, dtype=torch.float32, **options
    )
    # A classifier's checkpoint has no pooling layer, and transformers fills it with random weights.
    pooled = not any("pooler" in key for key in loading["missing_keys"])
    return Backbone(getattr(model, "vision_model", model), processor, pooled).eval()


def _input_format(processor: Any) -> tuple[int, list[float], list[float]]:
    """Return the side, mean and standard deviation that the model was trained with."""
    if config := getattr(processor, "data_config", None):
        return config["input_size"][-1], config["mean"], config["std"]
    size = processor.crop_size if getattr(processor, "do_center_crop", False) else processor.size
    side = size.get("height") or size.get("shortest_edge")
    if not getattr(processor, "do_normalize", False):
        return side, [0.0], [1.0]
    return side, processor.image_mean, processor.image_std
