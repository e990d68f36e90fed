"""Run DINOv2's linear layers on AMX, the matrix unit of recent Xeons."""

import torch
from torch import Tensor, nn


class ReorderedLinear(nn.Module):
    """A layer whose weights are put in oneDNN's order once, and not for each batch.

    With `gelu`, that is applied while the product is still in the registers.
    """

    def __init__(self, layer: nn.Module, gelu: bool = False) -> None:
        super().__init__()
        weight, self.bias = (layer.get_parameter(name).detach() for name in ("weight", "bias"))
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous())
        self.activation = ("gelu", (), "none") if gelu else ("none", (), "")  # no approximation

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(tokens, self.weight, self.bias, *self.activation)
