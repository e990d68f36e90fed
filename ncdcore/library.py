"""The curator's projects on this machine: where new ones go, and which were opened lately."""

import json
import os
from pathlib import Path

import platformdirs

from ncdcore.atomic import replacing
from ncdcore.export.names import FolderNames
from ncdcore.store.database import DATABASE_NAME

REMEMBERED = 12


def data_folder() -> Path:
    folder = os.environ.get("NCD_DATA_DIR") or platformdirs.user_data_dir("ncd-curator")
    return Path(folder).resolve()


def unused_project_folder(name: str) -> Path:
    projects = data_folder() / "projects"
    return projects / FolderNames(*(path.name for path in projects.glob("*"))).claim(name)


def recent_projects() -> list[Path]:
    """The latest first; those that have since been moved or deleted are left out."""
    path = data_folder() / "recent.json"
    folders = map(Path, json.loads(path.read_bytes()) if path.exists() else [])
    return [folder for folder in folders if (folder / DATABASE_NAME).is_file()]


def remember(folder: Path) -> None:
    folders = list(dict.fromkeys([folder, *recent_projects()]))[:REMEMBERED]
    with replacing(data_folder() / "recent.json") as file:
        file.write(json.dumps([str(each) for each in folders]).encode())
