"""Write a file whole or not at all."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from ncdcore.errors import CuratorError
from ncdcore.files.drafts import draft_path

WAITS = (0.01, 0.03, 0.1, 0.3, 1.0)  # Seconds. A reader is done in less.
Result = TypeVar("Result")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    draft = draft_path(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _patiently(lambda: draft.replace(path))
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def read_json(path: Path) -> Any:
    """For a file that can be done without: None if it is missing or damaged."""
    with suppress(FileNotFoundError, ValueError):
        return json.loads(_patiently(path.read_bytes))


def unwritable(path: Path, error: OSError) -> CuratorError:
    return CuratorError(
        f"Cannot write {path} ({error.strerror or error}). "
        "Check that the folder can be written to and that the disk has room."
    )


def _patiently(act: Callable[[], Result]) -> Result:
    """Windows refuses to replace a file that is open, and to open one that is being replaced."""
    for seconds in WAITS:
        with suppress(PermissionError):
            return act()
        time.sleep(seconds)
    return act()
