import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from ncdcore.evaluation.metrics import clustering_accuracy
from ncdcore.methods.auto.clusters import Clusters
from ncdcore.methods.auto.discovery import _matched, evidence_for
from ncdcore.methods.auto.engine import refit
from ncdcore.methods.auto.hierarchy import build_hierarchy
from ncdcore.methods.auto.pieces import neighbour_graph
from ncdcore.methods.auto.weights import FITTED
from ncdcore.methods.interface import NONE, Problem, Workspace
from ncdcore.methods.registry import find_method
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


def test_a_new_class_that_is_near_a_known_one_is_told_by_its_lack_of_labels():
    problem, truth = blobs([80] * 4, [30, 30])
    near = problem.features[truth == 0].mean(0) - problem.features[truth == 3].mean(0)
    problem.features[truth == 3] += 0.6 * near
    assert clustering_accuracy(solve(problem).assignment, truth) == 100


def test_a_cluster_of_two_known_classes_is_not_taken_for_a_new_one():
    problem, truth = blobs([60] * 6, [15] * 4)
    pool = ~problem.given
    evidence = evidence_for(problem, unit(problem.features), problem.labels, pool)
    of_pieces = truth[pool][np.unique(evidence.pieces, return_index=True)[1]]
    together = np.maximum(of_pieces - 1, 0)
    assert np.array_equal(_matched(together, evidence, 4, FITTED), of_pieces)


def test_rare_classes_are_found_beside_common_ones():
    problem, truth = blobs([300, 200, 250, 12, 15, 10], [60, 40])
    assert clustering_accuracy(solve(problem).assignment, truth) == 100


@pytest.mark.parametrize("labelled", [[], [60, 30]], ids=["no labels", "labels"])
def test_classes_run_from_a_few_images_to_most_of_the_collection(labelled):
    problem, truth = blobs([300, 120, 60, 25, 12, 8], labelled)
    assert clustering_accuracy(solve(problem).assignment, truth) == 100


def test_a_rare_cluster_outlasts_a_refit():
    problem, truth = blobs([300, 300, 5], [50, 50], noise=1.0)
    problem.features[truth == 2] += problem.features[truth == 0].mean(0)
    result = refit(replace(problem, features=unit(problem.features), previous=truth))
    assert np.array_equal(result.assignment, truth)


def trickled_in():
    """Twelve images of a third class are on screen under the first."""
    problem, truth = blobs([100, 100, 12], [30, 30])
    return replace(problem, previous=truth % 2), truth


def test_a_retrain_frees_a_new_class_that_was_filed_under_a_known_one():
    problem, truth = trickled_in()
    assert np.array_equal(solve(problem).assignment, truth)


def test_a_retrain_frees_them_also_if_the_latest_have_a_cluster():
    problem, truth = trickled_in()
    problem.previous[-2:] = 2
    assert clustering_accuracy(solve(problem).assignment, truth) == 100


def test_a_retrain_frees_a_new_class_that_was_filed_under_a_named_one():
    problem, truth = blobs([100, 100, 12], [30])
    bags = np.where(truth == 1, 1, NONE)
    named = replace(problem, persistent=2, bag_labels=bags, bags=bags, previous=truth.clip(max=1))
    assert np.array_equal(solve(named).assignment, truth)


def test_a_retrain_leaves_a_group_where_the_curator_merged_it():
    problem, truth = trickled_in()
    bags = np.where(truth == 2, 0, NONE)
    merged = replace(problem, bag_labels=bags, bags=bags)
    assert np.array_equal(solve(merged).assignment, problem.previous)


def test_a_constant_added_to_all_features_changes_nothing():
    problem, _ = blobs([60] * 6, [15] * 3, noise=2)
    rng = np.random.default_rng(1)
    views = rng.normal(size=(360, 2, 64)).astype(np.float32) / 8 + problem.features[:, None]
    offset = rng.normal(size=64).astype(np.float32)
    plain = solve(replace(problem, views=views))
    moved = solve(replace(problem, features=problem.features + offset, views=views - offset))
    assert np.array_equal(plain.assignment, moved.assignment)
    assert np.allclose(plain.confidence, moved.confidence, atol=1e-3)


@pytest.mark.parametrize("telling", [0, 1, 2])
def test_the_labels_choose_the_view_that_tells_the_classes_apart(telling):
    problem, truth = blobs([60] * 6, [20] * 3)
    # The others are as clearly grouped, by something that is not the class.
    blocks = [blobs([60] * 6, seed=seed)[0].features for seed in (1, 2, 3)]
    blocks = [np.random.default_rng(i).permutation(block) for i, block in enumerate(blocks)]
    blocks[telling] = problem.features
    result = solve(replace(problem, features=blocks[0], views=np.stack(blocks[1:], 1)))
    assert clustering_accuracy(result.assignment, truth) > 98
    assert result.encoder.shares[telling] > 0.9
    assert result.notes[-1].startswith("Your labels chose")


