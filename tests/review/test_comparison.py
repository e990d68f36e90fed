"""A curator who knows the truth finds out which of two runs is the better."""

import numpy as np
import pytest

from ncdcore.curation.state import State
from ncdcore.numerics.rows import Vectors
from ncdcore.review.comparison import PAGE, Group, disagreements, is_better

TRUTH = 1 + np.arange(300) % 3
WORSE = {
    "two classes joined": np.where(TRUTH == 3, 2, TRUTH),
    "a class cut in two": np.where((TRUTH == 3) & (np.arange(300) < 100), 4, TRUTH),
    "strays": np.where(np.arange(300) < 40, 1 + TRUTH % 3, TRUTH),
}


def verdict(now, trained):
    states = (State.from_given(each, {}) for each in (now, trained))
    sample = disagreements(*states, Vectors(np.eye(4, dtype=np.float32)[TRUTH]), seed=0)
    assert {each.groups[0].trained for each in sample} == {False, True}
    answers = [
        [group for group in each.groups if (TRUTH[group.examples] == TRUTH[each.image]).all()]
        for each in sample[:PAGE]
    ]
    return is_better(answers, len(sample))


@pytest.mark.parametrize("fault", WORSE)
def test_one_page_tells(fault):
    assert (verdict(WORSE[fault], TRUTH), verdict(TRUTH, WORSE[fault])) == (True, False)


def test_a_close_count_asks_for_more_and_a_tie_keeps_the_run_in_use():
    win, loss = ([Group(trained, "", 9, [])] for trained in (True, False))
    assert is_better(7 * [win] + 5 * [loss], sampled=48) is None
    assert is_better(7 * [win] + 5 * [loss], sampled=12) is True
    assert is_better([win, loss, []], sampled=3) is False


def test_a_majority_that_chance_explains_keeps_the_run_in_use():
    win, loss = ([Group(trained, "", 9, [])] for trained in (True, False))
    assert is_better(28 * [win] + 20 * [loss], sampled=48) is False
    assert is_better(31 * [win] + 17 * [loss], sampled=48) is True


def test_an_image_that_fits_both_belongs_under_the_name():
    assert is_better([[Group(True, "", 90, []), Group(False, "boot", 9, [])]], sampled=1) is False
