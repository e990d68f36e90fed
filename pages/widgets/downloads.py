"""Send an export through the browser."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import streamlit as st

from ncdcore import CuratorError, Format, Project
from pages.widgets.session import session

ZIPPED_AT_MOST = 10**9  # Bytes. A download is held in memory.


def button(project: Project, form: Format, arguments: dict[str, Any], images: int) -> None:
    def content() -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "dataset")
            try:
                project.export(out, **arguments)
            except CuratorError as error:
                tab.say(str(error), error=True)  # Streamlit itself shows only that it failed.
                raise
            return (Path(shutil.make_archive(str(out), "zip", out)) if zipped else out).read_bytes()

    tab, zipped = session(), not form.suffix
    too_large = zipped and images * _mean_file_size(project) > ZIPPED_AT_MOST
    st.download_button(
        "Download as zip" if zipped else "Download",
        content,
        f"{project.folder.name}-dataset{form.suffix or '.zip'}",
        icon=":material/download:",
        help="Over 1 GB is too large for a download. Use Write." if too_large else None,
        disabled=not images or too_large,
        on_click="ignore",
    )


def _mean_file_size(project: Project) -> float:
    images = project.sources.collection().images
    sample = [image.file for image in images[:: max(1, len(images) // 200)]]
    return sum(file.stat().st_size for file in sample if file.exists()) / len(sample)
