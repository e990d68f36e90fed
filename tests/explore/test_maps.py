import numpy as np
from scipy.spatial.distance import cdist

from ncdcore.explore import maps


def blobs():
    rng = np.random.default_rng(0)
    groups = np.repeat(range(4), 30)
    return (rng.normal(size=(4, 32))[groups] + rng.normal(0, 0.1, (120, 32))).astype("f"), groups


def test_images_beyond_the_fitted_sample_land_in_their_group(monkeypatch):
    monkeypatch.setattr(maps, "FIT_AT_MOST", 60)
    vectors, groups = blobs()
    positions = maps.lay_out(vectors, "tsne")
    centres = [positions[groups == group].mean(0) for group in range(4)]
    assert np.array_equal(cdist(positions, centres).argmin(1), groups)


def test_a_redrawn_map_faces_the_same_way():
    vectors, _ = blobs()
    earlier = maps.lay_out(vectors, "tsne") @ [[0, 1], [-1, 0]]
    assert np.abs(maps.lay_out(vectors, "tsne", earlier) - earlier).mean() < 0.3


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
