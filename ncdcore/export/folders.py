"""The folders format: CLASS/FILE, as torchvision's ImageFolder reads it, and a manifest."""

import csv
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ncdcore.atomic import draft_path
from ncdcore.errors import CuratorError, UnreadableImageError
from ncdcore.export.names import FolderNames
from ncdcore.export.rows import Row
from ncdcore.export.table import COLUMNS, cells, csv_bytes
from ncdcore.images.decode import is_plain, load_image
from ncdcore.progress import Progress, Report
from ncdcore.text import guard_cell

MANIFEST = "manifest.csv"
LOADABLE = frozenset({".jpg", ".jpeg", ".png", ".ppm", ".pgm", ".bmp", ".tif", ".tiff", ".webp"})
SYSTEM_FILES = frozenset({".DS_Store", "Thumbs.db"})  # Left by looking at the folder.


def write(rows: Sequence[Row], out: Path, report: Report) -> int:
    rows = [row for row in rows if row.label]
    if not rows:
        raise CuratorError("None of these images is in a category. Retrain to sort them.")
    if out.exists() and not _is_export(out):
        raise CuratorError(
            f"{out} holds files that are not from an earlier export. Choose a new or empty folder."
        )
    draft, earlier = draft_path(out), draft_path(out)
    try:
        _fill(draft, rows, report)
        if out.exists():
            out.rename(earlier)
        draft.rename(out)
        shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return len(rows)


def _fill(folder: Path, rows: Sequence[Row], report: Report) -> None:
    classes = FolderNames(MANIFEST)
    places = {label: folder / classes.claim(label) for label in sorted({r.label for r in rows})}
    files: dict[str, FolderNames] = defaultdict(FolderNames)
    manifest = []
    for done, row in enumerate(rows, 1):
        places[row.label].mkdir(parents=True, exist_ok=True)
        copy = _copy(Path(row.root, row.path), places[row.label], files[row.label])
        file = copy.relative_to(folder).as_posix()
        # With ./ in front, a path that looks like a formula needs no guard, and stays a path.
        manifest.append([file if guard_cell(file) == file else f"./{file}", *cells(row)])
        report(Progress("Copying the images", done, len(rows)))
    (folder / MANIFEST).write_bytes(csv_bytes(("file", *COLUMNS), manifest))


def _copy(source: Path, folder: Path, names: FolderNames) -> Path:
    """Copy the bytes if a plain loader sees what the curator saw; if not, write what they saw."""
    try:
        if source.suffix.lower() in LOADABLE and is_plain(source):
            return shutil.copyfile(source, folder / names.claim(source.stem, source.suffix))
        photo = source.suffix.lower() in (".jpg", ".jpeg", ".heic", ".heif", ".avif")
        copy = folder / names.claim(source.stem, ".jpg" if photo else ".png")
        load_image(source).save(copy, quality=95)
    except UnreadableImageError as error:
        raise CuratorError(
            f"{source} cannot be read any more ({error}). Put it back or discard it, then export."
        ) from error
    return copy


def _is_export(folder: Path) -> bool:
    """Whether the folder is empty, or holds only what its manifest lists."""
    files = {p for p in folder.rglob("*") if not p.is_dir() and p.name not in SYSTEM_FILES}
    if folder / MANIFEST not in files:
        return folder.is_dir() and not files
    with (folder / MANIFEST).open(newline="", encoding="utf-8", errors="replace") as file:
        header, *listed = list(csv.reader(file)) or [[]]
    written = {folder / row[0] for row in listed if row}
    return header == ["file", *COLUMNS] and files <= written | {folder / MANIFEST}
