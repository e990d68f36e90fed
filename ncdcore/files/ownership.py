"""An export replaces an earlier export, and nothing else."""

import mmap
from pathlib import Path

from ncdcore.errors import CuratorError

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
