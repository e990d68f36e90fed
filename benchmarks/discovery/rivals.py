"""The usual recipes: cluster all images, and name a cluster by its labelled members."""

import warnings

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import pairwise_distances_argmin

from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.vectors import group_means, unit

NAMING_SHARE = 0.5  # of the share of labelled images overall, that a cluster needs to get a name


def k_means(problem: Problem, classes: int) -> np.ndarray:
    """Told the true number of classes among the images that it clusters."""
    model = KMeans(classes, n_init=3, random_state=problem.seed)
    return _named(problem, model.fit_predict(unit(problem.features[_rows(problem)])))


def umap_hdbscan(problem: Problem) -> np.ndarray:
    """Images that HDBSCAN calls noise join the nearest cluster, which only helps its score."""
    with warnings.catch_warnings(action="ignore"):
        from umap import UMAP

        umap = UMAP(n_components=10, min_dist=0, metric="cosine", random_state=problem.seed)
        points = umap.fit_transform(problem.features[_rows(problem)])
        clusters = HDBSCAN(min_cluster_size=15).fit_predict(points)
    centres = group_means(points, clusters, max(clusters.max() + 1, 1))
    return _named(
        problem, np.where(clusters < 0, pairwise_distances_argmin(points, centres), clusters)
    )


def _rows(problem: Problem) -> np.ndarray:
    return ~problem.given if problem.only_new else np.ones(len(problem.given), bool)


def _named(problem: Problem, clusters: np.ndarray) -> np.ndarray:
    rows = _rows(problem)
    labels, names = problem.labels[rows], problem.known + np.arange(clusters.max() + 1)
    for cluster in np.unique(clusters[labels != NONE]):
        inside = labels[clusters == cluster]
        if np.mean(inside != NONE) >= NAMING_SHARE * np.mean(labels != NONE):
            names[cluster] = np.bincount(inside[inside != NONE]).argmax()
    assignment = problem.labels.copy()
    assignment[rows] = names[clusters]
    return assignment
