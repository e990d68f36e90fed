"""Find images that have been moved or renamed, by their content."""

from collections import defaultdict
from pathlib import Path

from ncdcore.curation.ledger import Ledger
from ncdcore.errors import CuratorError
from ncdcore.files.text import counted
from ncdcore.images.collection import Collection
from ncdcore.images.hashes import content_hashes
from ncdcore.images.scan import scan
from ncdcore.progress import Progress, Report
from ncdcore.store.catalogue import move_images


def seems_moved(collection: Collection) -> bool:
    """A quick look at a few of the files."""
    return not all(i.file.exists() for i in collection.images[:: 1 + len(collection.images) // 20])


def relink(ledger: Ledger, folder: Path, report: Report) -> str:
    images = ledger.collection().images
    missing = [i for i, image in enumerate(images) if not image.file.exists()]
    if not missing:
        return "Every image is where it was."
    root, in_use = folder.resolve(), {image.file for image in images}
    paths = [path for path in scan(folder).paths if root / path not in in_use]
    hashes = content_hashes([root / path for path in paths])
    by_content: dict[str, list[str]] = defaultdict(list)
    for done, (path, digest) in enumerate(zip(paths, hashes, strict=True), 1):
        if not isinstance(digest, OSError):
            by_content[digest].append(path)
        report(Progress("Reading the files", done, len(paths)))
    found = {}
    # Among copies, each goes to the file that has its old path, if one has.
    for i in sorted(missing, key=lambda i: images[i].path not in by_content[images[i].hash]):
        if copies := by_content[images[i].hash]:
            found[i] = images[i].path if images[i].path in copies else copies[0]
            copies.remove(found[i])
    if not found:
        raise CuratorError(f"None of the missing images is in {folder}. Choose where they are now.")
    with ledger.db.transaction():
        move_images(ledger.db, root, found)
    return f"Found {len(found):,} of {counted(len(missing), 'missing image')}."
