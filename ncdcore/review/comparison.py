"""Which of two runs is the better, from a person's answers on the images where they disagree.

Everywhere else they are right or wrong together. So a random sample of those images tells which
has more right, in the new categories as much as in the labelled ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ncdcore.curation.decisions import UNSORTED
from ncdcore.curation.ordering import typical_first
from ncdcore.curation.state import State
from ncdcore.numerics.rows import Vectors
from ncdcore.numerics.sign_test import clear_lead

PAGE = 12  # images
PAGES = 4  # A training that has no clear lead after so many is not taken.
EXAMPLES = 4


@dataclass(frozen=True)
class Group:
    """The category that one of the runs gives an image."""

    trained: bool  # whether that is the newly trained run
    name: str  # empty for a cluster
    size: int
    examples: list[int]


@dataclass(frozen=True)
class Disagreement:
    image: int
    groups: tuple[Group, Group]  # in random order


def disputed(now: State, trained: State) -> np.ndarray:
    """The images that both have sorted, into different categories."""
    sorted_by_both = (now.category != UNSORTED) & (trained.category != UNSORTED)
    return np.flatnonzero(sorted_by_both & ~now.discarded & (now.category != trained.category))


def disagreements(now: State, trained: State, embedding: Vectors, seed: int) -> list[Disagreement]:
    """A random sample, of as many as a comparison can need."""
    rng, agreed = np.random.default_rng(seed), now.category == trained.category

    @cache
    def members(is_trained: bool, category: int) -> tuple[int, list[int]]:
        """A category is shown by the images that both runs put in it, if there are enough."""
        inside = ((trained if is_trained else now).category == category) & ~now.discarded
        shown = inside & agreed if (inside & agreed).sum() >= EXAMPLES else inside
        typical = typical_first(np.flatnonzero(shown), embedding)
        return int(inside.sum()), typical[: EXAMPLES + 1].tolist()

    def group(is_trained: bool, image: int) -> Group:
        category = int((trained if is_trained else now).category[image])
        size, typical = members(is_trained, category)
        examples = [each for each in typical if each != image][:EXAMPLES] or [image]
        return Group(is_trained, now.names.get(category, ""), size, examples)

    images = rng.permutation(disputed(now, trained))[: PAGE * PAGES].tolist()
    sides = (rng.random(len(images)) < 0.5).tolist()
    return [
        Disagreement(image, (group(first, image), group(not first, image)))
        for image, first in zip(images, sides, strict=True)
    ]


def votes(answers: Sequence[Sequence[Group]]) -> tuple[int, int]:
    """For and against the training. Each answer is the groups that an image belongs with.

    If it belongs with both, they are one class, and its home is the named or else the larger one.
    """
    homes = [max(fit, key=lambda group: (bool(group.name), group.size)) for fit in answers if fit]
    wins = sum(home.trained for home in homes)
    return wins, len(homes) - wins


def is_better(answers: Sequence[Sequence[Group]], sampled: int) -> bool | None:
    """Whether the training is; None while more of the `sampled` images need an answer.

    A sample that ends short holds every disputed image, and leaves nothing to chance.
    """
    wins, losses = votes(answers)
    if clear_lead(max(wins, losses), min(wins, losses)) > 0:
        return wins > losses
    if len(answers) < sampled:
        return None
    return sampled < PAGE * PAGES and wins > losses
