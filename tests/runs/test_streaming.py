import json
import shutil
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ncdcore import UNSORTED, CuratorError, Project
from ncdcore.images.collection import SourceImage
from ncdcore.intake.portions import next_size, split_off
from ncdcore.progress import silent
from ncdcore.project.worker import perform
from ncdcore.runs import discovery, streaming
from ncdcore.runs.fitting import Fitting


@pytest.fixture
def begin(small_sample, discovered, tmp_path):
    """The images of `project`, whose features are in the cache, with 50 of the 200 in."""

    def begun(images=small_sample / "images", labels=small_sample / "labels.csv", **settings):
        made = Project.create(tmp_path / "begun", images, labels)
        made.discover_first(50, **settings)
        return made

    return begun


def one_round(project):
    streaming.take_in(project._ledger, silent)


def by_path(project):
    return {row.path: row for row in project.images()}


def largest_clusters(project):
    new = (each for each in project.categories() if each.origin == "new")
    return sorted(new, key=lambda each: -each.size)


def test_the_first_portion_has_every_class_and_as_many_unlabelled_images():
    labels = ["common"] * 9000 + [f"rare {n}" for n in range(30)] + [None] * 970
    images = [SourceImage(Path(), f"{i:05}.png", label) for i, label in enumerate(labels)]

    first, rest = split_off(images, 200, seed=0)

    sizes = Counter(image.label for image in first)
    assert (sizes[None], len(sizes)) == (100, 32)
    assert sorted(first + rest, key=lambda image: image.path) == images
    assert {int(image.path[:2]) for image in first} == set(range(10))  # from all over
    assert len({image.label for image in split_off(images, 10, seed=0)[0]}) == 32
    assert split_off(images, 8000, seed=0) == (images, [])


def test_the_rounds_about_double_and_end_with_all():
    sizes = [1500]
    while sizes[-1] < 100_000:
        sizes.append(next_size(sizes[-1], 100_000))
    assert sizes[-1] == 100_000
    assert np.allclose(np.diff(np.log2(sizes)), 1, atol=0.05)


def test_without_decisions_the_result_is_that_of_waiting(begin, project):
    streamed = begin(new_classes=5)
    assert (len(streamed.images()), streamed.waiting(), streamed.next_round()) == (50, 150, 50)

    streamed.resume()

    ours, waited = by_path(streamed), by_path(project)
    pairs = {(ours[path].label, row.label) for path, row in waited.items()}
    assert len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})
    assert all(a == b for a, b in pairs if not b.startswith("new-"))
    assert {p: (r.source, r.confidence) for p, r in ours.items()} == {
        p: (r.source, r.confidence) for p, r in waited.items()
    }
    assert (streamed.waiting(), streamed.view().undoable) == (0, None)


def test_decisions_hold_also_those_made_during_a_round(begin, monkeypatch):
    project = begin(new_classes=4)
    first = largest_clusters(project)[0]
    named = project.view().members(first.id)
    moved, gone = np.setdiff1d(np.flatnonzero(~project.view().verified), named)[:2]
    known = [each.label for each in project.categories() if each.origin == "known"]
    project.name(first.id, "boots")
    project.move([moved], "hats")
    project.remove([gone])
    fit = Fitting.run

    def fit_while_deciding(self, *arguments):
        monkeypatch.undo()
        with Project(project.folder) as other:
            other.merge([known[0]], into=known[1])
        return fit(self, *arguments)

    monkeypatch.setattr(Fitting, "run", fit_while_deciding)
    project.resume()

    rows = {row.id: row for row in project.images()}
    assert rows.keys() == set(range(200)) - {gone}
    assert (rows[moved].label, rows[moved].source) == ("hats", "confirmed")
    assert 2 * sum(rows[image].label == "boots" for image in named) >= len(named)
    for i, image in enumerate(project.sources.collection().images):
        if image.label:
            label = known[1] if image.label == known[0] else image.label
            assert (rows[i].label, rows[i].source) == (label, "given")
    assert known[0] not in {row.label for row in rows.values()}
    assert not len(project.view().members(UNSORTED))


def test_a_named_cluster_draws_in_later_images(begin):
    project = begin()
    one_round(project)
    largest = largest_clusters(project)[0]
    assert largest.size >= 5
    project.name(largest.id, "trousers")

    project.resume()

    later = [row for row in project.images("trousers") if row.id >= 100]
    assert 2 * len(later) >= largest.size


