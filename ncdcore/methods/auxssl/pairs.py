"""Which unlabelled images belong together: Eqs. 2, 3 and 5, and the rivals of Table 5.

A batch mixes labelled and unlabelled images. `pairs` (B, B) marks where both are unlabelled, since
picking those rows out would give a shape that only the device knows.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from ncdcore.methods.auxssl.settings import Phase, Settings
from ncdcore.methods.interface import NONE

TOP_RANKS = 5  # AutoNovel's k
FAR = 1e9  # A squared distance that leaves a pair out of a softmax without making a NaN.
# A fitted neighbourhood holds this share of the images that a class has in a batch. The threshold
# lets in more than that, and beyond a whole class the pairs would be wrong.
NEIGHBOURHOOD_SHARE = 0.5


def pair_labels(
    features: Tensor, pairs: Tensor, new: int, settings: Settings, phase: Phase
) -> Tensor:
    """(B, B) targets for Eq. 4, among images of `new` classes."""
    if phase.likeness == "rank":
        return same_top_ranks(features)
    if phase.likeness == "cosine":
        return pair_targets(cosine_similarity(features), settings.threshold)
    distances = squared_distances(features)
    temperature: Tensor | float = settings.temperature
    if not settings.temperature:
        neighbours = NEIGHBOURHOOD_SHARE * pairs.diagonal().sum() / new
        temperature = fitted_temperature(distances, pairs, neighbours.clamp(min=1.5))
    probabilities = neighbour_probabilities(distances, pairs, temperature)
    return pair_targets(symmetric_similarity(probabilities), settings.threshold)


def squared_distances(features: Tensor) -> Tensor:
    """(B, d) -> (B, B)"""
    lengths = features.square().sum(1)
    return (lengths[:, None] + lengths - 2 * features @ features.T).clamp(min=0)


def neighbour_probabilities(
    distances: Tensor, pairs: Tensor, temperature: Tensor | float
) -> Tensor:
    """Eq. 2: row j holds p(i | j) over the other unlabelled images i."""
    others = pairs & ~torch.eye(len(pairs), dtype=torch.bool, device=pairs.device)
    return torch.where(others, -distances / temperature**2, -FAR).softmax(-1) * others


def symmetric_similarity(probabilities: Tensor) -> Tensor:
    """Eq. 3."""
    return (probabilities + probabilities.T) / 2


def pair_targets(similarity: Tensor, threshold: float) -> Tensor:
    """Eq. 5, with each image a pair with itself."""
    itself = torch.eye(len(similarity), dtype=torch.bool, device=similarity.device)
    return torch.where((similarity > threshold) | itself, 1, similarity)


def fitted_temperature(distances: Tensor, pairs: Tensor, perplexity: Tensor) -> Tensor:
    """The T at which images have `perplexity` neighbours on average, as SNE chooses it.

    All candidates are tried at once: a search would have to ask the device at each turn.
    """
    typical = ((distances * pairs).sum() / pairs.sum().clamp(min=1)).clamp(min=1e-12).sqrt()
    candidates = typical * 2 ** torch.linspace(-3.5, 0, 15, device=distances.device)
    probabilities = neighbour_probabilities(distances, pairs, candidates[:, None, None])
    entropy = torch.special.entr(probabilities).sum((1, 2)) / pairs.diagonal().sum().clamp(min=1)
    return candidates.gather(0, (entropy - perplexity.log()).abs().argmin()[None])


def cosine_similarity(features: Tensor) -> Tensor:
    """Variant 6a. Negative values, which only centred features have, count as 0."""
    directions = F.normalize(features)
    return (directions @ directions.T).clamp(0, 1)


def same_top_ranks(features: Tensor) -> Tensor:
    """Variant 6b: 1 where two images have the same set of strongest dimensions."""
    top = features.topk(min(TOP_RANKS, features.shape[1])).indices.sort().values
    return (top[:, None] == top).all(2).float()


def with_decisions(pair_labels: Tensor, targets: Tensor) -> Tensor:
    """Where the curator has placed both images, that settles whether they are a pair."""
    placed = targets != NONE
    return torch.where(placed[:, None] & placed, (targets[:, None] == targets).float(), pair_labels)
