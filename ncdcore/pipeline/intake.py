"""From a project's files to its features."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from ncdcore.curation.ledger import Ledger
from ncdcore.errors import CuratorError
from ncdcore.features.reading import Embedder, read_again, read_new
from ncdcore.images.collection import collect
from ncdcore.progress import Report
from ncdcore.store.arrays import load_array, save_array
from ncdcore.store.catalogue import append_collection, write_collection
from ncdcore.store.settings import Settings


def project_features(ledger: Ledger, settings: Settings, report: Report) -> np.ndarray:
    """Return (N, D) features, mapped from disk. The first time, unreadable files are set aside.

    The project keeps a copy, so that it can be moved, and retrained without loading a model.
    """
    if not ledger.runs():
        collection, embedded = read_new(ledger.collection(), _embedder(settings), report)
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
        embedded = read_again(missing, _embedder(settings, precision), report)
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
    collection, _ = read_new(replace(found, images=fresh), _embedder(settings, precision), report)
    with ledger.db.transaction():
        append_collection(ledger.db, collection)


def _embedder(settings: Settings, precision: str | None = None) -> Embedder:
    return Embedder(settings.backbone, settings.device, precision, settings.ray)
