"""Cluster: one category's images, to confirm, move, reject, discard or split."""

import streamlit as st

from ncdcore import DISCARDED, UNSORTED, CuratorError
from pages.widgets.components import categories_data, grid, mount
from pages.widgets.readiness import ready_project
from pages.widgets.session import session

EMPTY = {
    UNSORTED: "Nothing is unsorted. Images that you reject wait here until you retrain.",
    DISCARDED: "Nothing is discarded.",
}

project, tab = ready_project(), session()
view = project.view()

in_address = st.query_params.get("category", "")
if tab.category is None and in_address.removeprefix("-").isdecimal():
    tab.category = int(in_address)
shown = None if tab.category is None else view.resolve(tab.category)
if shown is None or shown not in {*view.categories, *EMPTY}:
    shown = next(iter(view.categories), DISCARDED)
if in_address != str(shown):
    st.query_params["category"] = str(shown)

split: dict[str, object] | None = None
if tab.split_groups:
    try:
        split = {"groups": project.preview_split(shown, tab.split_groups)}
    except CuratorError as error:
        split = {"error": str(error)}

ids = view.members(shown)
mount(
    "heading", categories_data(project, view) | {"shown": shown, "size": len(ids), "split": split}
)
grid(
    project,
    view,
    project.find.typical_first(ids),
    name=f"category-{shown}",
    empty=EMPTY.get(shown, "This category is empty. Move images here, or merge it into another."),
    home=shown,
)
