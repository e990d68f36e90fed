from dataclasses import replace

import numpy as np

from ncdcore.methods.constraints import enforce
from ncdcore.methods.interface import NONE, Problem, Result

GROUPS = np.repeat(range(3), 10)
VECTORS = np.eye(3, dtype=np.float32)[GROUPS]


def honoured(assignment, **facts):
    problem = replace(Problem.from_labels(VECTORS, np.full(30, NONE)), **facts)
    result = Result(np.array(assignment), np.full(30, 0.9), np.ones(30), VECTORS)
    return enforce(problem, result)


def test_a_merge_that_the_method_took_apart_is_put_back():
    bag_labels, bags = np.repeat([0, 0, NONE], 10), np.repeat([0, 1, NONE], 10)
    result = honoured(GROUPS, persistent=1, bag_labels=bag_labels, bags=bags)
    assert result.assignment.tolist() == [0] * 20 + [2] * 10


def test_a_split_that_the_method_joined_keeps_half():
    bags = np.repeat([0, 1, NONE], 10)
    result = honoured([0] * 20 + [2] * 10, persistent=2, bag_labels=bags, bags=bags)
    assert np.bincount(result.assignment).tolist() == [15, 5, 10]
    assert result.confidence[result.assignment == 1].max() < 0.5


def test_labels_and_rejections_overrule_the_method():
    labels = np.array([1] + [NONE] * 29)
    rejections = np.array([(5, 0), (5, 1), (6, 0), (6, 1), (6, 2)])
    result = honoured(GROUPS, persistent=3, labels=labels, rejections=rejections)
    assert result.assignment[[0, 5, 6, 7]].tolist() == [1, 2, NONE, 0]


def test_only_new_holds_for_a_named_cluster_but_not_for_one_merged_into_a_known_class():
    bag_labels = np.repeat([0, 1, NONE], 10)
    facts = {
        "known": 1,
        "persistent": 2,
        "bag_labels": bag_labels,
        "bags": bag_labels,
        "only_new": True,
    }
    result = honoured([0] * 12 + [1] * 8 + [2] * 10, **facts)
    assert np.array_equal(result.assignment, GROUPS)
