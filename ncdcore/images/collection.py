"""The images and labels that a curator brings, before any of them is decoded."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from ncdcore.errors import CuratorError, UnreadableImageError
from ncdcore.files.text import clean_name, counted
from ncdcore.images.box import Box
from ncdcore.images.decode import load_image
from ncdcore.images.files import ImageFile
from ncdcore.images.look import AUTOMATIC, Look
from ncdcore.images.matching import match_table
from ncdcore.images.scan import Skipped, scan


@dataclass(frozen=True)
class SourceImage:
    root: Path
    path: str  # relative to the root, with forward slashes
    label: str | None = None  # as given
    hash: str = ""  # empty until the file has been read
    box: Box | None = None  # the part of the file that this item is
    fields_json: str = "{}"  # parsed only when asked for: a table can have hundreds of columns
    batch: int = 0  # 0 for the images that the project was made with
    look: Look = AUTOMATIC  # the same for all images of a project

    @property
    def file(self) -> Path:
        return self.root / self.path

    @property
    def item(self) -> ImageFile:
        return ImageFile(self.file, self.hash, self.box, self.look)


@dataclass(frozen=True)
class Collection:
    images: list[SourceImage]
    skipped: list[Skipped]
    warnings: list[str]

    @property
    def class_sizes(self) -> Counter[str]:
        return Counter(image.label for image in self.images if image.label)


def collect(folder: Path, labels: Path | None = None) -> Collection:
    """List the images in `folder`, with labels from a table or from class folders."""
    listing = scan(folder)
    if not listing.paths:
        raise CuratorError(
            f"There are no images in {folder}. Choose a folder with JPEG, PNG or other image files."
        )
    root = folder.resolve()
    collection = Collection(
        [SourceImage(root, path) for path in listing.paths], listing.skipped, []
    )
    _require_one_readable(collection.images)
    if labels is None:
        return collection
    if labels.is_dir():
        return _with_class_folders(collection, labels.resolve())
    matched = match_table(labels, folder, listing.paths)
    if matched.unmatched:
        collection.warnings.append(
            f"{labels.name}: no image was found for {counted(len(matched.unmatched), 'row')}, "
            f"such as '{matched.unmatched[0]}'."
        )
    elif not matched.labels:
        collection.warnings.append(f"{labels.name} holds no labels.")
    images = [
        SourceImage(root, path, matched.labels.get(i)) for i, path in enumerate(listing.paths)
    ]
    return replace(collection, images=images)


def _require_one_readable(images: list[SourceImage]) -> None:
    for image in images:
        try:
            load_image(image.file, at_least=1)
            return
        except UnreadableImageError as error:
            reason = error
    raise CuratorError(
        f"None of the images in {image.root} can be read ({image.path}: {reason}). "
        "Check that the files open in an image viewer."
    )


def _with_class_folders(pool: Collection, classes: Path) -> Collection:
    """`classes` may be apart from the pool, the same folder, inside it, or around it."""
    root = pool.images[0].root
    listing = scan(classes, leave_out=root)
    labels = {
        classes / path: clean_name(path.split("/")[0]) for path in listing.paths if "/" in path
    }
    if not labels:
        raise CuratorError(
            f"{classes} has no class folders with images. "
            "Put each class's images in a subfolder that has its name."
        )
    if classes.is_relative_to(root):
        return replace(pool, images=[replace(i, label=labels.get(i.file)) for i in pool.images])
    extra = [SourceImage(classes, path, labels.get(classes / path)) for path in listing.paths]
    return Collection(pool.images + extra, pool.skipped + listing.skipped, pool.warnings)
