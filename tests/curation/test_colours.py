import numpy as np
from scipy.spatial.distance import pdist

from ncdcore.curation.colours import category_colour, oklab


def test_oklab_agrees_with_its_published_value_for_red():
    assert np.allclose(oklab(np.array([[255, 0, 0]])), [0.628, 0.225, 0.126], atol=1e-3)


def test_any_two_of_fifty_categories_are_told_apart():
    rgb = np.array([list(bytes.fromhex(category_colour(i)[1:])) for i in range(1, 51)])
    assert pdist(oklab(rgb)).min() > 0.08  # four times the least difference that can be seen
