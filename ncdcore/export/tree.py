"""What the formats that write a folder share: the images, a manifest, and all or nothing."""

import json
import shutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from ncdcore.errors import CuratorError, UnreadableImageError
from ncdcore.export.dataset import Dataset
from ncdcore.export.rows import Row
from ncdcore.export.table import Record, csv_bytes, record
from ncdcore.files.atomic import draft_path
from ncdcore.files.names import FolderNames
from ncdcore.files.ownership import MARK
from ncdcore.files.text import guard_cell
from ncdcore.images.decode import is_plain, load_image
from ncdcore.images.files import ImageFile
from ncdcore.progress import Progress, Report

MANIFEST, ABOUT = "manifest.csv", "export.json"
LOADABLE = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"})
PHOTOS = frozenset({".jpg", ".jpeg", ".heic", ".heif", ".avif"})
# Left by looking at the folder, or by training on it.
LEFTOVERS = frozenset({".DS_Store", "Thumbs.db", "train.cache", "val.cache"})


class Tree:
    """A folder that a format is filling."""

    def __init__(self, folder: Path, dataset: Dataset, report: Report) -> None:
        self.folder, self.dataset, self._report = folder, dataset, report
        self.classes = sorted({row.label for row in dataset.rows})
        self.manifest: list[Record] = []
        self.files = [MANIFEST, ABOUT]
        self.left_out: list[str] = []  # classes that the format cannot hold
        self._names: dict[str, FolderNames] = defaultdict(FolderNames)

    def class_folders(self) -> dict[str, str]:
        names = FolderNames(MANIFEST, ABOUT)
        return {label: names.claim(label) for label in self.classes}

    def add_image(self, row: Row, subfolder: str, numbered: bool = False) -> Path:
        """Put an image in a subfolder, under its own name or its id. Returns the relative path."""
        source = ImageFile(Path(row.root, row.path), self.dataset.hashes[row.id])
        stem = f"{row.id:07}" if numbered else source.path.stem
        (self.folder / subfolder).mkdir(parents=True, exist_ok=True)
        try:
            file = self._place(source.unchanged(), subfolder, stem)
        except UnreadableImageError as error:
            raise source.lost(error) from error
        # With ./ in front, a path that looks like a formula needs no guard, and stays a path.
        cell = file if guard_cell(file) == file else f"./{file}"
        self.manifest.append({"file": cell, **record(self.dataset, row)})
        self.files.append(file)
        self._report(Progress("Writing the images", len(self.manifest), len(self.dataset.rows)))
        return Path(file)

    def add_text(self, file: str, text: str) -> None:
        (self.folder / file).write_text(text, encoding="utf-8")
        self.files.append(file)

    def _place(self, source: Path, subfolder: str, stem: str) -> str:
        """Keep the bytes if a plain loader sees what the curator saw; else write what they saw."""
        suffix = source.suffix.lower()
        plain = suffix in LOADABLE and is_plain(source)
        suffix = source.suffix if plain else ".jpg" if suffix in PHOTOS else ".png"
        file = f"{subfolder}/{self._names[subfolder].claim(stem, suffix)}"
        if not plain:
            load_image(source).save(self.folder / file, quality=95)
        elif self.dataset.links:
            (self.folder / file).symlink_to(source)
        else:
            shutil.copyfile(source, self.folder / file)
        return file


def write_tree(fill: Callable[[Tree], None], dataset: Dataset, out: Path, report: Report) -> int:
    dataset = replace(dataset, rows=[row for row in dataset.rows if row.label])
    if not dataset.rows:
        raise CuratorError("None of these images is in a category. Retrain to sort them.")
    if out.exists() and not _is_export(out):
        raise CuratorError(
            f"{out} holds files that are not from an earlier export. Choose a new or empty folder."
        )
    tree, earlier = Tree(draft_path(out), dataset, report), draft_path(out)
    try:
        fill(tree)
        (tree.folder / MANIFEST).write_bytes(csv_bytes(tree.manifest))
        about = {
            MARK: True,
            "spot_check": dataset.accuracy and asdict(dataset.accuracy),
            "classes_left_out": tree.left_out,
            "files": tree.files,
        }
        (tree.folder / ABOUT).write_text(json.dumps(about, indent=1))
        if out.exists():
            out.rename(earlier)
        tree.folder.rename(out)
        shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(tree.folder, ignore_errors=True)
    return len(tree.manifest)


def _is_export(folder: Path) -> bool:
    """Whether the folder is empty, or holds only what an export listed."""
    files = {path for path in folder.rglob("*") if not path.is_dir() and path.name not in LEFTOVERS}
    try:
        about = json.loads((folder / ABOUT).read_bytes())
        return about[MARK] and files <= {folder / file for file in about["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return folder.is_dir() and not files
