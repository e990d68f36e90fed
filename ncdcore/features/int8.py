"""Run DINOv2's linear layers on 8-bit integers, for CPUs that have VNNI but no bfloat16."""

import torch
from torch import Tensor, nn

TOP = 127  # the largest int8 whose negative is one too


def has_fast_int8(device: torch.device) -> bool:
    """AVX-512 VNNI, the only kind on which torch's integer product has been timed."""
    return device.type == "cpu" and torch.cpu._is_vnni_supported()


def quantise(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear):
                setattr(parent, name, _Int8Linear(layer))


class _Int8Linear(nn.Module):
    """Each token and each output has its own scale. DINOv2's outliers spoil a shared one."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight, scale = _rounded(layer.weight.detach())
        self.weight, self.scale, self.bias = weight.T, scale.T, layer.bias

    def forward(self, tokens: Tensor) -> Tensor:
        whole, scale = _rounded(tokens.flatten(0, -2))
        if has_fast_int8(tokens.device):
            sums = torch._int_mm(whole, self.weight)
            product = sums.view(torch.float32).copy_(sums)  # In place, it stays in the cache.
        else:  # The same sums, for a project that has moved to another machine.
            product = whole.float() @ self.weight.float()
        torch.addcmul(self.bias, product.mul_(scale), self.scale, out=product)
        return product.unflatten(0, tokens.shape[:-1])


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """(N, D) -> integers (N, D), and the scale (N, 1) that restores them"""
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    scale = largest.clamp_min(1e-20) / TOP
    return (rows * scale.reciprocal()).round_().to(torch.int8), scale
