"""Files to features, through the cache."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ncdcore.cache import BlobCache
from ncdcore.features.device import choose_precision
from ncdcore.images.decode import PREPROCESSING
from ncdcore.images.files import ImageFile, content_hash
from ncdcore.images.thumbnails import thumbnail_cache
from ncdcore.progress import Progress, Report, silent


@dataclass(frozen=True)
class Embedded:
    features: np.ndarray  # (readable files, D) float32, in the order given
    unreadable: dict[str, str]  # content hash -> reason


def embed(
    files: Sequence[ImageFile], backbone: str, device: torch.device, report: Report = silent
) -> Embedded:
    """Return a feature for each readable file. The model is loaded only if one is not cached."""
    precision = choose_precision(device)
    cache = BlobCache(_cache_name(backbone, precision))
    distinct = {file.hash: file for file in files}
    blobs = cache.read(distinct)
    missing = [file for file in distinct.values() if file.hash not in blobs]
    unreadable: dict[str, str] = {}
    if missing:
        report(Progress("Loading the model"))
        from ncdcore.features.running import Runner  # Importing transformers takes seconds.

        thumbnails = thumbnail_cache()
        for batch in Runner(backbone, device, precision).batches(missing):
            thumbnails.write(batch.thumbnails)
            cache.write(batch.features)
            blobs |= batch.features
            unreadable |= batch.unreadable
            report(Progress("Looking at the images", len(blobs) + len(unreadable), len(distinct)))
    rows = [np.frombuffer(blobs[file.hash], np.float32) for file in files if file.hash in blobs]
    return Embedded(np.array(rows), unreadable)


def _cache_name(backbone: str, precision: torch.dtype) -> str:
    """A model in a folder is known by its contents, since the folder may be overwritten."""
    folder = Path(backbone)
    identity = [backbone]
    if folder.is_dir():
        identity = [content_hash(path) for path in sorted(folder.iterdir()) if path.is_file()]
    digest = hashlib.sha256(repr([*identity, PREPROCESSING, str(precision)]).encode()).hexdigest()
    return f"features-{re.sub(r'[^A-Za-z0-9]+', '-', folder.name)[:40]}-{digest[:16]}"
