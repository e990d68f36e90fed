"""Augmentation of whole batches, on their device. Images are (B, S, S, 3) uint8."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

# The most that `warped` changes: small enough to keep a size or a shade that marks a class.
ZOOM = 0.15  # in logs
TILT = 0.15  # radians
SHIFT = 0.12  # of half the side
LIGHT = 0.1  # brightness and contrast, in logs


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


def warped(images: Tensor, turns: bool, flips: bool) -> Tensor:
    """Zoom, tilt, shift and light each image in its own way; return them as `to_floats` does."""
    count, floats = len(images), to_floats(images)
    zoom, tilt, across, down, contrast, light, mirror, quarter = (
        2 * torch.rand(8, count, device=images.device) - 1
    )
    angle = TILT * tilt + turns * (2 * quarter).floor() * math.pi / 2
    cos, sin = (ZOOM * zoom).exp() * angle.cos(), (ZOOM * zoom).exp() * angle.sin()
    side = torch.where(flips & (mirror < 0), -1, 1)
    affine = torch.stack([side * cos, -sin, SHIFT * across, side * sin, cos, SHIFT * down], 1)
    grid = F.affine_grid(affine.view(count, 2, 3), list(floats.shape), align_corners=False)
    moved = F.grid_sample(floats, grid, padding_mode="reflection", align_corners=False)
    contrast, light = ((LIGHT * each).exp().view(count, 1, 1, 1) for each in (contrast, light))
    mean = moved.mean((1, 2, 3), keepdim=True)
    return (((moved - mean) * contrast + mean) * light).clamp(0, 1)


def symmetric_views(images: Tensor, turns: bool, flips: bool) -> list[Tensor]:
    """Images (B, 3, S, S) as they are and, if that keeps their class, turned and mirrored."""
    turned = images.transpose(2, 3).flip(2) if turns else images
    return [images, turned.flip(3) if flips else turned] if turns or flips else [images]


def to_floats(images: Tensor) -> Tensor:
    """Return (B, 3, S, S) in [0, 1]. The memory stays channels-last."""
    return images.permute(0, 3, 1, 2) / 255


def _reflect(positions: Tensor, side: int) -> Tensor:
    return side - 1 - (side - 1 - positions.abs()).abs()
