"""What a person said, and what a run thinks."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

UNSORTED = 0  # The category id of an image that is in none.


class Kind(StrEnum):
    NAME = "name"  # `category` is called `name`
    MERGE = "merge"  # the categories `targets` join `category`
    SPLIT = "split"  # `images` leave `category` for their `targets`, still unconfirmed
    CONFIRM = "confirm"  # `images` are of their `targets`; a new `category` may get a `name`
    REJECT = "reject"  # `images` are not of their `targets`
    DISCARD = "discard"  # `images` are left out of the dataset
    RESTORE = "restore"  # `images` are in it again
    RUN = "run"  # `run` is the current proposal, but `images` stay where they are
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


@dataclass(frozen=True)
class Proposal:
    category: np.ndarray  # (N,) category ids
    confidence: np.ndarray  # (N,)
