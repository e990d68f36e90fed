"""Write a file whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ncdcore.errors import CuratorError


def draft_path(path: Path) -> Path:
    """A hidden, unused name beside `path`, from which a rename is atomic."""
    return path.with_name(f".ncd-{uuid.uuid4().hex}")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    draft = draft_path(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise CuratorError(
            f"Cannot write {path} ({error.strerror or error}). "
            "Check that the folder can be written to and that the disk has room."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
