"""The labelled dataset, one row an image, as every format receives it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ncdcore.curation.state import Source
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.images.box import Box
from ncdcore.images.collection import SourceImage


@dataclass(frozen=True)
class Row:
    id: int
    root: str
    path: str  # relative to the root
    label: str  # empty for an image that is in no category
    origin: str  # known, new, or empty
    source: str  # given, confirmed or predicted
    confidence: float
    box: Box | None = None
    fields: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Selection:
    """Which images to export. Discarded ones never are."""

    confirmed_only: bool = False  # given labels count as confirmed
    min_confidence: float = 0
    named_only: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise CuratorError(f"A confidence is from 0 to 1, not {self.min_confidence}.")

    def images(self, view: View) -> np.ndarray:
        state = view.state
        chosen = ~state.discarded & (state.confidence >= np.float32(self.min_confidence))
        if self.confirmed_only:
            chosen &= state.verified
        if self.named_only:
            chosen &= np.isin(state.category, list(state.names))
        return np.flatnonzero(chosen)


def dataset_rows(view: View, images: Sequence[SourceImage], ids: np.ndarray) -> list[Row]:
    rows = []
    for i in ids.tolist():
        category = view.categories.get(int(view.state.category[i]))
        rows.append(
            Row(
                id=i,
                root=str(images[i].root),
                path=images[i].path,
                label=category.label if category else "",
                origin=category.origin if category else "",
                source=Source(view.state.source[i]).name.lower(),
                confidence=round(float(view.state.confidence[i]), 4),
                box=images[i].box,
                fields=images[i].fields,
            )
        )
    return rows
