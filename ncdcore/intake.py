"""From a project's files to its features."""

import hashlib
from collections import defaultdict
from dataclasses import replace

import numpy as np

from ncdcore.errors import CuratorError
from ncdcore.images.collection import Collection, SourceImage
from ncdcore.images.files import ImageFile, content_hash
from ncdcore.images.scan import Skipped
from ncdcore.progress import Progress, Report
from ncdcore.settings import Settings
from ncdcore.store.arrays import load_array, save_array
from ncdcore.store.catalogue import write_collection
from ncdcore.store.ledger import Ledger
from ncdcore.text import counted


def project_features(ledger: Ledger, settings: Settings, report: Report) -> np.ndarray:
    """Return (N, D) features. The first time, this also sets unreadable files aside.

    The project keeps a copy, so that it can be moved, and retrained without loading a model.
    """
    name = hashlib.sha256(settings.backbone.encode()).hexdigest()[:16]
    path = ledger.db.folder / "features" / f"{name}.npy"
    first = not ledger.runs()
    if path.exists() and not first:
        return load_array(path)

    report(Progress("Starting"))
    from ncdcore.features.device import choose_device  # Importing torch takes seconds.
    from ncdcore.features.embed import embed

    device = choose_device(settings.device)
    collection = _with_hashes(ledger.collection(), report) if first else ledger.collection()
    files = [ImageFile(image.file, image.hash) for image in collection.images]
    embedded = embed(files, settings.backbone, device, report)
    failed = [image for image in collection.images if image.hash in embedded.unreadable]
    if failed and (not first or len(failed) == len(files)):
        raise CuratorError(
            f"{counted(len(failed), 'image')} cannot be read any more, such as {failed[0].file} "
            f"({embedded.unreadable[failed[0].hash]}). Put the files back and try again."
        )
    if first:
        for stale in path.parent.glob("*.npy"):
            stale.unlink()
        with ledger.db.transaction():
            write_collection(ledger.db, _without(collection, embedded.unreadable))
    save_array(path, embedded.features)
    return embedded.features


def _with_hashes(collection: Collection, report: Report) -> Collection:
    images, skipped = [], list(collection.skipped)
    for done, image in enumerate(collection.images, 1):
        try:
            images.append(replace(image, hash=content_hash(image.file)))
        except OSError as error:
            skipped.append(Skipped(image.path, error.strerror or "unreadable"))
        report(Progress("Reading the files", done, len(collection.images)))
    if not images:
        raise CuratorError(f"The images are no longer in {image.root}. Put them back there.")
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
