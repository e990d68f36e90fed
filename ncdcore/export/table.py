"""The csv and parquet formats: one row an image."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from ncdcore.export.dataset import Dataset
from ncdcore.export.rows import Row
from ncdcore.files.atomic import replacing
from ncdcore.files.ownership import MARK, require_free
from ncdcore.files.text import guard_cell
from ncdcore.progress import Report

COLUMNS = ("path", "label", "origin", "source", "confidence", "root")

Record = dict[str, str | float]


def record(dataset: Dataset, row: Row) -> Record:
    values: Record = {column: getattr(row, column) for column in COLUMNS}
    if dataset.splits:
        values["split"] = dataset.splits[row.id]
    if accuracy := dataset.accuracy:  # A table has nowhere else to carry it.
        figures = {"": accuracy.estimate, "_low": accuracy.low, "_high": accuracy.high}
        values |= {f"dataset_accuracy{end}": round(value, 4) for end, value in figures.items()}
    return values


def csv_bytes(records: Sequence[Record]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(records[0])
    writer.writerows([guard_cell(str(cell)) for cell in each.values()] for each in records)
    return text.getvalue().encode()


def write_csv(dataset: Dataset, out: Path, report: Report) -> int:
    require_free(out, begins=",".join(COLUMNS).encode())
    with replacing(out) as file:
        file.write(csv_bytes([record(dataset, row) for row in dataset.rows]))
    return len(dataset.rows)


def write_parquet(dataset: Dataset, out: Path, report: Report) -> int:
    import pyarrow
    import pyarrow.parquet

    require_free(out)
    table = pyarrow.Table.from_pylist([record(dataset, row) for row in dataset.rows])
    with replacing(out) as file:
        pyarrow.parquet.write_table(table.replace_schema_metadata({MARK: ""}), file)
    return len(dataset.rows)
