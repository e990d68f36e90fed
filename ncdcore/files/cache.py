"""The per-user cache: blobs by content hash, shared between projects and processes."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import platformdirs

from ncdcore.errors import CuratorError

_log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("NCD_CACHE_DIR") or platformdirs.user_cache_dir("ncd-curator"))


class BlobCache:
    """One SQLite file in the cache. Each write is a transaction, so interrupted work resumes.

    One that cannot be used, as on a full disk, stays empty. If it is `needed`, that is an error.
    """

    def __init__(self, name: str, needed: bool = False) -> None:
        self._path, self._needed = cache_folder() / f"{name}.sqlite", needed

    def read(self, hashes: Iterable[str]) -> dict[str, bytes]:
        """Return the blobs that are present and whole. A damaged one counts as missing."""
        query, rows = "SELECT hash, data FROM entries WHERE hash = ?", {}
        with self._failures(), self._connect() as db:
            rows = dict(row for digest in hashes for row in db.execute(query, (digest,)))
        whole = {key: data[4:] for key, data in rows.items() if data == _sealed(data[4:])}
        if damaged := len(rows) - len(whole):
            _log.warning("Damaged entries in %s: %d. They are made again.", self._path, damaged)
        return whole

    def write(self, blobs: Mapping[str, bytes]) -> None:
        rows = [(key, _sealed(data)) for key, data in blobs.items()]
        with self._failures(), self._connect() as db, db:
            db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=60)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS entries (hash TEXT PRIMARY KEY, data BLOB)")
            yield db

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            message = (
                f"Cannot use the cache file {self._path} ({error}). Delete it, make room, "
                "or set NCD_CACHE_DIR to a folder that you can write to."
            )
            if self._needed:
                raise CuratorError(message) from error
            _warn_once(message)


@cache
def _warn_once(message: str) -> None:
    _log.warning("%s", message)


def _sealed(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4) + data
