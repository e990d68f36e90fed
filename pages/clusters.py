"""Clusters: every category as a card, to name and merge in place."""

import streamlit as st

from ncdcore import DISCARDED, UNSORTED
from pages.widgets import granularity, maps, naming
from pages.widgets.components import categories_data, mount
from pages.widgets.navigation import link
from pages.widgets.readiness import ready_project
from pages.widgets.text import counted, say

project = ready_project()
view, run = project.view(), project.current_run()
new = [category for category in view.categories.values() if category.origin == "new"]
unnamed = sum(not category.named for category in new)

with st.container(horizontal=True, vertical_alignment="center"):
    st.title(counted(len(new), "new category", "new categories") if new else "No new categories")
    if unnamed:
        naming.suggest_button(project)
    granularity.slider(project)

advice = "Type a name under each cluster, and open one to check it. Or let Review guide you."
if not unnamed:
    advice = "Every category has a name. Review finds the images that are still wrong."
say(" ".join([*run.notes[1:], advice]), "muted")

with st.container(key="naming"):
    naming.status(project)

aside = [
    {"id": i, "label": label, "size": len(ids), "mosaic": ids[:8].tolist()}
    for i, label, ids in (
        (UNSORTED, "Unsorted", view.members(UNSORTED)),
        (DISCARDED, "Discarded", view.members(DISCARDED)),
    )
    if len(ids)
]
mount(
    "cards", categories_data(project, view) | {"mosaics": project.find.exemplars(), "aside": aside}
)

if project.skipped() or project.warnings():
    link("start", "Some files or labels could not be used: see which")
maps.prepare(project, "umap")
