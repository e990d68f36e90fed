"""The per-user cache: blobs by content hash, shared between projects and processes."""

import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

import platformdirs

from ncdcore.errors import CuratorError


def cache_folder() -> Path:
    return Path(os.environ.get("NCD_CACHE_DIR") or platformdirs.user_cache_dir("ncd-curator"))


class BlobCache:
    """One SQLite file in the cache. Each write is a transaction, so interrupted work resumes."""

    def __init__(self, name: str) -> None:
        self._path = cache_folder() / f"{name}.sqlite"
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._connect() as db:
                db.execute("CREATE TABLE IF NOT EXISTS blobs (hash TEXT PRIMARY KEY, data BLOB)")
        except (OSError, sqlite3.Error) as error:
            raise CuratorError(
                f"Cannot use the cache file {self._path} ({error}). "
                "Delete it, or set NCD_CACHE_DIR to a folder that you can write to."
            ) from error

    def read(self, hashes: Iterable[str]) -> dict[str, bytes]:
        """Return the blobs that are present."""
        query = "SELECT hash, data FROM blobs WHERE hash = ?"
        with self._connect() as db:
            return dict(row for digest in hashes for row in db.execute(query, (digest,)))

    def write(self, blobs: Mapping[str, bytes]) -> None:
        with self._connect() as db, db:
            db.executemany("INSERT OR REPLACE INTO blobs VALUES (?, ?)", blobs.items())

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._path, timeout=60))
