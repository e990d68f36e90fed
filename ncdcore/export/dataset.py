"""What every format is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ncdcore.curation.accuracy import Accuracy
from ncdcore.export.rows import Row
from ncdcore.images.collection import SourceImage


@dataclass(frozen=True)
class Manner:
    """How an export is written."""

    links: bool = False
    originals: bool = False  # the files' own bytes, also where a plain loader misreads them
    overwrite: bool = False  # an earlier export that has been edited


@dataclass(frozen=True)
class Dataset:
    rows: Sequence[Row]
    images: Sequence[SourceImage]  # by image id
    accuracy: Accuracy | None = None
    manner: Manner = field(default_factory=Manner)
    splits: Mapping[int, str] = field(default_factory=dict)  # image id -> train or val
    notes: Sequence[str] = ()
    classes_left_out: Sequence[str] = ()

    @cached_property
    def has_boxes(self) -> bool:
        return any(row.box for row in self.rows)

    @cached_property
    def field_names(self) -> list[str]:
        """Those that came from tables, in their order."""
        return list({name: None for row in self.rows for name in self.images[row.id].table_fields})
