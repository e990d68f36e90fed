"""The feature memory, and the clusters and prototypes drawn from it: Eqs. 1 to 4."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ncdcore.methods.interface import NONE

K_MEANS_ROUNDS = 10  # It starts from the last epoch's clusters, so it has little left to do.


def remembered(memory: Tensor, features: Tensor, momentum: float) -> Tensor:
    """Eq. 2. (B, d), (B, d)"""
    return momentum * memory + (1 - momentum) * features.detach()


def prototypes(vectors: Tensor, groups: Tensor, count: int) -> Tensor:
    """Eqs. 3 and 4: each group's mean direction, or 0 if it is empty. (N, d), (N,) -> (count, d)"""
    return F.normalize(vectors.new_zeros(count, vectors.shape[1]).index_add_(0, groups, vectors))


def k_means(vectors: Tensor, centres: Tensor, pinned: Tensor) -> tuple[Tensor, Tensor]:
    """Spherical k-means from the given centres; returns the clusters (N,) and their prototypes.

    `pinned` (N,) holds the cluster that an image must be in, or NONE.
    """
    for _ in range(K_MEANS_ROUNDS):
        clusters = torch.where(pinned != NONE, pinned, (vectors @ centres.T).argmax(1))
        moved = prototypes(vectors, clusters, len(centres))
        centres = torch.where(moved.any(1, keepdim=True), moved, centres)
    return clusters, centres
