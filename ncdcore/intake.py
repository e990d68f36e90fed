"""From a project's files to its features."""

import hashlib
import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ncdcore.errors import CuratorError
from ncdcore.images.collection import Collection, SourceImage, collect
from ncdcore.images.files import ImageFile
from ncdcore.images.hashes import content_hashes
from ncdcore.images.scan import Skipped
from ncdcore.progress import Progress, Report
from ncdcore.settings import Settings
from ncdcore.store.arrays import load_array, save_array
from ncdcore.store.catalogue import append_collection, write_collection
from ncdcore.store.ledger import Ledger

if TYPE_CHECKING:
    from ncdcore.features.embed import Embedded


def project_features(ledger: Ledger, settings: Settings, report: Report) -> np.ndarray:
    """Return (N, D) features, mapped from disk. The first time, unreadable files are set aside.

    The project keeps a copy, so that it can be moved, and retrained without loading a model.
    """
    if not ledger.runs():
        collection, embedded = read_new(ledger.collection(), settings, report)
        shutil.rmtree(ledger.db.folder / "features", ignore_errors=True)
        with ledger.db.transaction():
            write_collection(ledger.db, collection)
        features = embedded.features
    else:
        precision = saved_precision(ledger.db.folder, settings.backbone)
        path = features_path(ledger.db.folder, settings.backbone, precision or "")
        saved = [load_array(path)] if precision else []
        if not (missing := ledger.collection().images[sum(map(len, saved)) :]):
            return saved[0]
        embedded = _embed_again(missing, settings, report, precision)
        features = np.concatenate([*saved, embedded.features])
        del saved  # Windows cannot replace a file that is mapped.
    path = features_path(ledger.db.folder, settings.backbone, embedded.precision)
    save_array(path, features)
    return load_array(path)


def features_path(project: Path, backbone: str, precision: str) -> Path:
    digest = hashlib.sha256(backbone.encode()).hexdigest()[:16]
    return project / "features" / f"{digest}-{precision}.npy"


def saved_precision(project: Path, backbone: str) -> str | None:
    """That of the project's features. Later images get the same, on whichever machine."""
    pattern = features_path(project, backbone, "*")
    return next((path.stem.split("-")[1] for path in pattern.parent.glob(pattern.name)), None)


def add_images(ledger: Ledger, folder: Path, settings: Settings, report: Report) -> None:
    """Append the images in `folder` that the project does not have. They start unsorted."""
    found, have = collect(folder), {image.file for image in ledger.collection().images}
    if not (fresh := [image for image in found.images if image.file not in have]):
        raise CuratorError(f"Every image in {folder} is in the project already.")
    precision = saved_precision(ledger.db.folder, settings.backbone)
    collection, _ = read_new(replace(found, images=fresh), settings, report, precision)
    with ledger.db.transaction():
        append_collection(ledger.db, collection)


def read_new(
    found: Collection, settings: Settings, report: Report, precision: str | None = None
) -> tuple[Collection, "Embedded"]:
    """Hash and embed new files, and set aside those that cannot be read."""
    hashed = _with_hashes(found, report)
    embedded = _embed(hashed.images, settings, report, precision)
    collection = _without(hashed, embedded.unreadable)
    if not collection.images:
        raise CuratorError(
            f"No new image in {found.images[0].root} can be read "
            f"({collection.skipped[-1].path}: {collection.skipped[-1].reason}). Check the files."
        )
    return collection, embedded


def _embed(
    images: list[SourceImage], settings: Settings, report: Report, precision: str | None
) -> "Embedded":
    report(Progress("Starting"))
    from ncdcore.features.device import choose_device  # Importing torch takes seconds.
    from ncdcore.features.embed import embed

    files = [ImageFile(image.file, image.hash) for image in images]
    device = choose_device(settings.device)
    return embed(files, settings.backbone, device, report, precision, settings.ray)


def _embed_again(
    images: list[SourceImage], settings: Settings, report: Report, precision: str | None
) -> "Embedded":
    embedded = _embed(images, settings, report, precision)
    if failed := [image for image in images if image.hash in embedded.unreadable]:
        raise ImageFile(failed[0].file, failed[0].hash).lost(embedded.unreadable[failed[0].hash])
    return embedded


def _with_hashes(collection: Collection, report: Report) -> Collection:
    images, skipped = [], list(collection.skipped)
    hashes = content_hashes([image.file for image in collection.images])
    for done, (image, digest) in enumerate(zip(collection.images, hashes, strict=True), 1):
        if isinstance(digest, OSError):
            skipped.append(Skipped(image.path, digest.strerror or "unreadable"))
        else:
            images.append(replace(image, hash=digest))
        report(Progress("Reading the files", done, len(collection.images)))
    return Collection(images, skipped, collection.warnings)


def _without(collection: Collection, unreadable: dict[str, str]) -> Collection:
    images = [image for image in collection.images if image.hash not in unreadable]
    skipped = [
        Skipped(i.path, unreadable[i.hash]) for i in collection.images if i.hash in unreadable
    ]
    warnings = list(dict.fromkeys(collection.warnings + _conflicts(images)))
    return Collection(images, collection.skipped + skipped, warnings)


def _conflicts(images: list[SourceImage]) -> list[str]:
    copies: dict[str, dict[str, str]] = defaultdict(dict)
    for image in images:
        if image.label:
            copies[image.hash].setdefault(image.label, image.path)
    return [
        "One image has different labels: "
        + ", ".join(f"'{label}' as {path}" for label, path in paths.items())
        + "."
        for paths in copies.values()
        if len(paths) > 1
    ]
