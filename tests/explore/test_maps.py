import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from ncdcore.explore import maps
from ncdcore.explore.umap import fuzzy_graph


def blobs():
    rng = np.random.default_rng(0)
    groups = np.repeat(range(4), 30)
    return (rng.normal(size=(4, 32))[groups] + rng.normal(0, 0.1, (120, 32))).astype("f"), groups


@pytest.mark.parametrize("layout", maps.LAYOUTS)
def test_images_beyond_the_fitted_sample_land_in_their_group(monkeypatch, layout):
    monkeypatch.setattr(maps, "FIT_AT_MOST", 60)
    vectors, groups = blobs()
    positions = maps.lay_out(vectors, layout)
    centres = [positions[groups == group].mean(0) for group in range(4)]
    assert np.array_equal(cdist(positions, centres).argmin(1), groups)


def test_a_redrawn_map_faces_the_same_way():
    vectors, _ = blobs()
    earlier = maps.lay_out(vectors, "tsne") @ [[0, 1], [-1, 0]]
    assert np.abs(maps.lay_out(vectors, "tsne", earlier) - earlier).mean() < 0.3


def test_a_redrawn_umap_does_too_where_the_images_hang_together():
    vectors = np.random.default_rng(0).random((200, 2), np.float32)
    earlier = maps.lay_out(vectors, "umap") @ [[0, 1], [-1, 0]]
    assert np.abs(maps.lay_out(vectors, "umap", earlier) - earlier).mean() < 0.3


def test_umap_parts_groups_that_the_first_two_axes_mix():
    rng, groups = np.random.default_rng(0), np.repeat(range(20), 20)
    vectors = (np.eye(20)[groups] + rng.normal(0, 0.05, (400, 20))).astype("f")

    def purity(positions):
        return (groups[cdist(positions, positions).argsort(1)[:, 1:6]] == groups[:, None]).mean()

    positions = maps.lay_out(vectors, "umap")
    assert purity(PCA(2).fit_transform(vectors)) < 0.8 and purity(positions) > 0.98
    assert np.array_equal(positions, maps.lay_out(vectors, "umap"))


def test_the_graph_follows_the_papers_equations():
    vectors = np.random.default_rng(0).normal(size=(40, 5))
    directed = np.zeros((40, 40))
    for row, distances in zip(directed, cdist(vectors, vectors), strict=True):
        near = distances.argsort()[1:15]
        beyond = distances[near] - distances[near].min()
        width = brentq(lambda w, d: np.exp(-d / w).sum() - np.log2(15), 1e-6, 1e3, (beyond,))
        row[near] = np.exp(-beyond / width)
    expected = 1 - (1 - directed) * (1 - directed.T)
    assert np.allclose(fuzzy_graph(vectors).toarray(), expected, atol=1e-4)


def test_umap_takes_few_equidistant_images_from_one_start():
    positions = maps.lay_out(np.eye(maps.FIT_AT_LEAST, dtype="f"), "umap", np.zeros((12, 2)))
    assert np.isfinite(positions).all() and len(np.unique(positions, axis=0)) == 12


def test_a_lasso_may_be_concave():
    horseshoe = np.array([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], float)
    points = np.array([(0.5, 2), (1.5, 2), (1.5, 0.5), (4, 1), (np.nan, np.nan)])
    assert maps.inside_polygon(points, horseshoe).tolist() == [
        True,
        False,
        True,
        False,
        False,
    ]
