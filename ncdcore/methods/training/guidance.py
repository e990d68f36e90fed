"""The curator's decisions, as targets and losses."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.vectors import unit

# A named cluster has strays. Its most typical members are trained on; the rest are free to move.
TRUSTED_SHARE = 0.75
RULED_OUT_LOGIT = -1e4  # Finite, so that a row with nothing left gives no NaN.


@dataclass(frozen=True)
class Guidance:
    targets: np.ndarray  # (N,) the label, or the hint of a typical member of a bag, or NONE
    ruled_out: np.ndarray  # (N, classes) bool

    @classmethod
    def of(cls, problem: Problem, classes: int) -> "Guidance":
        ruled_out = problem.ruled_out(classes)
        ruled_out[problem.labels != NONE] = False
        targets = np.where(problem.labels != NONE, problem.labels, _trusted_hints(problem))
        placed = np.flatnonzero(targets != NONE)
        targets[placed[ruled_out[placed, targets[placed]]]] = NONE
        # A persistent class with nothing to go by would hand its name to some unrelated cluster.
        ruled_out[:, np.setdiff1d(np.arange(problem.persistent), targets)] = True
        return cls(targets.astype(np.int64), ruled_out)


def target_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy summed over the images that have a target. (B, C), (B,)"""
    return F.cross_entropy(logits, targets, ignore_index=NONE, reduction="sum")


def rejection_loss(logits: Tensor, ruled_out: Tensor) -> Tensor:
    """-log of the probability left to the allowed classes, summed over images. (B, C), (B, C)"""
    losses = logits.logsumexp(1) - allowed(logits, ruled_out).logsumexp(1)
    return torch.where(ruled_out.all(1), 0, losses).sum()


def allowed(logits: Tensor, ruled_out: Tensor) -> Tensor:
    return logits.masked_fill(ruled_out, RULED_OUT_LOGIT)


def _trusted_hints(problem: Problem) -> np.ndarray:
    trusted = np.full(len(problem.bag_labels), NONE)
    for bag in np.unique(problem.bags[problem.bags != NONE]):
        typical = _typical(problem.features, np.flatnonzero(problem.bags == bag))
        trusted[typical] = problem.bag_labels[typical]
    if problem.previous is not None:  # A class that only has rejections is what it was.
        decided = np.union1d(problem.labels, problem.bag_labels)
        for persistent in np.setdiff1d(np.arange(problem.known, problem.persistent), decided):
            members = np.flatnonzero(
                (problem.previous == persistent) & (problem.bag_labels == NONE)
            )
            trusted[_typical(problem.features, members)] = persistent
    return trusted


def _typical(features: np.ndarray, members: np.ndarray) -> np.ndarray:
    vectors = unit(features[members])
    by_typicality = members[np.argsort(-(vectors @ vectors.sum(0)))]
    return by_typicality[: int(np.ceil(TRUSTED_SHARE * len(members)))]
