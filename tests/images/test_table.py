import openpyxl
import pytest

from ncdcore import CuratorError
from ncdcore.images.table import read_table

EXPECTED = [("a.jpg", "007"), ("b.jpg", "NA"), ("c.jpg", "1.0"), ("d.jpg", ""), ("e.jpg", "Mäuse")]
CLEAN = "path,label\n" + "".join(f"{path},{label}\n" for path, label in EXPECTED)


def read(tmp_path, content, name="labels.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [(row.path, row.label) for row in read_table(tmp_path / name)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("d.jpg,", "d.jpg"),
        CLEAN.replace("ä", "a\u0308"),
        CLEAN.replace("path,label", "File Name,CLASS"),
        "My labels, spring\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "id,category,image\n" + "".join(f"1,{label},{path}\n" for path, label in EXPECTED),
    ],
)
def test_tables_as_people_save_them(content, tmp_path):
    assert read(tmp_path, content) == EXPECTED


def test_a_workbook_reads_as_excel_shows_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Title"], ["File", "Label"], ["a.jpg", 7], ["b.jpg", "NA"], ["c.jpg", 1]]:
        sheet.append(row)
    sheet.append(["d.jpg"])
    sheet.append(["e.jpg", "Mäuse"])
    sheet["B3"].number_format, sheet["B5"].number_format = "000", "0.0"
    book.save(tmp_path / "labels.xlsx")
    assert [(row.path, row.label) for row in read_table(tmp_path / "labels.xlsx")] == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("a.jpg,cat\n", "no header row"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("path,class,category\na.jpg,x,y\n", "more than one column"),
        ("path,label\na.jpg,cups, mugs\n", "line 2 has more cells"),
        ('path,label\na.jpg,"cat\nb.jpg,dog\n', "line 2.*quote"),
        ("path,label\na.jpg," + "x" * 201, "at most 200"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(content, cause, tmp_path):
    with pytest.raises(CuratorError, match=cause):
        read(tmp_path, content)


def test_a_damaged_workbook_is_refused(tmp_path):
    with pytest.raises(CuratorError, match="not an Excel workbook"):
        read(tmp_path, CLEAN, "labels.xlsx")
