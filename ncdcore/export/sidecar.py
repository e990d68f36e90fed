"""A table has no room for its provenance, so that goes in a file beside it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from ncdcore.files.ownership import MARK, replacing_export

SIDECAR_SUFFIX = ".provenance.json"


class Checksummed(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def sha256(self) -> str: ...


def sidecar_of(table: Path) -> Path:
    return table.with_name(table.name + SIDECAR_SUFFIX)


def checksum_lines(rows: Iterable[Checksummed]) -> list[str]:
    """One for each file, as `sha256sum` prints them."""
    return list(dict.fromkeys(f"{row.sha256}  {row.path}" for row in rows))


@contextmanager
def with_sidecar(
    table: Path, provenance: Mapping[str, Any], rows: Iterable[Checksummed], overwrite: bool
) -> Iterator[None]:
    """Write the table inside the block. If that fails, the earlier sidecar stays too."""
    about = {MARK: True, "provenance": provenance, "checksums": checksum_lines(rows)}
    with replacing_export(sidecar_of(table), overwrite=overwrite) as file:
        file.write(json.dumps(about, indent=1).encode())
        yield
