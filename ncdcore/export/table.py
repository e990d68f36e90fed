"""The csv and parquet formats: one row an image."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from ncdcore.export.dataset import Dataset
from ncdcore.export.rows import Row
from ncdcore.files.ownership import MARK, replacing_export
from ncdcore.files.text import guard_cell
from ncdcore.progress import Report

COLUMNS = ("path", "label", "origin", "source", "confidence", "root")

Record = dict[str, str | float]


def record(dataset: Dataset, row: Row, **own: str) -> Record:
    """The fields come last. One that has the name of another column gets `field_` before it."""
    values: Record = {column: getattr(row, column) for column in COLUMNS}
    if dataset.splits:
        values["split"] = dataset.splits[row.id]
    if accuracy := dataset.accuracy:  # A table has nowhere else to carry it.
        figures = {"": accuracy.estimate, "_low": accuracy.low, "_high": accuracy.high}
        values |= {f"dataset_accuracy{end}": round(value, 4) for end, value in figures.items()}
    if dataset.has_boxes:
        values["box"] = str(row.box or "")
    values |= own
    for name in dataset.field_names:
        column = name
        while column.casefold() in values or column in values or column == "file":
            column = f"field_{column}"
        values[column] = row.fields.get(name, "")
    return values


def csv_bytes(records: Sequence[Record]) -> bytes:
    text = io.StringIO()
    plain, quoting = csv.writer(text), csv.writer(text, quoting=csv.QUOTE_ALL)
    for values in (records[0], *(each.values() for each in records)):
        cells = [_cell(str(value)) for value in values]
        # Readers drop a space after the separator, unless it is inside quotes.
        (quoting if any(cell.startswith(" ") for cell in cells) else plain).writerow(cells)
    return text.getvalue().encode()


def write_csv(dataset: Dataset, out: Path, report: Report) -> int:
    with replacing_export(out, ",".join(COLUMNS).encode(), dataset.manner.overwrite) as file:
        file.write(csv_bytes([record(dataset, row) for row in dataset.rows]))
    return len(dataset.rows)


def write_parquet(dataset: Dataset, out: Path, report: Report) -> int:
    import pyarrow
    import pyarrow.parquet

    table = pyarrow.Table.from_pylist([record(dataset, row) for row in dataset.rows])
    with replacing_export(out, overwrite=dataset.manner.overwrite) as file:
        pyarrow.parquet.write_table(table.replace_schema_metadata({MARK: ""}), file)
    return len(dataset.rows)


def _cell(text: str) -> str:
    """A negative number, such as a latitude, is no formula."""
    return text if re.fullmatch(r"-\d+(\.\d+)?", text) else guard_cell(text)
