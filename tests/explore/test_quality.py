import numpy as np

from ncdcore.curation.state import State
from ncdcore.explore import quality
from ncdcore.numerics.vectors import unit

TRUTH = np.repeat([1, 2], 40)


def features():
    return np.eye(64)[TRUTH] + 0.7 * unit(np.random.default_rng(0).normal(size=(80, 64)))


def state(given):
    return State.from_given(given, {1: "one", 2: "two"})


def test_copies_form_one_set_that_keeps_the_labelled_one():
    points, given = features(), np.zeros(80, int)
    points[[3, 5]] = points[7] + 0.001
    given[5] = 1
    (found,) = quality.duplicates(state(given), quality.nearest_neighbours(points))
    assert (found[0], sorted(found)) == (5, [3, 5, 7])


def test_a_stranger_is_the_first_outlier():
    points = features()
    points[9] = np.eye(64)[30]
    assert quality.outliers(state(TRUTH), quality.nearest_neighbours(points))[0] == 9


def test_only_the_label_that_its_neighbours_dispute_is_suspect():
    given = TRUTH.copy()
    given[4] = 2
    assert quality.suspect_labels(state(given), features()) == {4: 1}
