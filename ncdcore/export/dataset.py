"""What every format is given."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ncdcore.curation.accuracy import Accuracy
from ncdcore.errors import CuratorError
from ncdcore.export.rows import Row


@dataclass(frozen=True)
class Dataset:
    rows: Sequence[Row]
    hashes: Sequence[str]  # by image id
    accuracy: Accuracy | None = None
    links: bool = False
    splits: Mapping[int, str] = field(default_factory=dict)  # image id -> train or val


def stratified_split(rows: Sequence[Row], hashes: Sequence[str], val: float) -> dict[int, str]:
    """Hold out a share of each class, and one image at least. Copies stay on one side."""
    if not 0 < val < 1:
        raise CuratorError(f"The share to hold out is above 0 and below 1, such as 0.2; not {val}.")
    contents: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        contents[row.label].add(hashes[row.id])
    side: dict[str, str] = {}
    for _, found in sorted(contents.items()):
        shuffled = random.Random(0).sample(sorted(found), len(found))
        held = min(max(1, round(val * len(found))), len(found) - 1)
        for position, content in enumerate(shuffled):
            side.setdefault(content, "val" if position < held else "train")
    return {row.id: side[hashes[row.id]] for row in rows}
