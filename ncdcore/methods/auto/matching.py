"""Which clusters are known classes: a logistic regression on how each relates to its nearest."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, logit

from ncdcore.methods.auto.clusters import Clusters
from ncdcore.methods.auto.constants import NEIGHBOURS, ROUNDS
from ncdcore.methods.auto.evidence import Evidence
from ncdcore.methods.auto.weights import Terms, weighted_sum


def likeliest(clusters: Clusters, votes: np.ndarray, evidence: Evidence) -> np.ndarray:
    """(M,) a class for each cluster, as a column of the (M, K) `votes` that speak for it."""
    return (_cosines(clusters, evidence) + votes / (votes.sum(1, keepdims=True) + 1)).argmax(1)


def match_terms(clusters: Clusters, evidence: Evidence) -> tuple[np.ndarray, Terms]:
    """Return each cluster's likeliest class, and the terms for it.

    Where labelled images lie among the others, a known cluster gets its due of their votes. Where
    they lie apart, the votes are erratic, and cosines have to decide.
    """
    sizes, votes, own = clusters.sizes, clusters.votes, clusters.coherence
    rows, columns = np.arange(len(sizes)), np.arange(votes.shape[1])
    cosines, best = _cosines(clusters, evidence), likeliest(clusters, votes, evidence)
    cosine, mixing = cosines[rows, best], evidence.granularity.mixing
    second = np.where(columns == best[:, None], 0, cosines).max(1).clip(0)

    # Unrelated clusters have cosines of about this size, which is the noise in a margin.
    between = clusters.mean_cosines / np.sqrt(np.outer(own, own))
    np.fill_diagonal(between, 0)
    noise = np.sqrt((between**2).sum() / max(between.size - len(sizes), 1)) + 0.02
    margin = np.log1p((cosine - second).clip(0) / noise)
    # Each class's main cluster has most of its votes. Those show how many to expect.
    main = votes.argmax(0)
    usual_rate = np.median(votes[main, columns] / sizes[main])
    rate = np.log((votes.sum(1) + 0.5) / (usual_rate * sizes + 0.5))
    shares = votes / evidence.class_sizes
    # A class may simply have few labels, so a lack counts less where most of its votes are here.
    lack = rate.clip(-2, 0) * (1 - shares[rows, best] / 2)
    return best, {
        "cosine": cosine,
        "margin": margin,
        "present": np.full(len(sizes), shares.max(0).mean()),
        "mixed rate": mixing * lack,
        "shifted margin": (1 - mixing) * margin,
        # The best match of all shows how much likeness a change of camera has left.
        "shifted lag": (1 - mixing) * (cosines.max() - cosine),
    }


def known_odds(weights: Mapping[str, float], terms: Terms) -> np.ndarray:
    """(M,) the log-odds of being known, adjusted to the share of known clusters in this collection.

    That share is found by expectation-maximisation (Saerens et al. 2002), and leans on a half.
    """
    odds = plain = weighted_sum(weights, terms)
    for _ in range(ROUNDS):
        odds = plain + logit((expit(odds).sum() + NEIGHBOURS / 2) / (len(odds) + NEIGHBOURS))
    return odds


def _cosines(clusters: Clusters, evidence: Evidence) -> np.ndarray:
    """(M, K) between the clusters' means and the classes', corrected for their small samples."""
    cosines = clusters.class_dots / (clusters.sizes * np.sqrt(clusters.coherence))[:, None]
    return np.minimum(cosines / np.sqrt(evidence.class_coherence), 1)
