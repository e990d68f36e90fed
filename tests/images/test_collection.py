import io
import os
import zipfile

import pytest
from PIL import Image

from ncdcore import CuratorError
from ncdcore.images.collection import collect
from ncdcore.images.staging import Staging


def make(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4)).save(root / path, "PNG")
    return root


def labels_of(collection):
    return {image.path: image.label for image in collection.images}


def with_table(tmp_path, root, *rows):
    (tmp_path / "labels.csv").write_text("\n".join(["path,label", *rows]), encoding="utf-8")
    return collect(root, tmp_path / "labels.csv")


def test_clutter_is_ignored_and_links_are_followed_once(tmp_path):
    clutter = ("cat/._a.jpg", "__MACOSX/cat/a.jpg", ".ipynb_checkpoints/a.jpg", "Thumbs.db")
    root = make(tmp_path / "images", "cat/a.JPEG", "dog/a.JPEG", *clutter)
    (root / "dog/link.jpg").symlink_to("../cat/a.JPEG")
    (root / "dog/loop").symlink_to("..")
    (root / "dog/broken.jpg").symlink_to("nowhere")
    os.mkfifo(root / "dog/pipe.jpg")

    collection = collect(root, root)

    assert labels_of(collection) == {
        "cat/a.JPEG": "cat",
        "dog/a.JPEG": "dog",
        "dog/link.jpg": "dog",
    }
    assert {each.path for each in collection.skipped} == {"dog/broken.jpg", "dog/pipe.jpg"}


@pytest.mark.parametrize(
    ("pool", "classes", "expected"),
    [
        ("data/pool", "data/known", {"x.png": None, "cat/a.png": "cat"}),
        ("data", "data/known", {"pool/x.png": None, "known/cat/a.png": "cat"}),
        ("data/pool", "data", {"x.png": None, "known/cat/a.png": "known"}),
    ],
)
def test_class_folders_beside_inside_or_around_the_pool(pool, classes, expected, tmp_path):
    make(tmp_path, "data/pool/x.png", "data/known/cat/a.png")
    collection = collect(tmp_path / pool, tmp_path / classes)
    assert labels_of(collection) == expected
    assert len(collection.images) == 2


@pytest.mark.parametrize(
    "written",
    [
        "sub/café.png",
        "./sub/café.png",
        "sub\\café.png",
        "café.png",
        "SUB/Café.PNG",
        "images/sub/café.png",
        "C:\\Users\\me\\images\\sub\\café.png",
        "{root}/sub/café.png",
    ],
)
def test_a_path_is_found_however_it_is_written(written, tmp_path):
    root = make(tmp_path / "images", "sub/cafe\u0301.png", "other.png")
    collection = with_table(tmp_path, root, f"{written.format(root=root)},cup")
    assert labels_of(collection) == {"other.png": None, "sub/cafe\u0301.png": "cup"}


def test_a_row_for_another_folder_is_counted_and_labels_nothing(tmp_path):
    root = make(tmp_path / "test", "1.png", "2.png")
    collection = with_table(tmp_path, root, "train/1.png,cat", "test/2.png,dog")
    assert labels_of(collection) == {"1.png": None, "2.png": "dog"}
    assert "1 row, such as 'train/1.png'" in collection.warnings[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["1.png,cat"], "could be a/1.png or b/1.png"),
        (["a/1.png,cat", "a/1.png,dog"], "both 'cat' and 'dog'"),
        (["2.png,cat"], "No row"),
    ],
)
def test_doubtful_rows_are_refused(rows, cause, tmp_path):
    with pytest.raises(CuratorError, match=cause):
        with_table(tmp_path, make(tmp_path / "images", "a/1.png", "b/1.png"), *rows)


def test_uploads_stay_inside_their_folder_and_none_is_overwritten():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name in ("cat/a.png", "../out.png", "/rooted.png", "run.sh"):
            zipped.writestr(name, b"x")
    staging = Staging()
    staging.add("set.zip", archive)
    for name in ("a.png", "a.png", "../up.png"):
        staging.add(name, io.BytesIO(b"x"))

    kept = {path.relative_to(staging.folder).as_posix() for path in staging.folder.rglob("*.*")}
    assert kept == {"set/cat/a.png", "set/rooted.png", "a.png", "a+.png"}
    with pytest.raises(CuratorError, match="zip archive cannot be read"):
        staging.add("bad.zip", io.BytesIO(b"not a zip"))