@pytest.mark.parametrize("telling", [0, 2])
def test_without_labels_the_view_in_which_the_images_form_groups_counts_most(telling):
    problem, truth = blobs([20] * 12, noise=0.9)
    blocks = np.random.default_rng(1).normal(size=(7, 240, 64)).astype(np.float32)
    blocks[telling] = problem.features
    result = solve(replace(problem, features=blocks[0], views=np.stack(blocks[1:], 1)))
    assert result.encoder.shares[telling] > 0.6
    assert clustering_accuracy(result.assignment, truth) > 95


def test_near_copies_of_an_odd_image_count_once():
    problem, truth = blobs([60] * 4, [20, 20])
    rng = np.random.default_rng(1)
    odd = problem.features[truth == 0].mean(0) + 1.5 * unit(rng.normal(size=64))
    problem.features[50:60] = odd + 0.05 * unit(rng.normal(size=(10, 64)))
    result = solve(problem)
    assert np.array_equal(result.assignment[:120], truth[:120])
    assert result.confidence[50:60].max() < np.median(result.confidence)


@pytest.mark.parametrize("absent", [0, 8])
def test_known_classes_in_a_shifted_part_of_the_pool_do_not_come_back_as_new(absent):
    problem, truth = blobs([25] * absent + [120] * 8, [25] * (absent + 6))
    rng = np.random.default_rng(1)
    shifted = (truth >= absent) & ((np.arange(len(truth)) - 25 * absent) % 120 >= 80)
    own = unit(rng.normal(size=(absent + 8, 64)))[truth] + unit(rng.normal(size=64))
    problem.features[shifted] += own[shifted]
    assert np.mean((solve(problem).assignment == truth)[shifted & (truth < absent + 6)]) > 0.95


def test_two_new_classes_in_a_batch_become_two_clusters():
    problem, truth = blobs([100] * 4 + [30, 30], [30, 30])
    batch = (truth >= 4) | (np.arange(len(truth)) % 100 >= 90)
    before = solve(problem.among(np.flatnonzero(~batch)))
    shown = np.full(len(truth), NONE)
    shown[~batch] = before.assignment
    result = solve(replace(problem, previous=shown, encoder=before.encoder))
    assert clustering_accuracy(result.assignment, truth) == 100
    assert result.encoder is before.encoder


def test_the_true_count_changes_nothing_where_it_was_estimated():
    problem, _ = blobs([60] * 6, [15] * 3, noise=1.5)
    told = solve(replace(problem, new_classes=3))
    assert np.array_equal(told.assignment, solve(problem).assignment)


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
    result = refit(replace(problem, features=unit(problem.features), previous=truth))
    assert np.mean(result.assignment == truth) > 0.98
    assert np.mean(result.confidence < 0.5) < 0.1


def test_no_step_holds_a_matrix_of_all_pairs():
    problem, _ = blobs([1200] * 10, [100] * 5, width=16)
    tracemalloc.start()
    solve(problem)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(problem.labels) ** 2  # Even at one byte a pair.


def test_the_sums_after_merging_are_as_if_computed_afresh():
    points, pieces = unit(blobs([40] * 4)[0].features), np.arange(160) // 10
    groups, graph = np.arange(16) % 5, neighbour_graph(points)
    merged = Clusters.of(pieces, points, points, graph).merged(groups)
    for name, afresh in vars(Clusters.of(groups[pieces], points, points, graph)).items():
        assert np.allclose(getattr(merged, name), afresh, atol=1e-2)


def test_the_hierarchys_cuts_are_nested_and_pass_through_the_clusters():
    problem, truth = blobs([50] * 5)
    hierarchy = build_hierarchy(unit(problem.features), np.where(truth == 0, NONE, truth))
    assert clustering_accuracy(hierarchy.cut(4), truth) == 100
    for count in range(1, 12):
        coarse, fine = (hierarchy.cut(each)[truth > 0] for each in (count, count + 1))
        assert (len(set(coarse)), len(set(zip(coarse, fine, strict=True)))) == (count, count + 1)
    fewer = hierarchy.among(truth != 2).cut(3)
    assert clustering_accuracy(fewer, np.where(truth == 2, 0, truth)) == 100
