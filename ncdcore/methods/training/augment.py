"""Augmentation of whole batches, on their device. Images are (B, S, S, 3) uint8."""

import torch
from torch import Tensor


def random_crops(images: Tensor, size: int, padding: int, flip: bool) -> Tensor:
    """Mirror-pad, crop and flip each image in its own way, in one gather."""
    count, side, device = len(images), images.shape[1], images.device
    corners = torch.randint(-padding, side + padding - size + 1, (2, count, 1), device=device)
    rows, columns = _reflect(corners + torch.arange(size, device=device), side)  # (B, size) each
    if flip:
        columns = torch.where(torch.rand(count, 1, device=device) < 0.5, columns.flip(1), columns)
    image = torch.arange(count, device=device)
    return images[image[:, None, None], rows[:, :, None], columns[:, None, :]]


def rotations(images: Tensor) -> Tensor:
    """Return all images at 90 degrees, then all at 180, then at 270: (3B, S, S, 3)."""
    return torch.cat([images.rot90(turns, (1, 2)) for turns in (1, 2, 3)])


def to_floats(images: Tensor) -> Tensor:
    """Return (B, 3, S, S) in [0, 1]. The memory stays channels-last."""
    return images.permute(0, 3, 1, 2) / 255


def _reflect(positions: Tensor, side: int) -> Tensor:
    return side - 1 - (side - 1 - positions.abs()).abs()
