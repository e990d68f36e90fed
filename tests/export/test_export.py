import csv
import json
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
    certain = [row.label * (row.source != "predicted") for row in project.images()]
    assert [row.label for row in again.images()] == certain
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


@pytest.mark.parametrize(("form", "table"), [("csv", "."), ("fiftyone", "labels.json")])
def test_an_export_that_was_corrected_by_hand_is_not_replaced_unasked(
    form, table, project, tmp_path
):
    out = tmp_path / "out"
    project.export(out, form)
    corrected = (out / table).read_bytes().replace(b"new-01", b"boots")
    (out / table).write_bytes(corrected)
    with pytest.raises(CuratorError, match=r"has been changed since.*--overwrite"):
        project.export(out, form)
    assert (out / table).read_bytes() == corrected
    assert project.export_was_edited(out)
    assert project.export(out, form, overwrite=True) == 200
    assert not project.export_was_edited(out)


def test_a_table_from_elsewhere_is_kept_beside_the_new_one(project, tmp_path):
    theirs = "path,label,origin,source,confidence,root\na.png,boots,new,confirmed,1.0,/\n"
    (tmp_path / "out.csv").write_text(theirs)
    assert project.export(tmp_path / "out.csv") == 200
    assert (tmp_path / "out (earlier).csv").read_text() == theirs


def test_the_preview_counts_what_is_written(project, tmp_path):
    project.move([0], "alone")
    project.reject([project.images("new-01")[0].id])
    project.discard([1])
    project.remove([2])
    plan = project.preview_export("ultralytics")
    assert project.export(tmp_path / "out", "ultralytics") == len(plan.images) == 196
    assert list(plan.left_out.values()) == [1, 1, 1]
    assert (
        "1 category (alone)" in json.loads((tmp_path / "out/export.json").read_text())["notes"][1]
    )


def test_a_rendering_is_declared_and_the_originals_are_on_offer(ncd, few_images, tmp_path):
    Image.fromarray(np.arange(784, dtype=np.uint16).reshape(28, 28)).save(few_images / "deep.tif")
    Image.open(few_images / "0000.png").save(padded := few_images / "padded.jpg")
    padded.write_bytes(padded.read_bytes() + b"\0\0")
    project, out = Project.create(tmp_path / "project", few_images), tmp_path / "out"
    project.discover()
    project.move(range(14), "all")

    printed = ncd("export", project.folder, out, "--format", "folders", "--links").stdout
    assert all(
        text in printed for text in ("1 image written as you", "--originals", "1 JPEG copied")
    )
    assert [row["path"] for row in read(out / "manifest.csv") if row["rendered"]] == ["deep.tif"]
    assert {p.name for p in out.glob("all/*") if not p.is_symlink()} == {"deep.png", "padded.jpg"}
    project.export(out, "folders", originals=True)
    assert all((out / "all" / p.name).read_bytes() == p.read_bytes() for p in few_images.iterdir())
