"""Duplicates, outliers and suspect labels, each with one action for them all."""

from collections.abc import Callable

import streamlit as st

from ncdcore import Project, View
from pages.widgets.components import grid
from pages.widgets.session import session
from pages.widgets.text import counted, say


def duplicates(project: Project, view: View) -> None:
    with st.spinner("Comparing the images…"):
        sets = project.find.duplicates()
    copies = [image for _, *rest in sets for image in rest]
    notes = {
        image: f"#{number} {'copy' if place else 'keep'}: {view.label(view.category[image])}"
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
    grid(project, view, list(notes), "duplicates", "No duplicates found.", notes=notes)


def outliers(project: Project, view: View) -> None:
    with st.spinner("Comparing the images…"):
        found = project.find.outliers()
    text = "Images unlike all the others, the strangest first. Confirm those that you want to keep."
    _bar(text, f"Discard all {len(found):,}", found, lambda: project.discard(found))
    grid(project, view, found, "outliers", "No outliers found.", notes={})


def suspect_labels(project: Project, view: View) -> None:
    with st.spinner("Comparing the labelled images…"):
        suspects = project.find.suspect_labels()
    notes = {
        image: f"{view.label(view.category[image])} → {view.label(target)}"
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
    grid(project, view, list(notes), "suspects", empty, notes=notes)


def _bar(text: str, label: str, images: list[int], act: Callable[[], str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        say(text, "muted")
        # A callback, so that it acts on the images that were on screen when it was pressed.
        st.button(label, type="primary", disabled=not images, on_click=lambda: session().say(act()))
