"""An image file, known by its contents."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from ncdcore.errors import CuratorError, UnreadableImageError


@dataclass(frozen=True)
class ImageFile:
    path: Path
    hash: str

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
