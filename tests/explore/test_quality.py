import numpy as np
import pytest

from ncdcore.curation.state import State
from ncdcore.explore import quality
from ncdcore.explore.cached_index import CachedIndex
from ncdcore.numerics.vectors import unit

TRUTH = np.repeat([1, 2], 40)


def features(seed=0):
    return np.eye(64)[TRUTH] + 0.7 * unit(np.random.default_rng(seed).normal(size=(80, 64)))


def miniatures():
    return np.tile([0.0, 200.0], (80, 1))


def test_a_stranger_to_the_features_or_to_a_view_is_an_outlier():
    points, views = features(), features(1)[:, None]
    points[9] = views[12, 0] = np.eye(64)[30]
    assert quality.outliers(CachedIndex(points), None, miniatures())[0] == 9
    assert set(quality.outliers(CachedIndex(points), views, miniatures())[:2]) == {9, 12}


def test_blank_frames_come_first_however_many_there_are():
    points, levels = features(), miniatures()
    points[:15], levels[:15] = points[0], (3, 5)
    levels[20] = np.nan  # lost, not blank
    assert set(quality.outliers(CachedIndex(points), None, levels)[:15]) == set(range(15))


def test_only_an_unchecked_label_that_its_neighbours_dispute_is_suspect():
    given = TRUTH.copy()
    given[4] = 2
    state = State.from_given(given, {1: "one", 2: "two"})
    assert quality.suspect_labels(state, CachedIndex(features())) == {4: 1}
    state.decided[4] = True
    assert quality.suspect_labels(state, CachedIndex(features())) == {}


def test_one_index_serves_every_use_of_the_same_features(monkeypatch):
    monkeypatch.setattr("ncdcore.numerics.index.EXACT_AT_MOST", 20)
    state = State.from_given(np.r_[2, TRUTH[1:]], {1: "one", 2: "two"})
    first = quality.outliers(CachedIndex(features(7)), None, miniatures())

    monkeypatch.setattr("ncdcore.numerics.index.group_means", lambda *_: 1 / 0)  # No new cells.
    assert quality.suspect_labels(state, CachedIndex(features(7))) == {0: 1}
    with pytest.raises(ZeroDivisionError):
        quality.suspect_labels(state, CachedIndex(features(8)))

    monkeypatch.setattr(CachedIndex, "neighbours", lambda *_: 1 / 0)  # No new search.
    assert np.array_equal(quality.outliers(CachedIndex(features(7)), None, miniatures()), first)
