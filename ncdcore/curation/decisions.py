"""What a person said, and what a run thinks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

UNSORTED = 0  # The category id of an image that is in none.
DISCARDED = -1  # Stands for a category id where the discarded images are meant.


class Kind(StrEnum):
    NAME = "name"  # `category` is called `name`
    MERGE = "merge"  # the categories `targets` join `category`
    SPLIT = "split"  # `images` leave `category` for their `targets`, still unconfirmed
    SHIFT = "shift"  # `images` join `category`, still unconfirmed
    CONFIRM = "confirm"  # `images` are of their `targets`; a new `category` may get a `name`
    REJECT = "reject"  # `images` are not of their `targets`
    DISCARD = "discard"  # `images` are left out of the dataset
    RESTORE = "restore"  # `images` are in it again
    RUN = "run"  # `run` is the current proposal, but `images` stay where they are
    REFIT = "refit"  # the same for the run's update that `details` names
    ANSWER = "answer"  # a review question was answered; what follows from that is joined to it
    SAMPLE = "sample"  # a spot check of `images` begins; without images, it is given up
    UNDO = "undo"
    REDO = "redo"


def _no_ids() -> np.ndarray:
    return np.empty(0, np.int32)


@dataclass(frozen=True)
class Decision:
    kind: Kind
    summary: str
    images: np.ndarray = field(default_factory=_no_ids)
    targets: np.ndarray = field(default_factory=_no_ids)
    category: int | None = None
    name: str | None = None
    run: int | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    joined: bool = False  # one step with the entry before it, for undo and redo


@dataclass(frozen=True)
class Proposal:
    """About the first N images: a project may have gained more since."""

    category: np.ndarray  # (N,) category ids
    confidence: np.ndarray  # (N,)
