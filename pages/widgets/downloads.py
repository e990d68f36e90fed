"""Send an export through the browser."""

import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path

import streamlit as st

from ncdcore.app_project import AppProject
from ncdcore.export.rows import Selection

ZIPPED_AT_MOST = 10**9  # Bytes. A download is held in memory.


def button(project: AppProject, form: str, selection: Selection, images: int) -> None:
    def content() -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "dataset")
            project.export(out, form, **asdict(selection))
            return (Path(shutil.make_archive(str(out), "zip", out)) if zipped else out).read_bytes()

    zipped = form != "csv"
    too_large = zipped and images * _mean_file_size(project) > ZIPPED_AT_MOST
    st.download_button(
        "Download as zip" if zipped else "Download",
        content,
        f"{project.folder.name}-dataset.{'zip' if zipped else 'csv'}",
        icon=":material/download:",
        help="Over 1 GB is too large for a download. Use Write." if too_large else None,
        disabled=not images or too_large,
        on_click="ignore",
    )


def _mean_file_size(project: AppProject) -> float:
    images = project.collection().images
    sample = [image.file for image in images[:: max(1, len(images) // 200)]]
    return sum(file.stat().st_size for file in sample if file.exists()) / len(sample)
