"""The csv format: one row an image."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from ncdcore.atomic import replacing
from ncdcore.errors import CuratorError
from ncdcore.export.rows import Row
from ncdcore.progress import Report
from ncdcore.text import guard_cell

COLUMNS = ("path", "label", "origin", "source", "confidence", "root")


def cells(row: Row) -> list[str]:
    return [str(getattr(row, column)) for column in COLUMNS]


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([guard_cell(cell) for cell in row] for row in rows)
    return text.getvalue().encode()


def write(rows: Sequence[Row], out: Path, report: Report) -> int:
    if out.exists() and not _is_export(out):
        raise CuratorError(f"{out} exists and is not an earlier export. Choose another name.")
    with replacing(out) as file:
        file.write(csv_bytes(COLUMNS, map(cells, rows)))
    return len(rows)


def _is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    header = csv_bytes(COLUMNS, [])
    with path.open("rb") as file:
        return file.read(len(header)) in (header, b"")
