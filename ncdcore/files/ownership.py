"""An export replaces an earlier export that nobody has changed, and nothing else."""

import hashlib
import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ncdcore.errors import CuratorError
from ncdcore.files.atomic import replacing
from ncdcore.files.cache import BlobCache
from ncdcore.files.drafts import clear_drafts
from ncdcore.files.names import FolderNames

MARK = "written-by-ncd-curator"  # In the metadata of each format that has any.


def require_free(out: Path, begins: bytes | None = None) -> None:
    """A file is ours if it begins so or, without `begins`, carries the mark."""
    if not out.exists() or (out.is_file() and not out.stat().st_size):
        return
    if out.is_file():
        with out.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data[: len(begins)] == begins if begins else data.rfind(MARK.encode()) >= 0:
                return
    raise CuratorError(f"{out} exists and is not an earlier export. Choose another name.")


def require_unedited(out: Path, begins: bytes | None = None, overwrite: bool = False) -> None:
    if not was_edited(out):
        require_free(out, begins)
    elif not overwrite:
        raise edited(out)


def edited(out: Path) -> CuratorError:
    return CuratorError(
        f"{out} has been changed since the earlier export wrote it. To keep the changes, choose "
        "another name; to lose them, replace it anyway (--overwrite)."
    )


def was_edited(out: Path) -> bool:
    """Whether an export was written to this file, which now holds something else."""
    return _is_unknown(out) and bool(BlobCache("exports").read([_place(out)]))


@contextmanager
def replacing_export(
    out: Path, begins: bytes | None = None, overwrite: bool = False
) -> Iterator[BinaryIO]:
    """A table has no room for a checksum, so the cache remembers what was written, and where.

    An export that it does not know, from another machine say, is kept under another name.
    """
    require_unedited(out, begins, overwrite)
    clear_drafts(out.parent)
    with replacing(out) as file:
        yield file
        file.flush()
        written = file_digest(Path(file.name))
        if not overwrite and _is_unknown(out) and file_digest(out) != written:
            names = FolderNames(*(path.name for path in out.parent.iterdir()))
            out.rename(out.with_name(names.claim(f"{out.stem} (earlier)", out.suffix)))
        BlobCache("exports").write({written: b"", _place(out): b""})


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_unknown(out: Path) -> bool:
    filled = out.is_file() and out.stat().st_size > 0
    return filled and not BlobCache("exports").read([file_digest(out)])


def _place(out: Path) -> str:
    return f"at {hashlib.sha256(os.fsencode(out.resolve())).hexdigest()}"
