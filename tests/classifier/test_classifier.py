import csv
import shutil

import numpy as np
import pytest
from PIL import Image

from ncdcore import Classifier, CuratorError
from ncdcore.classifier import linear


@pytest.mark.parametrize("classes", [1, 2, 5])
def test_classes_are_told_apart_and_a_stranger_is_unknown(classes, tmp_path):
    rng = np.random.default_rng(0)
    centres, groups = rng.normal(size=(classes + 1, 64)), np.repeat(range(classes + 1), 60)
    features = (centres[groups] + rng.normal(0, 0.4, (len(groups), 64))).astype(np.float32)
    seen = (groups < classes) & (np.arange(len(groups)) % 2 == 0)
    fitted = linear.fit(features[seen], [f"c{group}" for group in groups[seen]])
    Classifier([f"c{n}" for n in range(classes)], "any", None, fitted).save(tmp_path / "model")

    numbers, _, known = Classifier.load(tmp_path / "model").model.predict(features[~seen])

    stranger = groups[~seen] == classes
    assert np.array_equal(numbers[~stranger], groups[~seen][~stranger])
    assert known[~stranger].mean() > 0.8
    assert not known[stranger].any()


def test_predict_works_away_from_the_project(ncd, project, few_images, tmp_path):
    labels = {row.path: row.label for row in project.images()}
    project.export(tmp_path / "model.safetensors", "model")
    shutil.rmtree(project.folder)
    Image.effect_mandelbrot((200, 200), (-2, -1.5, 1, 1.5), 50).save(few_images / "fractal.png")

    ncd("predict", tmp_path / "model.safetensors", few_images, "--out", tmp_path / "out.csv")

    with (tmp_path / "out.csv").open(newline="") as file:
        predicted = {row["path"]: row["label"] for row in csv.DictReader(file)}
    assert predicted.pop("fractal.png") == "unknown"
    assert sum(labels[path] == label for path, label in predicted.items()) >= 11


def test_another_file_is_not_taken_for_a_classifier(few_images):
    with pytest.raises(CuratorError, match="neither a project nor a classifier"):
        Classifier.load(few_images / "0000.png")
