"""Make a project: choose the images, choose the labels, see how they were read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ncdcore import TABLE_SUFFIXES, Collection, Project, Settings, Staging, create_project
from pages.widgets import jobs
from pages.widgets.intake import intake_report
from pages.widgets.navigation import go
from pages.widgets.paths import path_input
from pages.widgets.session import open_project
from pages.widgets.settings_form import settings_form

BY_PATH, FILES, FOLDER = "On this computer", "Upload files", "Upload a folder"
NONE, SUBFOLDERS = "No labels", "Each subfolder is a class"
ELSEWHERE, UPLOAD = "Another table, or a folder of class folders…", "Upload a table…"


@dataclass(frozen=True)
class Images:
    root: Path
    name: str
    temporary: bool  # they must be copied into the project


def new_project() -> None:
    if (images := _choose_images("new")) is None:
        return
    labels = _choose_labels(images)
    changed = [path.stat().st_mtime for path in (images.root, labels) if path and path.exists()]
    collection = _preview(images.root, labels, changed)
    intake_report(collection, "Found")
    name = st.text_input("Project name", images.name)
    with st.expander("Settings"):
        settings = settings_form(Settings(), len(collection.images))
    if st.button("Find the categories", type="primary", icon=":material/search:"):
        _create(name.strip() or images.name, images, labels, settings)


def add_images(project: Project) -> None:
    if (images := _choose_images("add")) is None:
        return
    job = jobs.training(project)
    if st.button("Add and sort them", type="primary", disabled=job.running()):
        Project.preview(images.root)
        root = project.sources.copy_in(images.root) if images.temporary else images.root
        jobs.start(job, images=str(root))
        go("train")


def _choose_images(key: str) -> Images | None:
    way = st.segmented_control(
        "Images",
        [BY_PATH, FILES, FOLDER],
        default=BY_PATH,
        key=f"{key}-way",
        required=True,
        label_visibility="collapsed",
    )
    if way == BY_PATH:
        hint = "Paste a path and press Enter"
        path = path_input(
            f"Folder or zip of {'further ' * (key == 'add')}images", f"{key}-images", hint, {".zip"}
        )
        if path and path.is_file() and path.suffix.lower() == ".zip":
            return Images(_unpacked(path, path.stat().st_mtime).root, path.stem, temporary=True)
        if path is None:
            return None
        return Images(path, path.parent.name if path.name == "images" else path.name, False)
    if way == FILES:
        files = st.file_uploader(
            "Images or zip archives", accept_multiple_files=True, key=f"{key}-files"
        )
    else:
        files = st.file_uploader(
            "A folder of images", accept_multiple_files="directory", key=f"{key}-folder"
        )
    if not files:
        return None
    staged = _uploaded([file.file_id for file in files], files)
    return Images(staged.root, "upload" if staged.root == staged.folder else staged.root.name, True)


def _choose_labels(images: Images) -> Path | None:
    choices: dict[str, Path | None] = {NONE: None, SUBFOLDERS: images.root}
    nearby = [
        *images.root.glob("*.*"),
        *([] if images.temporary else images.root.parent.glob("label*")),
    ]
    for table in sorted(path for path in nearby if path.suffix.lower() in TABLE_SUFFIXES):
        choices[f"The table {table.name}"] = table
    for folder in sorted(images.root.glob("*/"))[:20]:
        if next(folder.glob("*/"), None):
            choices[f"The class folders in {folder.name}"] = folder
    options = [*choices, ELSEWHERE, UPLOAD]
    likely = next((i for i, text in enumerate(options) if text.startswith("The table label")), 0)
    choice = st.selectbox("Labels that you have already", options, likely)
    if choice == ELSEWHERE:
        hint = "A table has the columns path and label"
        return path_input("Table or folder of labels", "labels", hint, TABLE_SUFFIXES)
    if choice == UPLOAD:
        file = st.file_uploader("A table with the columns path and label", sorted(TABLE_SUFFIXES))
        return next(_uploaded([file.file_id], [file]).folder.iterdir(), None) if file else None
    return choices[choice]


def _create(name: str, images: Images, labels: Path | None, settings: dict[str, Any]) -> None:
    with (
        st.spinner("Making the project…"),
        create_project(name, images.root, labels, copy=images.temporary) as project,
    ):
        project.job("train").start(**settings)
    open_project(project.folder)
    go("clusters")


@st.cache_resource(show_spinner="Reading…", ttl=60, max_entries=4)
def _preview(root: Path, labels: Path | None, changed: list[float]) -> Collection:
    return Project.preview(root, labels)


@st.cache_resource(show_spinner="Unpacking…", max_entries=2)
def _unpacked(archive: Path, changed: float) -> Staging:
    staging = Staging()
    with archive.open("rb") as file:
        staging.add("archive.zip", file)
    return staging


@st.cache_resource(show_spinner="Unpacking…", max_entries=4)
def _uploaded(ids: list[str], _files: Sequence[UploadedFile]) -> Staging:
    staging = Staging()
    for file in _files:
        file.seek(0)
        staging.add(file.name, file)
    return staging
