import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from torchvision.datasets import ImageFolder

from ncdcore import CuratorError, Project

AWKWARD = ["=1+1", "'=quoted", "a/b", "a\\b", "..", "CON", ".hidden", "manifest.csv", "é" * 200]


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_table_has_a_row_for_each_image(project, tmp_path):
    confirmed = project.images("new-01")[0]
    project.confirm([confirmed.id])
    project.export(tmp_path / "out.csv")

    rows = {row["path"]: row for row in read(tmp_path / "out.csv")}
    assert len(rows) == 200
    assert list(rows[confirmed.path].values())[1:5] == ["new-01", "new", "confirmed", "1.0"]
    assert [row["origin"] for row in rows.values() if row["source"] == "given"] == ["known"] * 60


def test_choices_narrow_the_export(project, tmp_path):
    out, rows = tmp_path / "out.csv", project.images()
    assert project.export(out, confirmed_only=True) == 60
    assert project.export(out, named_only=True) == sum(row.origin == "known" for row in rows)
    assert project.export(out, min_confidence=0.8) == sum(row.confidence >= 0.8 for row in rows)


def test_formulas_are_disarmed_and_come_back_unchanged(project, small_sample, tmp_path):
    for image, name in enumerate(AWKWARD):
        project.move([image], name)
    project.export(tmp_path / "out.csv")

    assert not any(row["label"].startswith("=") for row in read(tmp_path / "out.csv"))
    again = Project.create(tmp_path / "again", small_sample / "images", tmp_path / "out.csv")
    assert [row.label for row in again.images()] == [row.label for row in project.images()]
    again.discover()
    assert len({each.label for each in again.categories()}) == len(again.categories())


def test_folders_load_with_the_right_labels_whatever_the_names(project, tmp_path):
    for image, name in enumerate(AWKWARD):
        project.move([image], name)
    out = tmp_path / "out"
    project.export(out, "folders")

    dataset, manifest = ImageFolder(out), {out / r["file"]: r for r in read(out / "manifest.csv")}
    expected = {row.path: row.label for row in project.images()}
    pairs = {(target, expected[manifest[Path(file)]["path"]]) for file, target in dataset.samples}
    assert len(dataset) == 200
    assert len(pairs) == len(dataset.classes) == len(set(expected.values()))


def test_folders_hold_what_the_curator_saw_and_same_names_stay_apart(tmp_path):
    for folder in "ab":
        (tmp_path / "images" / folder).mkdir(parents=True)
        Image.new("RGBA", (8, 8)).save(tmp_path / "images" / folder / "clear.png")
        Image.new("L", (8, 8), 255).save(tmp_path / "images" / folder / "white.gif")
    project = Project.create(tmp_path / "project", tmp_path / "images")
    project.discover()
    project.move(range(4), "white")
    project.export(tmp_path / "out", "folders")

    assert [np.asarray(image).min() for image, _ in ImageFolder(tmp_path / "out")] == [255] * 4


@pytest.mark.parametrize("form", ["csv", "parquet", "model", "folders", "fiftyone"])
def test_only_an_earlier_export_is_replaced(form, project, tmp_path):
    out = tmp_path / "out"
    project.export(out, form)
    assert project.export(out, form, confirmed_only=True) == 60

    mine = out if out.is_file() else out / "mine.txt"
    mine.write_text("mine")
    with pytest.raises(CuratorError, match="earlier export"):
        project.export(out, form)
    assert mine.read_text() == "mine"


def test_a_failed_export_leaves_the_earlier_one(few_images, tmp_path):
    project = Project.create(tmp_path / "project", few_images)
    project.discover()
    project.export(tmp_path / "out", "folders")
    before = set(tmp_path.rglob("*"))
    lost = max(few_images.iterdir())
    lost.unlink()

    with pytest.raises(CuratorError, match=f"{lost.name} cannot be read any more"):
        project.export(tmp_path / "out", "folders")
    assert set(tmp_path.rglob("*")) == before - {lost}


def test_an_export_never_replaces_the_source_images(project, tmp_path):
    project.export(tmp_path / "out", "folders")
    second = Project.create(tmp_path / "second", tmp_path / "out", tmp_path / "out")
    second.discover()
    with pytest.raises(CuratorError, match="holds this project or its images"):
        second.export(tmp_path / "out", "folders")
