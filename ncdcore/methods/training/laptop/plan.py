"""How long and how fast the preset `laptop` trains. This module needs no torch."""

import math
from dataclasses import dataclass
from typing import Protocol

MINUTES = 5.0  # of a run by default, and of each round of a longer one
IMAGES_A_ROUND = 3000  # A round ends by sorting all the images, so more images lengthen it.
MOST_PASSES = 50  # over the images in a round; it keeps a run on a handful short
BATCH_SIZE = 32
LEARNING_RATE = 4e-5  # AdamW's. Much more undoes the pretraining.
STEPS_PER_PART = 10
MOST_PARTS = 20  # of a round that is limited by time


class Chosen(Protocol):
    @property
    def minutes(self) -> float | None: ...

    @property
    def epochs(self) -> int | None: ...

    @property
    def batch_size(self) -> int | None: ...

    @property
    def learning_rate(self) -> float | None: ...


@dataclass(frozen=True)
class Plan:
    """A part ends after its `steps` or its `seconds`, with a report and maybe a checkpoint."""

    rounds: int
    parts: int  # of each round; the loop calls them epochs
    steps: int
    seconds: float
    batch_size: int
    learning_rate: float

    @classmethod
    def of(cls, options: Chosen, images: int) -> "Plan":
        batch_size = max(min(options.batch_size or BATCH_SIZE, images), 2)
        minutes = options.minutes or (None if options.epochs else MINUTES)
        rounds = max(round((minutes or 0) / (MINUTES * max(images / IMAGES_A_ROUND, 1))), 1)
        passes = options.epochs / rounds if options.epochs else MOST_PASSES
        steps = math.ceil(images * passes / batch_size)
        parts = math.ceil(steps / STEPS_PER_PART)
        parts = min(parts, MOST_PARTS) if minutes else parts
        seconds = 60 * minutes / (rounds * parts) if minutes else math.inf
        rate = options.learning_rate or LEARNING_RATE
        return cls(rounds, parts, math.ceil(steps / parts), seconds, batch_size, rate)


def rate_share(done: float) -> float:
    """Over a round, the rate warms up, and then falls along a cosine."""
    return min(0.1 + 10 * done, 1) * (1 + math.cos(math.pi * done)) / 2
