"""The question that each curator was given last, so that no other is given it meanwhile."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock

HELD_SECONDS = 300  # Whoever has not answered by then has probably left.


@contextmanager
def questions_on_screen(project: Path) -> Iterator[dict[str, dict[str, Any]]]:
    """By curator, each with `time` and `question`. Changes are saved; one process at a time."""
    path = project / "jobs" / "asked.json"
    # Nothing is lost with this file: it is not written durably, nor at all on a read-only disk.
    with ExitStack() as locked:
        saved = {}
        with suppress(OSError, ValueError):
            locked.enter_context(filelock.FileLock(path.with_suffix(".lock")))
            saved = json.loads(path.read_bytes())
        held = {
            who: each for who, each in saved.items() if time.time() - each["time"] < HELD_SECONDS
        }
        yield held
        with suppress(OSError):
            path.write_text(json.dumps(held))
