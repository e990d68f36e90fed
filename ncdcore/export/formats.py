"""The export formats by name."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ncdcore.errors import CuratorError
from ncdcore.export import folders, table
from ncdcore.export.rows import Row
from ncdcore.progress import Report

WRITERS = {"csv": table.write, "folders": folders.write}


def write_dataset(
    rows: Sequence[Row], out: Path, name: str, protected: Iterable[Path], report: Report
) -> int:
    """Write the rows whole or not at all, and return how many images that was."""
    if name not in WRITERS:
        raise CuratorError(f"There is no format '{name}'. Choose one of: {', '.join(WRITERS)}.")
    if not rows:
        raise CuratorError("No image meets these conditions. Include more, or confirm some first.")
    if any(folder.is_relative_to(out) for folder in protected):
        raise CuratorError(f"{out} holds this project or its images. Choose another place.")
    try:
        return WRITERS[name](rows, out, report)
    except OSError as error:
        raise CuratorError(
            f"Cannot write {out} ({error.strerror}). Choose another place, or make room."
        ) from error
