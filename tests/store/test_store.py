import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ncdcore import CuratorError, Project


def sql(project, statement):
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as db:
        return db.execute(statement).fetchall()


def test_the_log_only_grows(project):
    project.discard([0])
    project.undo()
    project.redo()
    assert sql(project, "SELECT kind FROM log") == [("run",), ("discard",), ("undo",), ("redo",)]


def test_a_project_from_a_newer_version_is_refused_unharmed(project):
    sql(project, "PRAGMA user_version = 99")
    with pytest.raises(CuratorError, match=r"format 99.*Upgrade"):
        Project(project.folder)
    assert sql(project, "PRAGMA user_version") == [(99,)]


def test_a_damaged_database_gives_a_message(tmp_path):
    (tmp_path / "project.sqlite").write_bytes(b"not a database, not at all")
    with pytest.raises(CuratorError, match="is damaged"):
        Project(tmp_path)


def test_several_writers_lose_no_edit(project):
    def discard(start):
        with Project(project.folder) as own:
            for image in range(start, 60, 4):
                (own if image % 2 else project).discard([image])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(discard, range(4)))
    assert [row.id for row in project.images()] == list(range(60, 200))


def test_a_project_moves_with_the_images_inside_it(few_images, tmp_path):
    shutil.copytree(few_images, tmp_path / "here/imported")
    with Project.create(tmp_path / "here", tmp_path / "here/imported") as project:
        project.discover()
    moved = Project((tmp_path / "here").rename(tmp_path / "there"))
    moved.retrain()
    assert moved.export(tmp_path / "out", "folders") == 12


def test_creating_never_overwrites(project, few_images):
    with pytest.raises(CuratorError, match="already holds a project"):
        Project.create(project.folder, few_images)
    with pytest.raises(CuratorError, match="not empty"):
        Project.create(few_images, few_images)
