"""Which clusters are known classes: a logistic regression on how each relates to its nearest."""

import numpy as np

from ncdcore.methods.auto.clusters import Clusters
from ncdcore.methods.auto.evidence import Evidence
from ncdcore.methods.auto.weights import Terms


def match_terms(clusters: Clusters, evidence: Evidence) -> tuple[np.ndarray, Terms]:
    """Return each cluster's likeliest class, as a column of the votes, and the terms for it."""
    sizes, votes, own = clusters.sizes, clusters.votes, clusters.coherence
    rows, columns = np.arange(len(sizes)), np.arange(votes.shape[1])
    cosines = clusters.class_dots / (sizes * np.sqrt(own))[:, None]
    cosines = np.minimum(cosines / np.sqrt(evidence.class_coherence), 1)
    best = (cosines + votes / (votes.sum(1, keepdims=True) + 1)).argmax(1)
    cosine = cosines[rows, best]
    second = np.where(columns == best[:, None], 0, cosines).max(1).clip(0)

    # Unrelated clusters have cosines of about this size, which is the noise in a margin.
    between = clusters.mean_cosines / np.sqrt(np.outer(own, own))
    np.fill_diagonal(between, 0)
    noise = np.sqrt((between**2).sum() / max(between.size - len(sizes), 1)) + 0.02
    # Each class's main cluster has most of its votes. Those show how many to expect.
    main = votes.argmax(0)
    usual_rate = np.median(votes[main, columns] / sizes[main])
    rate = np.log((votes[rows, best] + 0.5) / (usual_rate * sizes + 0.5))
    return best, {
        "cosine": cosine,
        "margin": np.log1p((cosine - second).clip(0) / noise),
        "rate": rate.clip(-2, 0),
        "share": votes[rows, best] / evidence.class_sizes[best],
        "size": np.log(sizes / evidence.granularity.size),
    }
