"""Eqs. 5 to 7, 9, 12 to 15 and 18 to 20."""

from torch import Tensor
from torch.nn import functional as F

from ncdcore.methods.selflabel.options import Options

EPSILON = 1e-8
CLUSTERING_WEIGHT = 1.0  # lambda_CLU


def cosine_logits(features: Tensor, rows: Tensor, temperature: float) -> Tensor:
    """Eqs. 5 and 9 before their softmax. Unit features (B, d) and any rows (K, d) -> (B, K)"""
    return features @ F.normalize(rows).T / temperature


def prototype_loss(
    features: Tensor, prototypes: Tensor, clusters: Tensor, temperature: float
) -> Tensor:
    """Eq. 6, for either domain. (B, d), (K, d), (B,)"""
    return F.cross_entropy(cosine_logits(features, prototypes, temperature), clusters)


def mean_entropy(logits: Tensor) -> Tensor:
    """Eq. 12: low when each image has one clear class. (B, C)"""
    return -(logits.softmax(1) * logits.log_softmax(1)).sum(1).mean()


def mean_prediction(logits: Tensor) -> Tensor:
    """Eq. 14. (B, C) -> (C,)"""
    return logits.softmax(1).mean(0)


def running_mean(running: Tensor, batch_mean: Tensor, step: int) -> Tensor:
    """The moving average of Eq. 13. What it held at the epoch's start counts as one batch."""
    return running.lerp(batch_mean.detach(), 1 / (step + 2))


def diversity(batch_mean: Tensor, running: Tensor, weights: Tensor) -> Tensor:
    """Eq. 18, or Eq. 13 with weights of 1: high when all classes are used. Each is (C,)."""
    return -(weights * batch_mean * (running + EPSILON).log()).sum()


def information_loss(diversity: Tensor, entropy: Tensor) -> Tensor:
    """Eqs. 15 and 19: the negative mutual information between images and classes."""
    return entropy - diversity


def objective(
    source: Tensor, target: Tensor, diversity: Tensor, entropy: Tensor, options: Options
) -> dict[str, Tensor]:
    """The terms by name, and their "total", without the one that the variant leaves out."""
    variant = options.variant
    total = total_loss(
        source * (variant != "no-source-prototypes"),
        target * (variant != "no-target-prototypes"),
        information_loss(
            diversity * (variant != "no-diversity"), entropy * (variant != "no-entropy")
        ),
        options.information_weight,
    )
    return {
        "total": total,
        "source prototypes": source,
        "target prototypes": target,
        "diversity": diversity,
        "entropy": entropy,
    }


def total_loss(source: Tensor, target: Tensor, information: Tensor, weight: float) -> Tensor:
    """Eqs. 7 and 20, from the two prototype losses and Eq. 19."""
    return CLUSTERING_WEIGHT * (source + target) + weight * information
