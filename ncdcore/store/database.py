"""The connection to a project's SQLite file."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ncdcore.errors import CuratorError
from ncdcore.store.schema import migrate

DATABASE_NAME = "project.sqlite"


class Database:
    """Safe to share between threads; other processes are kept in step by SQLite's own locks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        with self.locked():
            self._db = sqlite3.connect(
                folder / DATABASE_NAME, timeout=60, isolation_level=None, check_same_thread=False
            )
            self.close = weakref.finalize(self, self._db.close)
            self._db.execute("PRAGMA synchronous = FULL")
            self._db.execute("PRAGMA foreign_keys = ON")
            migrate(self._db)
        self._file = (folder / DATABASE_NAME).stat()

    def is_current(self) -> bool:
        """Whether the file that is open is still the one in the folder."""
        path = self.folder / DATABASE_NAME
        return path.exists() and os.path.samestat(path.stat(), self._file)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads out, and put SQLite's failures in the curator's terms."""
        with self._lock:
            try:
                yield
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise
            except sqlite3.DatabaseError as error:
                raise CuratorError(
                    f"Cannot use the project in {self.folder} ({error}). "
                    "Check that the folder can be written to and that the disk has room."
                ) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if not self.is_current():
            raise CuratorError(
                f"The project is no longer in {self.folder}. Open it where it is now."
            )
        with self.locked(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see the database at one moment."""
        with self.locked():
            self._db.execute("SAVEPOINT snapshot")
            try:
                yield
            finally:
                self._db.execute("RELEASE snapshot")

    def execute(self, statement: str, *values: object) -> list[Any]:
        with self.locked():
            return self._db.execute(statement, values).fetchall()

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.locked():
            self._db.executemany(statement, rows)
