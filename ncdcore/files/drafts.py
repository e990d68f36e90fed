"""Hidden names for what is being written, and clearing away those that a killed process left."""

import os
import re
import shutil
import socket
import time
import uuid
import zlib
from contextlib import suppress
from pathlib import Path

import psutil

PREFIX = ".ncd-"
ABANDONED_AFTER = 7 * 24 * 3600  # Seconds, for one whose process is on another machine.
_MACHINE = f"{zlib.crc32(socket.gethostname().encode()):08x}"
_NAME = re.compile(rf"{re.escape(PREFIX)}(?:([0-9a-f]{{8}})-(\d+)-)?[0-9a-f]{{32}}")


def draft_path(path: Path) -> Path:
    """A hidden, unused name beside `path`, from which a rename is atomic."""
    return path.with_name(f"{PREFIX}{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex}")


def clear_drafts(folder: Path) -> None:
    """Delete the drafts in a folder that nobody is writing any more."""
    for path in folder.glob(f"{PREFIX}*"):
        with suppress(OSError):
            if not _is_abandoned(path):
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _is_abandoned(path: Path) -> bool:
    if not (name := _NAME.fullmatch(path.name)):
        return False
    if name[1] == _MACHINE:
        return not psutil.pid_exists(int(name[2]))
    return time.time() - path.stat().st_mtime > ABANDONED_AFTER
