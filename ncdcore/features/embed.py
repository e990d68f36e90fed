"""Files to features, through the cache."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ncdcore.cache import BlobCache
from ncdcore.errors import CuratorError, UnreadableImageError
from ncdcore.features.device import choose_precision
from ncdcore.images.decode import PREPROCESSING, load_image, square_pixels
from ncdcore.images.files import ImageFile, content_hash
from ncdcore.images.thumbnails import thumbnail_cache, to_jpeg
from ncdcore.progress import Progress, Report, silent

# Small batches stay in a CPU's cache; an accelerator needs larger ones to be busy.
BATCH_SIZES = {"cpu": 16, "mps": 32, "cuda": 64}


@dataclass(frozen=True)
class Embedded:
    features: np.ndarray  # (readable files, D) float32, in the order given
    unreadable: dict[str, str]  # content hash -> reason


@dataclass(frozen=True)
class _Decoded:
    hash: str
    pixels: np.ndarray
    thumbnail: bytes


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
        for batch in _run_model(missing, backbone, device, precision, unreadable):
            cache.write(batch)
            blobs.update(batch)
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


def _run_model(
    files: Sequence[ImageFile],
    name: str,
    device: torch.device,
    precision: torch.dtype,
    unreadable: dict[str, str],
) -> Iterator[dict[str, bytes]]:
    from ncdcore.features.backbone import load_backbone  # Importing transformers takes seconds.

    backbone = load_backbone(name).to(device)
    backbone.model.to(precision)
    thumbnails = thumbnail_cache()
    for batch in _decode_ahead(files, backbone.size, BATCH_SIZES[device.type], unreadable):
        pixels = torch.from_numpy(np.stack([image.pixels for image in batch]))
        try:
            with torch.inference_mode():
                features = backbone(pixels.to(device).permute(0, 3, 1, 2) / 255).float().cpu()
        except torch.OutOfMemoryError as error:
            raise CuratorError(
                f"The GPU ran out of memory for '{name}'. Choose a smaller backbone, or the CPU."
            ) from error
        thumbnails.write({image.hash: image.thumbnail for image in batch})
        yield {
            image.hash: row.tobytes() for image, row in zip(batch, features.numpy(), strict=True)
        }


def _decode_ahead(
    files: Sequence[ImageFile], size: int, batch_size: int, unreadable: dict[str, str]
) -> Iterator[list[_Decoded]]:
    """Yield batches, decoding the next while the caller works on this one."""

    def decode(file: ImageFile) -> _Decoded | None:
        try:
            image = load_image(file.unchanged(), size)
        except UnreadableImageError as error:
            unreadable[file.hash] = str(error)
            return None
        return _Decoded(file.hash, square_pixels(image, size), to_jpeg(image))

    with ThreadPoolExecutor(min(8, torch.get_num_threads())) as pool:
        upcoming = pool.map(decode, files[:batch_size])
        for start in range(batch_size, len(files) + batch_size, batch_size):
            ready = [image for image in upcoming if image]
            upcoming = pool.map(decode, files[start : start + batch_size])
            if ready:
                yield ready
