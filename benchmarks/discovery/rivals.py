"""The usual recipes: cluster all images, and name a cluster by its labelled members."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin

from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.vectors import group_means, unit

NAMING_SHARE = 0.5  # of the share of labelled images overall, that a cluster needs to get a name


def k_means(problem: Problem, classes: int) -> np.ndarray:
    """Told the true number of classes among the images that it clusters."""
    model = KMeans(classes, n_init=3, random_state=problem.seed)
    return _named(problem, model.fit_predict(unit(problem.features[_rows(problem)])))


def centred_k_means(problem: Problem, classes: int) -> np.ndarray:
    features = unit(problem.features)
    return k_means(replace(problem, features=features - features.mean(0)), classes)


def semi_supervised_k_means(problem: Problem, classes: int) -> np.ndarray:
    """As in Vaze et al. 2022, on centred features: labelled images stay in their classes.

    The other centres start by k-means++. The best of three starts is kept.
    """
    if problem.only_new:
        return centred_k_means(problem, classes)
    points = unit(unit(problem.features) - unit(problem.features).mean(0))
    rng, pool, results = np.random.default_rng(problem.seed), points[~problem.given], []
    for _ in range(3):
        centres = group_means(points, problem.labels, problem.known) if problem.known else pool[:0]
        while len(centres) < classes:
            far = (
                euclidean_distances(pool, centres).min(1) ** 2 if len(centres) else pool[:, 0] ** 0
            )
            centres = np.vstack([centres, pool[rng.choice(len(pool), p=far / far.sum())]])
        for _ in range(30):
            nearest = pairwise_distances_argmin(points, centres)
            assignment = np.where(problem.given, problem.labels, nearest)
            centres = group_means(points, assignment, classes)
        results.append((((points - centres[assignment]) ** 2).sum(), assignment))
    return min(results, key=lambda result: result[0])[1]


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
