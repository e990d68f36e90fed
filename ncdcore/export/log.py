"""The decision log as a table: a row for each decision, or for each image that it decides."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ncdcore.curation.decisions import DISCARDED, Decision, Kind
from ncdcore.curation.undo_stack import UndoStack
from ncdcore.curation.view import View
from ncdcore.export.dataset import Manner
from ncdcore.export.table import Record, write_records
from ncdcore.images.collection import SourceImage

# The images of these are not what they decide.
WITHOUT_IMAGES = (Kind.RUN, Kind.REFIT, Kind.ANSWER, Kind.ARRIVE)


def write(view: View, images: Sequence[SourceImage], out: Path, manner: Manner) -> int:
    """Returns the number of steps. The updates that follow them by themselves are left out."""
    entries = view.entries[: view.position]
    in_force = {entry.id for entry in UndoStack(entries).in_force}
    records: list[Record] = []
    step = 0
    for entry in entries:
        if entry.quiet:
            continue
        step += not entry.joined
        undone = entry.id not in in_force and entry.kind not in (Kind.UNDO, Kind.REDO)
        about: Record = {"step": step, "time": entry.time, "curator": entry.curator}
        about |= {"kind": entry.kind, "summary": entry.summary, "undone": "yes" if undone else "no"}
        for image, category in _subjects(entry):
            item = None if image is None else images[image]
            records.append(
                about
                | {"category": _label(view, category), "path": item.path if item else ""}
                | {"box": str((item and item.box) or ""), "sha256": item.hash if item else ""}
            )
    write_records(records, out, 4, manner.overwrite)
    return step


def _subjects(entry: Decision) -> Iterator[tuple[int | None, int | None]]:
    """Each image, if it has any, with the category that is meant."""
    if entry.kind in WITHOUT_IMAGES or not len(entry.images):
        yield None, entry.category
    elif len(entry.targets) == len(entry.images):
        yield from zip(entry.images.tolist(), entry.targets.tolist(), strict=True)
    else:
        yield from ((image, entry.category) for image in entry.images.tolist())


def _label(view: View, category: int | None) -> str:
    """As it is called now. The summary has what it was called then."""
    if category == DISCARDED:
        return "Discarded"
    return view.label(view.resolve(category)) if category else ""
