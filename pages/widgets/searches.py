"""Search by words, by file name, and for images like one."""

import unicodedata

import numpy as np
import streamlit as st

from ncdcore.app_project import AppProject
from ncdcore.curation.view import View
from ncdcore.jobs import Job
from ncdcore.words import search
from pages.widgets import jobs
from pages.widgets.components import grid
from pages.widgets.text import say

RANKED = 500  # A ranking has no natural end, and nobody pages further.


def by_words(project: AppProject, view: View) -> None:
    if not search.is_prepared(project.folder, len(view.state.category)):
        job = Job(project.folder, "search")
        say(
            "Search by words needs a second model, SigLIP (800 MB, downloaded once), to look at a "
            "few hundred of your images. That takes about a minute.",
            "muted",
        )
        jobs.button("Prepare the search", job, {}, type="primary")
        jobs.progress(job)
        jobs.failure(job)
    elif words := st.text_input(
        "What to look for", placeholder="red scissors", max_chars=200
    ).strip():
        with st.spinner("Searching…"):
            ranked = np.argsort(-search.word_scores(project.folder, project.features(), words))
        grid(project, view, ranked[:RANKED], f"words-{words}", "Nothing is left here.", notes={})


def by_file_name(project: AppProject, view: View) -> None:
    if text := _folded(st.text_input("Part of a file's name or folder", placeholder="2024-06")):
        paths = (image.path for image in project.collection().images)
        found = {i: path for i, path in enumerate(paths) if text in _folded(path)}
        empty = "No path contains that. Try a shorter part of it."
        grid(project, view, np.array(list(found), int), f"path-{text}", empty, notes=found)


def like_an_image(project: AppProject, view: View) -> None:
    image = st.session_state.get("like")
    if image is None or image >= len(view.state.category):
        say("Double-click an image in any grid, and press “More like this”.", "info")
    else:
        ranked = project.similar_images(image, RANKED)
        grid(project, view, ranked, f"like-{image}", "Nothing is left here.", notes={})


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().replace("\\", "/").casefold()
