import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from ncdcore.methods.interface import NONE
from ncdcore.methods.training.guidance import Guidance, rejection_loss


def test_the_strays_of_a_bag_are_not_trained_on(toy):
    hinted = (toy.truth == 2) | (np.arange(100) == 99)
    bag_labels, bags = np.where(hinted, 2, NONE), np.where(hinted, 0, NONE)
    targets = Guidance.of(
        replace(toy.problem(), persistent=3, bag_labels=bag_labels, bags=bags), 5
    ).targets
    assert targets[99] == NONE
    assert (targets == 2).sum() == 16


def test_a_lasting_class_without_decisions_is_what_it_was_or_else_closed(toy):
    problem = replace(toy.problem(), persistent=4, previous=np.where(toy.truth == 3, 4, toy.truth))
    guidance = Guidance.of(problem, 5)
    assert set(toy.truth[guidance.targets == 2]) == {2}
    assert guidance.ruled_out.any(0).tolist() == [False, False, False, True, False]


def test_the_rejection_loss_is_the_surprise_of_the_allowed_classes():
    logits = torch.tensor([[0.5, 0.3, 0.2]]).log().expand(3, 3)
    ruled_out = torch.tensor([[True, False, False], [False] * 3, [True] * 3])
    assert rejection_loss(logits, ruled_out).item() == pytest.approx(-math.log(0.3 + 0.2))
