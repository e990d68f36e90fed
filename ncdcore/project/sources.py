"""`project.sources`: the image files behind a project, and pictures of them."""

import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from ncdcore.curation.ledger import Ledger
from ncdcore.errors import CuratorError
from ncdcore.images import thumbnails
from ncdcore.images.collection import Collection
from ncdcore.images.files import ImageFile
from ncdcore.pipeline.relink import seems_moved
from ncdcore.store.folder import BATCHES


class Sources:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def collection(self) -> Collection:
        """Its `images` are in the order of their ids."""
        return self._ledger.collection()

    def seem_moved(self) -> bool:
        """Whether any of about twenty files, spread over the project, is missing."""
        return seems_moved(self._ledger)

    def thumbnail(self, image: int, *, large: bool = False) -> bytes:
        """A JPEG that fits a grid's tile or, if `large`, a screen."""
        file = self._item(image)
        return thumbnails.large_view(file) if large else thumbnails.thumbnail(file)

    def cached_thumbnails(self, images: Iterable[int]) -> dict[int, bytes]:
        """Those that need no decoding, by image id."""
        known, ids = self.collection().images, list(images)
        cached = thumbnails.cached_thumbnails([known[image].item for image in ids])
        return {image: jpeg for image, jpeg in zip(ids, cached, strict=True) if jpeg}

    def _item(self, image: int) -> ImageFile:
        images = self.collection().images
        if not 0 <= image < len(images):
            raise CuratorError(f"Image ids are whole numbers from 0 to {len(images) - 1}.")
        return images[image].item

    def copy_in(self, folder: Path) -> Path:
        """Copy a folder of further images into the project, and return the copy, for `add`."""
        return shutil.copytree(folder, self._ledger.db.folder / BATCHES / uuid.uuid4().hex[:8])
