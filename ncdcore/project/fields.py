"""`project.fields`: what is known of the images beside their labels."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ncdcore.curation.ledger import Ledger
from ncdcore.explore.confounds import Confound, circumstances, confounds
from ncdcore.explore.fields import Field
from ncdcore.images.box import MARGIN
from ncdcore.images.collection import Collection, SourceImage, field_names, field_values
from ncdcore.images.headers import Header, read_headers

SAMPLED = 500  # images that show what kind of values a field has
Kept = TypeVar("Kept")


class Fields:
    """Arrays have a row for each image id."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._kept: tuple[Collection | None, dict[str, Any]] = None, {}

    def names(self) -> list[str]:
        return list(self._once("names", field_names))

    def column(self, name: str) -> Field:
        return self._once(
            f"field {name}", lambda images: Field.of(name, field_values(images, name))
        )

    def sides(self) -> np.ndarray:
        """The longer side of each picture, in the file's pixels; 0 where it is not known."""
        return self._once("sides", _sides)

    def confounds(self) -> dict[int, Confound]:
        """By category id, a sign that it may be one station, camera or day, not one kind."""
        view = self._ledger.view()
        return confounds(view, self._once("circumstances", _circumstances))

    def _once(self, key: str, make: Callable[[list[SourceImage]], Kept]) -> Kept:
        collection, (kept_for, kept) = self._ledger.collection(), self._kept
        if kept_for is not collection:
            self._kept = _, kept = collection, {}
        if key not in kept:
            kept[key] = make(collection.images)
        result: Kept = kept[key]
        return result


def _circumstances(images: list[SourceImage]) -> list[Field]:
    names = circumstances([image.fields for image in images[:: 1 + len(images) // SAMPLED]])
    rows = [[*map(image.fields.get, names)] for image in images]
    fields = (Field.of(name, [row[i] or "" for row in rows]) for i, name in enumerate(names))
    return [field.by_day() if field.dated else field for field in fields]


def _sides(images: list[SourceImage]) -> np.ndarray:
    sizes = [image.size for image in images]
    unknown = [i for i, size in enumerate(sizes) if size is None]
    for i, header in zip(unknown, read_headers([images[i].file for i in unknown]), strict=True):
        sizes[i] = header[:2] if isinstance(header, Header) else None
    sides = np.zeros(len(images), int)
    for i, (image, size) in enumerate(zip(images, sizes, strict=True)):
        if size:
            left, top, right, bottom = (
                image.box.corners(size, MARGIN) if image.box else (0, 0, *size)
            )
            sides[i] = max(right - left, bottom - top)
    return sides
