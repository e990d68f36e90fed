"""Read a table of paths and labels, as people and spreadsheets save it."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ncdcore.errors import CuratorError
from ncdcore.files.text import clean_name, unguard_cell

PATH_HEADERS = ("path", "file", "filename", "filepath", "image", "imagepath", "imagename")
LABEL_HEADERS = ("label", "class", "category", "classname")
HEADER_WITHIN = 50  # Rows of titles and notes that may stand above the header.
MAX_ROWS = 5_000_000
MAX_TABLE_BYTES = 100 * MAX_ROWS  # Room for long paths.

Row = tuple[int, list[str]]  # line number, cells


@dataclass(frozen=True)
class LabelRow:
    line: int
    path: str
    label: str  # empty: unlabelled


def read_table(table: Path) -> list[LabelRow]:
    """Read a CSV, TSV or xlsx file. Every cell is text."""
    if not table.is_file():
        raise CuratorError(f"{table} does not exist. Check the path of the labels.")
    _check_size(table, table.stat().st_size)
    for rows in _sheets(table) if table.suffix.lower() == ".xlsx" else _delimited(table):
        for _, header in islice(rows, HEADER_WITHIN):
            names = [re.sub(r"[\s_\-\"\ufeff]", "", cell).casefold() for cell in header]
            if set(names) & set(PATH_HEADERS) and set(names) & set(LABEL_HEADERS):
                return list(_body(table, names, rows))
    raise CuratorError(
        f"{table.name} has no header row that names both columns. "
        "Add one, with 'path' (or file, image) and 'label' (or class, category)."
    )


def _check_size(table: Path, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise CuratorError(
            f"{table.name} holds more than {MAX_TABLE_BYTES // 10**6} MB. "
            "Keep only its path and label columns."
        )


def _delimited(table: Path) -> Iterator[Iterator[Row]]:
    """Yield the rows under each delimiter; the header shows which one is meant."""
    try:
        text = table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CuratorError(
            f"{table.name} is not text in the UTF-8 encoding. Save it as 'CSV UTF-8' or as .xlsx."
        ) from error
    if text.count("\n") > MAX_ROWS + HEADER_WITHIN:
        raise CuratorError(
            f"{table.name} has more than {MAX_ROWS:,} rows. Leave out those without a label."
        )
    for delimiter in ",;\t|":
        yield _split(table, text, delimiter)


def _split(table: Path, text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise CuratorError(
            f"{table.name}, line {line}: {error}. Look there for a quote that is not closed."
        ) from error


def _sheets(table: Path) -> Iterator[Iterator[Row]]:
    import openpyxl

    try:
        with zipfile.ZipFile(table) as archive:
            _check_size(table, sum(member.file_size for member in archive.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(table.read_bytes()), data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise CuratorError(
            f"{table.name} is not an Excel workbook, or is damaged. Save it again as .xlsx or CSV."
        ) from error
    for sheet in book.worksheets:
        yield enumerate(
            ([_shown(cell.value, cell.number_format) for cell in row] for row in sheet.rows), 1
        )


def _shown(value: object, number_format: str) -> str:
    """The text that Excel shows, which for 007 and 1.0 lives in the cell's format."""
    if isinstance(value, int | float) and re.fullmatch(r"0+(\.0+)?", number_format):
        return f"{value:0{len(number_format)}.{len(number_format.partition('.')[2])}f}"
    return "" if value is None else str(value)


def _column(table: Path, names: list[str], accepted: tuple[str, ...]) -> int:
    found = [index for index, name in enumerate(names) if name == accepted[0]] or [
        index for index, name in enumerate(names) if name in accepted
    ]
    if len(found) > 1:
        raise CuratorError(
            f"{table.name} has more than one column that could be the {accepted[0]}: "
            f"{', '.join(names[index] for index in found)}. Name only one of them '{accepted[0]}'."
        )
    return found[0]


def _body(table: Path, names: list[str], rows: Iterable[Row]) -> Iterator[LabelRow]:
    columns = [_column(table, names, accepted) for accepted in (PATH_HEADERS, LABEL_HEADERS)]
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(names) :]):
            raise CuratorError(
                f"{table.name}, line {line} has more cells than the header. "
                "Put quotes around a path or label that holds the separator."
            )
        path, label = (
            unguard_cell(cells[column].strip()) if column < len(cells) else "" for column in columns
        )
        if "\n" in path + label and table.suffix.lower() != ".xlsx":
            raise CuratorError(
                f"{table.name}, line {line}: a path or label runs on over the end of the line. "
                "Look there for a quote that is not closed."
            )
        if path:
            yield LabelRow(line, path, clean_name(label))
