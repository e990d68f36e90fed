"""Everything that is exported can be brought in again, with the same labels."""

import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from PIL import Image
from torchvision.datasets import CocoDetection

from ncdcore import Project

FILES = [" a.png", "a.png", "line\nbreak.png", "=b.png", "c/a.png", "test.png", "d.png", "e.png"]
LABELS = ["a/b", "bell\x07", "train", "007"]
BOXES = [(0.0, 0.0, 0.5, 1.0), (0.5, 0.25, 0.5, 0.5)]


@pytest.fixture(scope="module")
def photos(small_sample, tmp_path_factory):
    """Each has two of the sample's images, side by side."""
    root, sample = tmp_path_factory.mktemp("photos"), iter(sorted(small_sample.glob("images/*")))
    (root / "c").mkdir()
    for name in FILES:
        Image.fromarray(np.hstack([Image.open(next(sample)) for _ in BOXES])).save(root / name)
    return root


@pytest.fixture(scope="module", params=["whole", "boxes"])
def curated(request, photos, tmp_path_factory):
    folder, boxes = tmp_path_factory.mktemp("curated"), request.param == "boxes"
    found = [{"category": "1", "conf": 1, "bbox": box} for box in BOXES]
    detected = {"images": [{"file": name, "detections": found} for name in FILES]}
    (folder / "md.json").write_text(json.dumps(detected))
    with Project.create(folder / "p", photos, fields=folder / "md.json" if boxes else None) as made:
        made.discover()
        for number, label in enumerate(LABELS):
            made.move(range(number, len(made.images()), len(LABELS)), label)
        yield made


def items(collection):
    return [(image.path, image.box, image.label) for image in collection.images]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_tables(name, curated, photos, tmp_path):
    curated.export(tmp_path / name, name[4:], val=0.5)
    again = Project.preview(photos, tmp_path / name)
    assert items(again) == [(row.path, row.box, row.label) for row in curated.images()]


@pytest.mark.parametrize(
    ("form", "labels"),
    [
        ("folders", "."),
        ("folders", "manifest.csv"),
        ("ultralytics", "."),
        ("huggingface", "."),
        ("fiftyone", "labels.json"),
        ("labelstudio", "tasks.json"),
    ],
)
def test_folders(form, labels, curated, tmp_path):
    curated.export(tmp_path, form, val=0.5 * (form == "huggingface"))
    with (tmp_path / "manifest.csv").open(newline="", encoding="utf-8") as file:
        written = {row["file"].removeprefix("./"): row["label"] for row in csv.DictReader(file)}
    if form == "labelstudio":
        written = {file: label.replace("\x07", r"\x07") for file, label in written.items()}
        choices = ElementTree.parse(tmp_path / "config.xml").iter("Choice")
        assert {choice.get("value") for choice in choices} == set(written.values())
    again = Project.preview(tmp_path, tmp_path / labels)
    assert len(written) == len(curated.images())
    assert sorted(items(again)) == sorted((file, None, label) for file, label in written.items())


@pytest.mark.parametrize("curated", ["boxes"], indirect=True)
def test_boxes_are_cropped_and_go_out_with_their_categories(curated, photos, tmp_path):
    rows = curated.images()
    assert [row.box for row in rows] == BOXES * len(FILES)
    assert curated.preview_batch(photos).size == 0
    curated.export(tmp_path / "crops", "fiftyone")
    crop = Image.open(tmp_path / "crops/data/0000001.png")
    assert crop.size == (31, 20)  # 28 by 14, and a margin where the picture has room
    assert np.array_equal(crop, curated.picture(1))

    curated.export(tmp_path / "coco", "coco")
    loaded = CocoDetection(tmp_path / "coco/images", tmp_path / "coco/annotations.json")
    names = loaded.coco.cats
    found = [(a["bbox"], names[a["category_id"]]["name"]) for _, boxes in loaded for a in boxes]
    assert found == [([*np.multiply(row.box, (56, 28, 56, 28))], row.label) for row in rows]

    curated.export(tmp_path / "yolo", "yolo", val=0.5)
    about = yaml.safe_load((tmp_path / "yolo/data.yaml").read_text("utf-8"))
    assert list(about["names"].values()) == sorted(LABELS)
    for out in (tmp_path / "coco", tmp_path / "yolo"):
        again = Project.preview(out, out).images
        assert sorted((i.file.read_bytes(), i.box, i.label) for i in again) == sorted(
            ((photos / row.path).read_bytes(), row.box, row.label) for row in rows
        )
