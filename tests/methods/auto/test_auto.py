import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from ncdcore.evaluation.metrics import clustering_accuracy
from ncdcore.methods.auto.budding import with_buds
from ncdcore.methods.auto.learner import relearn
from ncdcore.methods.auto.merging import Clusters
from ncdcore.methods.auto.space import build_space
from ncdcore.methods.auto.ward import ward_merges
from ncdcore.methods.interface import NONE, Problem, Workspace
from ncdcore.methods.registry import find_method
from ncdcore.numerics.neighbours import neighbours_of
from ncdcore.numerics.vectors import unit


def solve(problem):
    return find_method("auto").fit(problem, {}, Workspace())


def blobs(sizes, labelled=(), noise=0.6, seed=0, width=64):
    """Round classes; the first few have so many labels each."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    centres = unit(rng.normal(size=(len(sizes), width)))
    features = centres[truth] + noise * unit(rng.normal(size=(len(truth), width)))
    labels = np.full(len(truth), NONE)
    for known, count in enumerate(labelled):
        labels[np.flatnonzero(truth == known)[:count]] = known
    return Problem.from_labels(features.astype(np.float32), labels), truth


def new_found(problem, result):
    return len(np.unique(result.assignment[result.assignment >= problem.known]))


@pytest.mark.parametrize(
    ("sizes", "labelled"),
    [
        ([60] * 6, []),
        ([60] * 6, [3, 3, 3]),
        ([80] * 6, [60, 2, 20]),
        ([60, 60], [20]),
        ([30] * 100, [10] * 50),
        ([300, 40, 300, 100, 40, 25], [50, 10]),
        ([30, 60, 60, 60], [30, 20]),
        ([60] * 5, [20] * 5),
    ],
    ids=["no labels", "three", "uneven", "two", "hundred", "long tail", "absent", "nothing new"],
)
def test_finds_the_classes_without_the_count(sizes, labelled):
    problem, truth = blobs(sizes, labelled)
    result, known = solve(problem), truth < len(labelled)
    assert new_found(problem, result) == len(sizes) - len(labelled)
    assert clustering_accuracy(result.assignment, truth) > 98
    assert (result.assignment[known] == truth[known]).all()


@pytest.mark.parametrize("size", [80, 52])
@pytest.mark.parametrize(("shift", "words"), [(0, "same source"), (0.6, "look different")])
def test_a_shifted_pool_is_recognised_and_said_to_differ(shift, words, size):
    problem, truth = blobs([size] * 6, [40] * 4)
    offset = shift * unit(np.random.default_rng(1).normal(size=64)).astype(np.float32)
    result = solve(replace(problem, features=problem.features + offset * problem.given[:, None]))
    assert (result.assignment == truth)[truth < 4].all()
    assert words in result.notes[0]


@pytest.mark.parametrize("count", [0, 1, 3, 4, 9])
def test_a_given_count_is_honoured(count):
    problem, _ = blobs([50] * 6, [15, 15])
    assert new_found(problem, solve(replace(problem, new_classes=count))) == count


def test_a_new_class_buds_from_a_known_one_that_has_swallowed_it():
    problem, truth = blobs([80] * 4, [30, 30])
    space = build_space(problem.features, problem.labels, np.random.default_rng(0))
    budded = with_buds(problem, space, space.points, np.where(truth == 3, 0, truth))
    assert clustering_accuracy(budded, truth) == 100
    assert np.array_equal(with_buds(problem, space, space.points, truth), truth)


def test_one_more_cluster_touches_only_the_one_that_is_cut():
    problem, _ = blobs([50] * 6, [15, 15])
    first = solve(problem).assignment
    finer = solve(replace(problem, previous=first, new_classes=5)).assignment
    assert len(np.unique(first[finer != first])) == 1


def test_an_image_that_fits_nowhere_is_placed_but_doubtful():
    problem, _ = blobs([50] * 4, [15, 15])
    problem.features[-1] = unit(np.random.default_rng(5).normal(size=64))
    result = solve(problem)
    assert result.assignment[-1] != NONE
    assert result.confidence[-1] < 0.5 < result.confidence[:-1].min()


def test_the_same_seed_gives_the_same_result_and_an_idle_retrain_rests():
    problem, _ = blobs([200] * 10, [30] * 5, noise=3)
    first, second = solve(problem), solve(problem)
    assert np.array_equal(first.assignment, second.assignment)
    assert np.array_equal(first.confidence, second.confidence)
    again = solve(replace(problem, previous=first.assignment))
    assert np.mean(again.assignment != first.assignment) < 0.01


def test_a_few_confirmed_images_draw_out_a_class_that_was_missed():
    problem, truth = blobs([60] * 3, [20, 20])
    missed = solve(replace(problem, new_classes=0)).assignment
    labels = problem.labels.copy()
    labels[-3:] = 2
    taught = solve(replace(problem, labels=labels, persistent=3, previous=missed))
    assert np.array_equal(taught.assignment, truth)


@pytest.mark.parametrize("classes", [5, 100])
def test_a_refit_does_not_doubt_right_labels_because_the_classes_are_many(classes):
    problem, truth = blobs([20] * classes, noise=1.0)
    result = relearn(replace(problem, features=unit(problem.features), previous=truth))
    assert np.mean(result.assignment == truth) > 0.98
    assert np.mean(result.confidence < 0.5) < 0.1


def test_no_step_holds_a_matrix_of_all_pairs():
    problem, _ = blobs([1200] * 10, [100] * 5, width=16)
    tracemalloc.start()
    solve(problem)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(problem.labels) ** 2  # Even at one byte a pair.


def test_ward_merges_as_scipy_does():
    points = np.random.default_rng(0).normal(size=(40, 5))
    costs = sorted(cost for cost, _, _ in ward_merges(points, np.ones(40)))
    assert np.allclose(costs, linkage(points, "ward")[:, 2] ** 2 / 2)


def test_neighbours_are_the_nearest_others():
    points = unit(np.random.default_rng(0).normal(size=(300, 8)))
    expected = np.argsort(-points @ points.T, axis=1)[:, 1:6]
    assert np.array_equal(neighbours_of(points, 5), expected)


def test_distinctness_after_merging_is_as_if_computed_afresh():
    problem, _ = blobs([40] * 4)
    space = build_space(problem.features, problem.labels, np.random.default_rng(0))
    rows = np.arange(160)
    clusters = Clusters(space, rows, rows // 10)
    afresh = Clusters(space, rows, clusters.merge(down_to=6))
    kept = np.ix_(clusters.alive, clusters.alive)
    assert np.allclose(clusters.distinctness[kept], afresh.distinctness, atol=1e-3)
