"""Unpack the images and label tables in a zip archive."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from ncdcore.errors import CuratorError
from ncdcore.images.scan import SUFFIXES, is_clutter

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
MAX_ENTRIES = 2_000_000


def unpack(archive: Path | IO[bytes], folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as opened:
            members = [member for member in opened.infolist() if _is_wanted(member)]
            _check_room(members, folder)
            # ZipFile drops drive letters, '..' and leading slashes, and writes links as files.
            opened.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise CuratorError(
            f"The zip archive cannot be read ({error}). Unpack it yourself and choose the folder."
        ) from error


def _is_wanted(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    useful = path.suffix.lower() in SUFFIXES | TABLE_SUFFIXES
    return useful and not any(is_clutter(step) for step in path.parts)


def _check_room(members: list[zipfile.ZipInfo], folder: Path) -> None:
    if len(members) > MAX_ENTRIES:
        raise CuratorError(
            f"The zip archive holds more than {MAX_ENTRIES:,} files. "
            "Unpack it yourself and choose the folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    needed, free = sum(member.file_size for member in members), shutil.disk_usage(folder).free
    if needed > free:
        raise CuratorError(
            f"The zip archive unpacks to {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free. "
            "Make room, or unpack it on another disk and choose the folder."
        )
