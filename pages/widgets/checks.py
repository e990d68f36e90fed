"""Duplicates, outliers and suspect labels, each with one action for them all."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from ncdcore.app_project import AppProject
from ncdcore.curation import quality
from ncdcore.curation.view import View
from ncdcore.text import counted
from pages.widgets.components import grid
from pages.widgets.session import session
from pages.widgets.text import say


def duplicates(project: AppProject, view: View) -> None:
    sets = quality.duplicates(view.state, _neighbours(project))
    copies = [image for _, *rest in sets for image in rest]
    notes = {
        image: f"#{number} {'copy' if place else 'keep'}: {view.label(view.state.category[image])}"
        for number, images in enumerate(sets, 1)
        for place, image in enumerate(images)
    }
    label = f"Discard {counted(len(copies), 'copy', 'copies')}"
    _bar(
        "Images that are the same or nearly so. The first of each set is kept.",
        label,
        copies,
        lambda: project.discard(copies),
    )
    grid(
        project, view, np.array(list(notes), int), "duplicates", "No duplicates found.", notes=notes
    )


def outliers(project: AppProject, view: View) -> None:
    found = quality.outliers(view.state, _neighbours(project))
    text = "Images unlike all the others, the strangest first. Confirm those that you want to keep."
    _bar(text, f"Discard all {len(found):,}", found.tolist(), lambda: project.discard(found))
    grid(project, view, found, "outliers", "No outliers found.", notes={})


def suspect_labels(project: AppProject, view: View) -> None:
    with st.spinner("Comparing the labelled images…"):
        suspects = quality.suspect_labels(view.state, project.features())
    notes = {
        image: f"{view.label(view.state.category[image])} → {view.label(target)}"
        for image, target in suspects.items()
    }
    text = "Given labels that their neighbours dispute. Confirm those that are right."
    _bar(
        text,
        f"Relabel all {len(notes):,} as suggested",
        list(notes),
        lambda: project.relabel(suspects),
    )
    empty = "No given label looks wrong."
    grid(project, view, np.array(list(notes), int), "suspects", empty, notes=notes)


def _bar(text: str, label: str, images: list[int], act: Callable[[], str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        say(text, "muted")
        # A callback, so that it acts on the images that were on screen when it was pressed.
        st.button(label, type="primary", disabled=not images, on_click=lambda: session().say(act()))


def _neighbours(project: AppProject) -> quality.Neighbours:
    run = project.current_run()
    return _cached(project, str(run.folder), len(project.collection().images))


@st.cache_resource(show_spinner="Comparing the images…", max_entries=2)
def _cached(_project: AppProject, run: str, images: int) -> quality.Neighbours:
    return quality.nearest_neighbours(_project.features())