def test_undo_reaches_past_the_arrivals_and_leaves_them_in(begin):
    project = begin(new_classes=4)
    first, second = largest_clusters(project)[:2]
    merged = project.view().members(second.id)
    project.merge([second.id], into=first.id)
    seen = project.view()
    project.resume()
    stayed = merged[project.view().category[merged] == first.id]

    assert project.undo(seen=seen).startswith("Undone: Merged")

    view = project.view()
    assert len(stayed)
    assert (view.category[stayed] == second.id).all()
    assert (view.removed.any(), view.undoable, view.run) == (False, None, 3)
    assert np.array_equal(Project(project.folder).view().category, view.category)
    project.redo()
    assert (project.view().category[stayed] == first.id).all()
    with pytest.raises(CuratorError, match="saw only the images"):
        project.use_run(1)


def test_a_cluster_that_a_round_has_redrawn_is_not_named_unseen(begin, monkeypatch):
    project = begin(new_classes=5, only_new=True)  # The largest then has enough to keep its id.
    seen = project.view()
    as_one = replace(project.current_run().settings, new_classes=1)
    monkeypatch.setattr(streaming, "_settings", lambda _: as_one)  # The round joins them all.
    one_round(project)
    cluster = next(each for each in largest_clusters(project) if each.id in seen.categories)
    with pytest.raises(CuratorError, match="Took in 50 more images"):
        project.merge([cluster.id], into=1, seen=seen)

    project.name(cluster.id, "boots", seen=seen)
    named = sorted(row.id for row in project.images("boots"))
    assert named == seen.members(cluster.id).tolist()


def test_what_is_about_all_images_waits_for_them(begin, few_images, tmp_path, ncd):
    project, out = begin(), tmp_path / "out.csv"
    for refused in (
        lambda: project.export(out),
        project.counts,
        lambda: project.counting.begin(20),
        lambda: project.review.begin_spot_check(20),
        lambda: project.lock(0),
        lambda: project.add(few_images),
    ):
        with pytest.raises(CuratorError, match="150 are still to come"):
            refused()

    assert "until all the images are in" in project.training_advice().reason
    assert project.export(out, partial=True) == 50
    (sidecar,) = tmp_path.glob("out.csv*.json")
    assert json.loads(sidecar.read_text())["provenance"]["images_still_to_come"] == 150
    project.retrain()
    assert "Read 200 images" in ncd("resume", project.folder).stdout
    assert project.export(out) == 200


def test_a_round_that_was_stopped_is_finished_also_from_a_backup(begin, monkeypatch, tmp_path):
    project = begin()
    with monkeypatch.context() as patch:
        patch.setattr(streaming, "adopt", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            project.resume()
    assert (len(project.images()), project.waiting()) == (50, 150)

    with Project(project.backup(tmp_path / "copy")) as copy:
        copy.resume()
        assert len(by_path(copy)) == len(copy.features()) == 200
        assert copy.check() == []


def test_discover_takes_all_after_a_first_portion_that_was_stopped(begin, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(discovery, "execute", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            begin()
    with Project(tmp_path / "begun") as project:
        assert project.discover().id == 1
        paths = [image.path for image in project.sources.collection().images]
        assert (len(paths), paths, project.waiting()) == (200, sorted(paths), 0)


def test_a_lost_file_is_skipped_but_a_lost_folder_is_waited_for(begin, small_sample, tmp_path):
    images = shutil.copytree(small_sample / "images", tmp_path / "images")
    project = begin(images)
    late = sorted({path.name for path in images.iterdir()} - by_path(project).keys())
    moved = images.rename(tmp_path / "moved")
    with pytest.raises(CuratorError, match="still to come cannot be found"):
        project.resume()
    assert (project.waiting(), project.skipped()) == (150, [])

    assert project.relink(moved) == "Found 200 of 200 missing images."
    (moved / late[0]).unlink()
    project.resume()

    assert [each.path for each in project.skipped()] == late[:1]
    assert (len(project.images()), project.waiting()) == (199, 0)


def test_the_first_job_hands_the_rest_to_a_second(small_sample, discovered, tmp_path):
    with Project.create(tmp_path / "made", small_sample / "images") as project:
        assert perform(project.job("train"), {"portion": 100}, silent).startswith("Found")
        job = project.job("stream")
        while job.running():
            time.sleep(0.2)
        assert job.status().message.startswith("All the images are in. Took in 100 more images.")
