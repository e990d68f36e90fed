import shutil

import numpy as np
import pytest
import torch

from ncdcore import CuratorError, Project
from ncdcore.files.locations import ASSETS
from ncdcore.images.archive import unpack


@pytest.fixture
def batch(tmp_path):
    unpack(ASSETS / "demo" / "fashion-sample.zip", tmp_path / "whole")
    (tmp_path / "batch").mkdir()
    for path in sorted((tmp_path / "whole/images").iterdir())[200:220]:
        shutil.move(path, tmp_path / "batch")
    (tmp_path / "batch/empty.jpg").touch()
    return tmp_path / "batch"


def test_a_batch_keeps_every_decision_and_the_map(ncd, project, batch):
    project.name("new-01", "boots")
    project.move([5, 6], "hats")
    project.discard([7])
    positions = project.map("tsne").copy()

    printed = ncd("add", project.folder, batch).stdout

    rows = {row.id: row for row in project.images()}
    assert "empty.jpg: empty file" in printed
    assert rows.keys() == set(range(220)) - {7}
    assert all(rows[image].label for image in range(200, 220))
    assert (rows[5].label, rows[5].source) == ("hats", "confirmed")
    assert project.images("boots")
    assert np.array_equal(project.map("tsne")[:200], positions)
    assert np.isfinite(project.map("tsne")).all()
    with pytest.raises(CuratorError, match="No new image"):
        project.add(batch)


def test_only_the_new_images_are_embedded(project, batch, tmp_path, monkeypatch):
    monkeypatch.setenv("NCD_CACHE_DIR", str(tmp_path / "empty-cache"))
    steps = []
    project.add(batch, report=steps.append)
    assert {step.total for step in steps if step.stage == "Looking at the images"} == {21}


def test_earlier_runs_still_work_with_more_images(project, batch, tmp_path):
    project.add(batch)
    project.undo()
    assert len(project.view().state.members(0)) == 20
    assert project.review.next_question()
    project.redo()
    project.use_run(1)
    assert Project(project.folder).export(tmp_path / "out.csv") == 220


def test_added_images_get_the_projects_precision_on_any_machine(few_images, tmp_path, monkeypatch):
    later = tmp_path / "later"
    later.mkdir()
    next(few_images.iterdir()).rename(later / "one.png")
    with Project.create(tmp_path / "precise", few_images) as project:
        monkeypatch.setattr("ncdcore.features.embed.embedding_precision", lambda *_: torch.float32)
        project.discover()
        monkeypatch.setattr("ncdcore.features.embed.embedding_precision", lambda *_: torch.bfloat16)
        project.add(later)
        added = torch.tensor(project.features()[-1])
    assert not torch.equal(added, added.bfloat16().float())
