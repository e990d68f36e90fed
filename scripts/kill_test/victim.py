"""Kill a process at one of its writes. Killing by the clock would mostly hit its arithmetic."""

import os
import signal
import sqlite3
import sys
import traceback
from collections.abc import Callable
from typing import Any

FILE_EVENTS = ("os.rename", "os.remove", "os.rmdir", "os.mkdir")
CHANGES = ("BEGIN", "INSERT", "UPDATE", "DELETE")  # Inside a transaction, only its end counts.


class Writes:
    """Counts this process's writes to files and databases."""

    def __init__(self) -> None:
        self.count = 0
        self._fatal, self._delay = -1, 0.0
        connect = sqlite3.connect

        def traced(*arguments: Any, **options: Any) -> sqlite3.Connection:
            db: sqlite3.Connection = connect(*arguments, **options)
            db.set_trace_callback(
                lambda text: self._note(text.startswith("COMMIT" if db.in_transaction else CHANGES))
            )
            return db

        sqlite3.connect = traced  # type: ignore[assignment]
        sys.addaudithook(self._audit)

    def kill_at(self, write: int, delay: float, work: Callable[[], object]) -> bool:
        """Work in a fork that dies `delay` seconds into that write. False if it was done before."""
        if not (child := os.fork()):
            self._fatal, self._delay = self.count + write, delay
            try:
                work()
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) not in (
            0,
            -signal.SIGKILL,
            -signal.SIGALRM,
        ):
            raise RuntimeError("The work failed before the kill.")
        return code != 0

    def _audit(self, event: str, values: tuple[Any, ...]) -> None:
        opens = event == "open" and bool(values[2] & (os.O_WRONLY | os.O_RDWR))
        self._note(opens or event in FILE_EVENTS)

    def _note(self, writes: bool) -> None:
        self.count += writes
        if writes and self.count == self._fatal:
            if not self._delay:
                os.kill(os.getpid(), signal.SIGKILL)
            # Without a handler it is as abrupt, and it also strikes inside SQLite.
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, self._delay)
