"""What training did for labelled images that it was not told about."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Trial:
    """Accuracy, from 0 to 1, on some held-out images, without and with the trained network."""

    images: int
    before: float
    after: float


@dataclass(frozen=True)
class Validation:
    known: Trial  # images of classes that it learned from other images
    unseen: Trial | None  # those of whole classes that were hidden; None if too few are labelled
    lost: bool  # If so, the method's result is that of `auto`, and has no network.

    @classmethod
    def of(cls, saved: Mapping[str, Any]) -> "Validation":
        """From `asdict`."""
        unseen = saved["unseen"] and Trial(**saved["unseen"])
        return cls(Trial(**saved["known"]), unseen, saved["lost"])
