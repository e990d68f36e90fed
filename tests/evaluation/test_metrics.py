from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncdcore.evaluation.metrics import (
    MixedScores,
    Scores,
    clustering_accuracy,
    h_score,
    mixed_scores,
    one_shot_accuracy,
    score,
)


def test_a_worked_example():
    truth = ["cat", "cat", "cat", "dog", "owl", "owl", "owl", "fox", "fox", "fox"]
    guess = ["cat", "cat", "dog", "dog", "n-1", "n-1", "n-2", "n-3", "cat", ""]
    assert score(guess, truth, {"cat", "dog"}) == Scores(
        all=60.0,
        known=75.0,
        novel=50.0,
        h=60.0,
        h_detect=70.59,
        clustering=60.0,
        purity=70.0,
        known_by_class=83.33,
        new_found=3,
        new_true=2,
    )


def test_known_classes_count_by_name_but_not_in_clustering_accuracy():
    scores = score(["dog", "cat"], ["cat", "dog"], {"cat", "dog"})
    assert (scores.known, scores.clustering) == (0, 100)


def test_a_new_class_under_a_known_name_is_wrong():
    assert score(["cat", "cat"], ["owl", "owl"], {"cat"}).novel == 0


def test_empty_predictions_are_not_a_cluster():
    scores = score(["", ""], ["owl", "owl"], set())
    assert (scores.all, scores.clustering, scores.purity, scores.new_found) == (0, 0, 0, 0)


def test_undefined_measures_are_none():
    nothing_new = score(["cat"], ["cat"], {"cat"})
    assert (nothing_new.novel, nothing_new.h, nothing_new.h_detect) == (None, None, None)
    assert score(["n-1"], ["owl"], set()).known is None
    assert score([], [], {"cat"}).all is None


def test_lengths_must_agree():
    with pytest.raises(ValueError, match="1 predictions for 2"):
        score(["a"], ["a", "b"], set())


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=20))
def test_clustering_accuracy_is_the_best_of_all_permutations(pairs):
    best = max(sum(order[a] == b for a, b in pairs) for order in permutations(range(4)))
    guess, truth = np.array(pairs).T
    assert clustering_accuracy(guess, truth) == round(100 * best / len(pairs), 2)


def test_old_novel_and_all_each_get_their_own_matching():
    assert mixed_scores(list("aaaa"), list("aabb"), {"a"}) == MixedScores(100, 100, 50)


def test_h_score():
    assert (h_score(100, 50), h_score(0, 0), h_score(None, 50)) == (66.67, 0, None)


def test_one_shot_accuracy_tells_good_features_from_noise():
    rng = np.random.default_rng(0)
    classes = np.repeat(np.arange(4), 30)
    noise = 0.05 * rng.normal(size=(120, 4))
    assert one_shot_accuracy(np.eye(4)[classes] + noise, classes) == 100
    assert one_shot_accuracy(noise, classes) == pytest.approx(25, abs=6)


def test_one_shot_accuracy_leaves_out_known_classes():
    embedding = np.eye(2)[[0, 0, 1, 1, 0, 1]]
    assert one_shot_accuracy(embedding, list("aabbkk"), known={"k"}) == 100
    assert one_shot_accuracy(embedding, list("aabbkk"), known={"k", "a"}) is None
    assert one_shot_accuracy(np.eye(2), ["a", "b"]) is None
