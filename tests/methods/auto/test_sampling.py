from dataclasses import replace

import numpy as np
import pytest

from ncdcore.evaluation.metrics import clustering_accuracy
from ncdcore.methods.auto.engine import Sample, fit, refit
from ncdcore.methods.auto.options import Options
from ncdcore.methods.auto.sampling import draw_sample
from ncdcore.methods.interface import NONE, Problem, Workspace
from ncdcore.numerics.vectors import unit

SIZE = 600


@pytest.fixture(scope="module")
def many():
    """Six classes of 500 images; the first two have 100 labels each."""
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(6), 500)
    features = np.eye(64)[truth] + 0.6 * unit(rng.normal(size=(len(truth), 64)))
    labels = np.where((truth < 2) & (np.arange(len(truth)) % 5 == 0), truth, NONE)
    return Problem.from_labels(features.astype(np.float32), labels), truth


def on_sample(problem):
    assert len(draw_sample(problem, SIZE)) < 1.2 * SIZE
    return fit(problem, Options(), Workspace(), size=SIZE)


def test_images_outside_the_sample_follow_it(many):
    problem, truth = many
    result = on_sample(problem)
    assert np.array_equal(result.assignment[truth < 2], truth[truth < 2])
    assert clustering_accuracy(result.assignment, truth) == 100
    assert np.median(result.confidence) > 0.9
    assert np.array_equal(on_sample(problem).assignment, result.assignment)
    again = on_sample(replace(problem, previous=result.assignment))
    assert np.array_equal(again.assignment, result.assignment)


def test_rejections_and_only_new_hold_outside_the_sample(many):
    problem, truth = many
    rejected = np.flatnonzero((truth == 0) & ~problem.given)
    rejections = np.column_stack([rejected, np.zeros_like(rejected)])
    assert 0 not in on_sample(replace(problem, rejections=rejections)).assignment[rejected]
    assert on_sample(replace(problem, only_new=True)).assignment[~problem.given].min() >= 2


def test_labels_that_no_other_image_can_have_leave_the_sample_to_the_others(many):
    problem, _ = many
    samples = (draw_sample(replace(problem, only_new=each), SIZE) for each in (False, True))
    shares = [problem.given[rows].mean() for rows in samples]
    assert shares == pytest.approx([1 / 3, 0.1], abs=0.01)


def test_a_refit_of_very_many_scores_in_full_those_that_may_move(many, monkeypatch):
    problem, truth = many
    shown = np.where(~problem.given & (np.arange(len(truth)) % 30 == 1), (truth + 1) % 6, truth)
    shown[2001] = NONE
    problem = replace(problem, features=unit(problem.features), previous=shown)
    monkeypatch.setattr(Sample.of.__func__, "__defaults__", (SIZE,))
    in_full = refit(problem)
    monkeypatch.setattr("ncdcore.methods.auto.engine.IN_FULL", 300)
    quick = refit(problem)

    assert np.array_equal(quick.assignment, in_full.assignment)
    assert np.array_equal(quick.assignment, truth)
    as_in_full = np.isclose(quick.novelty, in_full.novelty, atol=1e-5)
    assert as_in_full[shown != truth].all()
    assert as_in_full.mean() < 0.5
