"""Whatever the size and the settings, every image gets a valid result."""

from dataclasses import replace

import numpy as np
import pytest

from ncdcore.methods.interface import NONE, Problem, Workspace
from ncdcore.methods.registry import find_method


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_any_small_problem_gives_a_result(seed):
    rng = np.random.default_rng(seed)
    size, classes = rng.choice([1, 2, 3, 5, 9, 20, 45]), rng.integers(1, 5)
    features = rng.normal(size=(size, 3, 8)).astype(np.float32)
    features = features[rng.integers(rng.choice([1, 3, size]).clip(max=size), size=size)]
    labelled = rng.random(size) < rng.choice([0, 0.3, 0.9, 1])
    labels = np.full(size, NONE)
    labels[labelled] = np.unique(rng.integers(classes, size=labelled.sum()), return_inverse=True)[1]
    only_new, count = bool(rng.integers(2)), rng.choice([None, 1, 4])
    problem = Problem.from_labels(features[:, 0], labels, count, only_new, views=features[:, 1:])

    for _ in ("first run", "retrain"):
        result = find_method("auto").fit(problem, {}, Workspace())
        assert (result.assignment != NONE).all()
        assert np.array_equal(result.assignment[labelled], labels[labelled])
        assert ((result.confidence >= 0) & (result.confidence <= 1)).all()
        assert np.isfinite(result.embedding).all()
        shown = np.where(labelled | (rng.random(size) < 0.5), result.assignment, NONE)
        problem = replace(problem, previous=shown, new_classes=rng.choice([None, 0, 2]))
