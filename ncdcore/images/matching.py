"""Find the image that each row of a label table means."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ncdcore.errors import CuratorError
from ncdcore.images.table import read_table


@dataclass(frozen=True)
class Matched:
    labels: dict[int, str]  # position among the paths -> label
    unmatched: list[str]  # labelled rows that name no image


def match_table(table: Path, root: Path, paths: Sequence[str]) -> Matched:
    """Match a table to `paths`, which are relative to `root`."""
    index = _PathIndex(root, paths)
    matched = Matched({}, [])
    for row in read_table(table):
        if not row.label:
            continue
        found = index.find(row.path)
        if len(found) > 1:
            raise CuratorError(
                f"{table.name}, line {row.line}: '{row.path}' could be {paths[found[0]]} or "
                f"{paths[found[1]]}. Write the path with its folder."
            )
        if not found:
            matched.unmatched.append(row.path)
        elif (earlier := matched.labels.setdefault(found[0], row.label)) != row.label:
            raise CuratorError(
                f"{table.name}, line {row.line}: '{row.path}' is labelled both '{earlier}' and "
                f"'{row.label}'. Keep one of the rows."
            )
    if matched.unmatched and not matched.labels:
        raise CuratorError(
            f"No row of {table.name} names an image in {root}: the first is "
            f"'{matched.unmatched[0]}', and paths there look like '{paths[0]}'."
        )
    return matched


def _spelling(path: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))


class _PathIndex:
    def __init__(self, root: Path, paths: Sequence[str]) -> None:
        self._paths = [_spelling(path) for path in paths]
        self._root_names = {_spelling(name).casefold() for name in (root.name, root.resolve().name)}
        self._by_path: dict[str, list[int]] = defaultdict(list)
        self._by_ending: dict[str, list[int]] = defaultdict(list)
        for position, path in enumerate(self._paths):
            steps = path.casefold().split("/")
            self._by_path[path.casefold()].append(position)
            for start in range(1, len(steps)):
                self._by_ending["/".join(steps[start:])].append(position)

    def find(self, written: str) -> list[int]:
        """Try it from the root, then as a path through the root, then as the end of a path."""
        steps = _spelling(written).lstrip("/").split("/")
        starts = [0] + [
            i + 1 for i, step in enumerate(steps) if step.casefold() in self._root_names
        ]
        for path in ("/".join(steps[start:]) for start in starts):
            if found := self._by_path.get(path.casefold()):
                return [position for position in found if self._paths[position] == path] or found
        return self._by_ending.get("/".join(steps).casefold(), [])
