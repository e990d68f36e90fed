"""An item: an image file, known by its contents, or a box in one, under a look."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from ncdcore.errors import CuratorError, UnreadableImageError
from ncdcore.images.box import Box
from ncdcore.images.decode import load_image, rendering
from ncdcore.images.look import AUTOMATIC, Look


@dataclass(frozen=True)
class ImageFile:
    path: Path
    hash: str
    box: Box | None = None
    look: Look = AUTOMATIC

    @property
    def key(self) -> str:
        """The same for the same part of the same bytes."""
        return f"{self.hash} {self.box}" if self.box else self.hash

    def picture(self, at_least: int | None = None) -> Image.Image:
        """What the curator and the model see. With `at_least`, it may be reduced to that side."""
        return self.cropped(self.whole(self.whole_side(at_least)))

    def whole(self, at_least: int | None = None) -> Image.Image:
        """The picture that the box is in."""
        return load_image(self.unchanged(), at_least, self.look)

    def whole_side(self, at_least: int | None) -> int | None:
        """In steps of two, so that boxes of about one size share a decoding."""
        if not (self.box and at_least):
            return at_least
        return at_least << (-(-self.box.whole_side(at_least) // at_least) - 1).bit_length()

    def cropped(self, whole: Image.Image) -> Image.Image:
        return self.box.crop(whole) if self.box else whole

    def rendering(self) -> str:
        """How the picture differs from what a plain loader sees in the file; empty if not."""
        done = [rendering(self.path, self.look), "cropped to its box" if self.box else ""]
        return ", ".join(filter(None, done))

    def unchanged(self) -> Path:
        """The path, if the file there is still this image. A label is about what was seen."""
        try:
            if content_hash(self.path) == self.hash:
                return self.path
        except OSError as error:
            raise UnreadableImageError(error.strerror or "unreadable") from error
        raise UnreadableImageError("its content has changed")

    def lost(self, reason: object) -> CuratorError:
        return CuratorError(
            f"{self.path} cannot be read any more ({reason}). Put it back or discard it; "
            "if the images have moved, relink them on the Start screen or with 'ncd relink'."
        )


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
