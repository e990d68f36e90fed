"""DINOv2's class token with less work than transformers' own forward pass, for inference only.

The positions are interpolated once, the three projections are one product, the layer scales are
folded into the weights, and the last block computes the class token alone.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ncdcore.features.backbone import Backbone
from ncdcore.features.views import VIEWS, View, stacked


def for_inference(backbone: Backbone) -> "Backbone | _Dinov2":
    """Return a module with the same features. It may share weights with the backbone."""
    config = getattr(backbone.model, "config", None)
    kind = [getattr(config, name, None) for name in ("model_type", "hidden_act", "use_swiglu_ffn")]
    return _Dinov2(backbone) if kind == ["dinov2", "gelu", False] else backbone


class _Dinov2(nn.Module):
    offsets: Tensor

    @torch.no_grad()
    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        model = backbone.model
        self.normalise = backbone.normalise
        self.patches = model.get_submodule("embeddings.patch_embeddings.projection")
        blank = torch.zeros(1, 3, backbone.size, backbone.size, device=backbone.mean.device)
        # What is added to the patches: the class token and the positions.
        offsets = model.get_submodule("embeddings")(blank)
        offsets[:, 1:] -= self.patches(blank).flatten(2).mT
        self.register_buffer("offsets", offsets)
        heads = model.config.num_attention_heads  # type: ignore[union-attr]
        layers = model.get_submodule("encoder.layer").children()
        self.blocks = nn.ModuleList(_Block(layer, heads) for layer in layers)  # type: ignore[arg-type]
        self.norm = model.get_submodule("layernorm")

    def forward(self, images: Tensor) -> Tensor:
        return self._run(images, ())[0]

    def with_views(self, images: Tensor) -> tuple[Tensor, Tensor]:
        features, views = self._run(images, VIEWS)
        return features, stacked(views, features.shape[1])

    def _run(self, images: Tensor, wanted: Sequence[View]) -> tuple[Tensor, list[Tensor]]:
        patches = self.patches(self.normalise(images).to(self.offsets.dtype)).flatten(2).mT
        tokens = F.pad(patches, (0, 0, 1, 0)) + self.offsets
        *blocks, last = self.blocks
        # The last block gives no patches, so no view is deeper than the one before it.
        depths = {view: min(view.layer(len(self.blocks)), len(blocks)) for view in wanted}
        views: dict[View, Tensor] = {}
        for depth, block in enumerate([None, *blocks]):
            tokens = tokens if block is None else block(tokens, tokens.shape[1])
            views |= {view: view.of(tokens) for view in wanted if depths[view] == depth}
        return self.norm(last(tokens, 1)[:, 0]), [views[view] for view in wanted]


class _Block(nn.Module):
    def __init__(self, layer: nn.Module, heads: int) -> None:
        super().__init__()
        query, key, value, out = _linears(layer.get_submodule("attention"))
        self.heads = heads
        self.norm1, self.norm2 = layer.get_submodule("norm1"), layer.get_submodule("norm2")
        self.widen, narrow = _linears(layer.get_submodule("mlp"))
        self.qkv = _joined([query, key, value], 1)
        self.out = _joined([out], layer.get_parameter("layer_scale1.lambda1"))
        self.narrow = _joined([narrow], layer.get_parameter("layer_scale2.lambda1"))

    def forward(self, tokens: Tensor, kept: int) -> Tensor:
        """(B, T, D) -> the first `kept` tokens"""
        projected = self.qkv(self.norm1(tokens)).unflatten(2, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        mixed = _attention(query[:, :, :kept], key, value)
        tokens = self.out(mixed.transpose(1, 2).flatten(2)).add_(tokens[:, :kept])
        return self.narrow(F.gelu(self.widen(self.norm2(tokens)))).add_(tokens)


def _attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """On a CPU in bfloat16, two plain products take half the time of torch's fused kernel."""
    if query.device.type != "cpu" or query.dtype != torch.bfloat16:
        return F.scaled_dot_product_attention(query, key, value)
    query = (query * query.shape[-1] ** -0.5).contiguous()
    return (query @ key.contiguous().mT).softmax(-1) @ value.contiguous()


def _linears(module: nn.Module) -> list[nn.Linear]:
    return [layer for layer in module.modules() if isinstance(layer, nn.Linear)]


def _joined(layers: list[nn.Linear], scale: Tensor | int) -> nn.Linear:
    """One layer that gives the outputs of all side by side, times `scale`."""
    weight = torch.cat([layer.weight for layer in layers])
    bias = torch.cat([layer(weight.new_zeros(layer.in_features)) for layer in layers])
    joined = nn.Linear(weight.shape[1], len(weight), device="meta")
    joined.weight, joined.bias = nn.Parameter((weight.T * scale).T), nn.Parameter(bias * scale)
    return joined
