"""Eqs. 4 and 6 to 11. Masks stand in for subsets of the batch, so that every shape is fixed."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from ncdcore.methods.interface import NONE
from ncdcore.methods.training.guidance import target_loss

EPSILON = 1e-7


def pair_loss(cluster_logits: Tensor, pair_labels: Tensor, pairs: Tensor) -> Tensor:
    """Eq. 4. (B, new), (B, B), (B, B) bool"""
    probabilities = cluster_logits.softmax(1)
    agreement = (probabilities @ probabilities.T).clamp(max=1)
    together, apart = (agreement + EPSILON).log(), (1 - agreement + EPSILON).log()
    return -masked_mean(pair_labels * together + (1 - pair_labels) * apart, pairs)


def cross_entropy(mixed_logits: Tensor, labels: Tensor) -> Tensor:
    """Either sum of Eq. 6, over the whole batch's size. (B, known + new), (B,) with NONE"""
    return target_loss(mixed_logits, labels) / len(labels)


def pseudo_labels(cluster_logits: Tensor, known: int, unlabelled: Tensor) -> Tensor:
    """Eq. 7; NONE for the other images."""
    return torch.where(unlabelled, known + cluster_logits.argmax(1), NONE)


def consistency_loss(logits: Tensor, other_view: Tensor, images: Tensor) -> Tensor:
    """Either sum of Eq. 8, averaged over the classes too. (B, C), (B, C), (B,) bool"""
    return masked_mean((logits.softmax(1) - other_view.softmax(1)).square().mean(1), images)


def rotation_loss(rotation_logits: Tensor) -> Tensor:
    """Eq. 9, averaged over the 4B images, which come in one block for each angle. (4B, 4)"""
    count = len(rotation_logits)
    turns = torch.arange(count, device=rotation_logits.device) // (count // 4)
    return F.cross_entropy(rotation_logits, turns)


def total_loss(discovery: Tensor, rotation: Tensor, rotation_weight: float) -> Tensor:
    """Eq. 10, where `discovery` is L_BCE + L_CE + beta L_MSE."""
    return (1 - rotation_weight) * discovery + rotation_weight * rotation


def ramp(epoch: float, length: float) -> float:
    """Eq. 11; it stays at 1 after its end."""
    return math.exp(-5 * (1 - min(epoch / length, 1)) ** 2)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)
