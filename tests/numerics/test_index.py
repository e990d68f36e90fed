import numpy as np
import pytest

from ncdcore.numerics import index
from ncdcore.numerics.index import ChangingSet, Index
from ncdcore.numerics.neighbours import neighbours_of
from ncdcore.numerics.vectors import unit


@pytest.fixture
def by_cells(monkeypatch):
    monkeypatch.setattr(index, "EXACT_AT_MOST", 100)
    monkeypatch.setattr(index, "COMPARED", 300)
    monkeypatch.setattr(index, "QUERIES", 1000)


@pytest.mark.parametrize("step", [1, 4])
def test_the_cells_give_nearly_all_the_nearest_in_their_order(by_cells, step):
    rng = np.random.default_rng(0)
    stored = (rng.normal(size=(3000, 6)) * rng.uniform(1, 9, (3000, 1))).astype(np.float16)
    points, among = unit(stored.astype(np.float32)), np.arange(0, 3000, step)
    found = Index(stored).neighbours(among, among, 5)
    assert np.mean(found == among[neighbours_of(points[among], 5)]) > 0.95
    assert np.isin(found, among).all()
    assert (np.diff(np.vecdot(points[found], points[among, None])) < 1e-6).all()


def test_thousands_of_equal_rows_find_each_other(by_cells):
    points, rows = np.random.default_rng(0).normal(size=(3000, 6)), np.arange(3000)
    points[:2500] = points[0]
    found = Index(points).neighbours(rows, rows, 5)
    assert (found[:2500] < 2500).all()
    assert all(len({row, *near}) == 6 for row, near in enumerate(found.tolist()))


def test_a_changing_set_has_the_neighbours_of_a_fresh_search_without_one(monkeypatch):
    rng, kept, searched = np.random.default_rng(0), ChangingSet(5), []
    points, member = rng.normal(size=(300, 8)), rng.random(300) < 0.7
    search = Index.neighbours
    monkeypatch.setattr(Index, "neighbours", lambda *a: searched.append(len(a[1])) or search(*a))
    for changes in (0, 0, 1, 1, 1, 5, 30):
        member[rng.choice(300, changes)] ^= True
        ids = np.flatnonzero(member)
        expected = ids[neighbours_of(unit(points[ids]), 5)]
        assert np.array_equal(kept.neighbours(Index(points), ids), expected)
    assert max(searched[1:4]) < searched[0] / 10
