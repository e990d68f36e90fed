"""Export: pick a format and what to include, see the counts, then download or write."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

import streamlit as st

from ncdcore.curation.decisions import UNSORTED
from ncdcore.export.rows import Selection
from ncdcore.jobs import Job
from ncdcore.text import counted
from pages.widgets import downloads, jobs
from pages.widgets.navigation import link
from pages.widgets.paths import typed_path
from pages.widgets.readiness import ready_project
from pages.widgets.text import say

FORMATS = {
    "csv": ("A table (CSV)", "One row an image: path, label, source and confidence."),
    "folders": ("Folders", "A copy of each image in its category's folder, with a manifest."),
}
EVERYTHING, CONFIDENT, CONFIRMED = "Everything", "Above a confidence", "Given and confirmed only"

project = ready_project()
view, job = project.view(), Job(project.folder, "export")

st.title("Export")
choices, counts = st.columns([2, 3], gap="large")

with choices:
    form = st.radio(
        "Format",
        list(FORMATS),
        format_func=lambda name: FORMATS[name][0],
        captions=[caption for _, caption in FORMATS.values()],
    )
    include = st.radio("Include", [EVERYTHING, CONFIDENT, CONFIRMED])
    least = st.slider("Least confidence", 0, 100, 80, 5, "%d%%") if include == CONFIDENT else 0
    named_only = st.checkbox("Leave out clusters that have no name")
    selection = Selection(include == CONFIRMED, least / 100, named_only)
    ids = selection.images(view)
    if form == "folders":
        ids = ids[view.state.category[ids] != UNSORTED]

    suggested = Path.home() / f"{project.folder.name}-dataset{'.csv' if form == 'csv' else ''}"
    out = typed_path(st.text_input("Write to", str(suggested), key=f"out-{form}"))
    with st.container(horizontal=True):
        arguments = {"out": str(out), "format": form, **asdict(selection)}
        possible = len(ids) and out
        jobs.button(
            "Write", job, arguments if possible else None, type="primary", icon=":material/save:"
        )
        downloads.button(project, form, selection, len(ids))
    if not jobs.progress(job) and (status := job.status()) and status.message:
        say(status.message, "success" if status.outcome == "done" else "error")

with counts:
    sizes = Counter(view.state.category[ids].tolist())
    checked = Counter(view.state.category[ids[view.state.settled[ids]]].tolist())
    with st.container(horizontal=True):
        st.metric("Images", f"{len(ids):,}", border=True)
        st.metric("Categories", len(sizes.keys() - {UNSORTED}), border=True)
        st.metric("Given or confirmed", f"{checked.total():,}", border=True)
        st.metric("Left out", f"{len(view.state.category) - len(ids):,}", border=True)
    if not len(ids):
        say("No image meets these conditions. Include more, or confirm some first.", "info")
    if unnamed := sizes.keys() - view.state.names.keys() - {UNSORTED}:
        example = view.label(min(unnamed))
        say(f"{counted(len(unnamed), 'cluster')} without a name, such as {example}.", "warning")
        link("clusters", "Name them")
    if unsorted := len(view.state.members(UNSORTED)):
        say(f"{counted(unsorted, 'image')} in no category, and so without a label.", "warning")
        link("train", "Retrain to sort them")
    if sizes:
        rows = [
            {"Category": view.label(i), "Images": size, "Given or confirmed": checked[i]}
            for i, size in sizes.most_common()
        ]
        st.dataframe(rows)
