import numpy as np
import pytest

from ncdcore.methods.auto.clusters import Clusters
from ncdcore.methods.auto.merging import Granularity, merge_terms
from ncdcore.methods.auto.weights import FITTED, weighted_sum


def merge_score(size):
    """Of two alike classes of this size, where a hundredth of the walks lead to the other."""
    cosines, none = np.array([[0.5, 0.3], [0.3, 0.5]]), np.zeros((2, 0))
    links = size * np.array([[0.99, 0.01], [0.01, 0.99]])
    dots = size**2 * cosines
    clusters = Clusters(np.full(2, size), dots, dots, links, none, none)
    return weighted_sum(FITTED.merge, merge_terms(clusters, Granularity(size)))[0, 1]


def test_more_images_of_two_large_classes_are_no_reason_to_merge_them():
    assert merge_score(10_000) == pytest.approx(merge_score(1000), abs=0.05)
