import numpy as np
from sklearn.kernel_ridge import KernelRidge as Reference

from ncdcore.numerics.kernel_ridge import KernelRidge, kernel
from ncdcore.numerics.neighbours import neighbours_of
from ncdcore.numerics.rows import Vectors, as_float32, lowest
from ncdcore.numerics.two_means import halve, two_means
from ncdcore.numerics.vectors import unit
from ncdcore.numerics.whitening import principal_axes, whitening, within_covariance


def test_neighbours_are_the_nearest_others():
    points = unit(np.random.default_rng(0).normal(size=(300, 8)))
    expected = np.argsort(-points @ points.T, axis=1)[:, 1:6]
    assert np.array_equal(neighbours_of(points, 5), expected)


def test_two_means_parts_two_groups_and_cannot_part_copies():
    points = np.random.default_rng(0).normal(size=(50, 8)) + 5 * (np.arange(50) < 20)[:, None]
    assert halve(np.arange(50), points).smaller.tolist() == list(range(20))
    assert two_means(np.ones((5, 3))) is None


def test_left_out_scores_are_those_of_a_fit_without_the_point():
    rng = np.random.default_rng(0)
    points, targets = unit(rng.normal(size=(40, 16))).astype(np.float32), rng.random((40, 3))
    weights = rng.uniform(1, 5, 40)
    ours = KernelRidge(points, weights, points, sharpness=2, ridge=0.5)
    reference = Reference(alpha=0.5, kernel="rbf", gamma=1)
    whole = reference.fit(points, targets, weights).predict(points)
    assert np.allclose(kernel(points, points, 2) @ ours.coefficients(targets), whole, atol=0.01)
    without = reference.fit(points[1:], targets[1:], weights[1:]).predict(points[:1])
    assert np.allclose(ours.left_out(targets)[0], without, atol=0.01)


def test_whitening_evens_out_the_spread_within_groups():
    rng, groups = np.random.default_rng(0), np.arange(600) % 3
    points = rng.normal(size=(600, 4)) @ rng.normal(size=(4, 4)) + 9 * np.eye(4)[groups]
    spread = within_covariance(points @ whitening(within_covariance(points, groups), 0), groups)
    assert np.allclose(spread / spread[0, 0], np.eye(4), atol=1e-4)


def test_principal_axes_keep_a_subspace_whole():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(100, 5)) @ rng.normal(size=(5, 40))
    axes = principal_axes(points, 8, rng)
    assert np.allclose(points @ axes @ axes.T, points, atol=1e-3)


def test_every_finite_float16_is_read_exactly():
    every = np.arange(2**16, dtype=np.uint16).view(np.float16)
    finite = every[np.isfinite(every)]
    assert as_float32(finite).tobytes() == finite.astype(np.float32).tobytes()


def test_products_by_blocks_are_those_of_the_whole():
    rng = np.random.default_rng(0)
    stored, matrix = rng.normal(size=(2500, 8)).astype(np.float16), rng.normal(size=(8, 3))
    rows = rng.permutation(2500)[:1500]
    assert np.allclose(Vectors(stored).times(matrix), stored @ matrix, atol=1e-5)
    assert np.allclose(Vectors(stored).times(matrix[:, 0], rows), stored[rows] @ matrix[:, 0])


def test_the_lowest_are_the_start_of_a_stable_sort():
    values = np.random.default_rng(0).integers(0, 9, 100)
    for count in (0, 1, 30, 100, 200):
        assert np.array_equal(lowest(values, count), np.argsort(values, kind="stable")[:count])
