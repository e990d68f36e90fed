"""Export: pick a format and what to include, see the counts, then download or write."""

from collections import Counter
from pathlib import Path
from typing import Any

import streamlit as st

from ncdcore import FORMATS, UNSORTED
from pages.widgets import downloads, jobs, spot_checks
from pages.widgets.navigation import link
from pages.widgets.paths import typed_path
from pages.widgets.readiness import ready_project
from pages.widgets.text import counted, say

EVERYTHING, CONFIDENT, CONFIRMED = "Everything", "Above a confidence", "Given and confirmed only"

project = ready_project()
view, job = project.view(), project.job("export")

st.title("Export")
choices, counts = st.columns([2, 3], gap="large")

with choices:
    name = st.selectbox("Format", list(FORMATS), format_func=lambda name: FORMATS[name].title)
    form = FORMATS[name]
    say(form.summary, "muted")
    include = st.radio("Include", [EVERYTHING, CONFIDENT, CONFIRMED])
    least = st.slider("Least confidence", 0, 100, 80, 5, "%d%%") if include == CONFIDENT else 0
    named_only = st.checkbox("Leave out clusters that have no name")
    links = not form.suffix and st.checkbox("Link to the images instead of copying them")
    held_out = 0
    if form.can_split and (form.val or st.checkbox("Split into training and validation")):
        held_out = st.slider("Share of each category held out", 5, 50, 20, 5, "%d%%")
    selection: dict[str, Any] = {
        "confirmed_only": include == CONFIRMED,
        "min_confidence": least / 100,
        "named_only": named_only,
    }
    ids = project.select(**selection)
    if not form.suffix:
        ids = ids[view.category[ids] != UNSORTED]
    arguments = {"format": name, "val": held_out / 100, **selection}

    suggested = (
        Path.home() / f"{project.folder.name}-{name if not form.suffix else 'dataset'}{form.suffix}"
    )
    out = typed_path(st.text_input("Write to", str(suggested), key=f"out-{name}"))
    with st.container(horizontal=True):
        writing = arguments | {"out": str(out), "links": links} if len(ids) and out else None
        jobs.button("Write", job, writing, type="primary", icon=":material/save:")
        downloads.button(project, form, arguments, len(ids))
    if not jobs.progress(job) and (status := job.status()) and status.message:
        say(status.message, "success" if status.outcome == "done" else "error")

with counts:
    sizes = Counter(view.category[ids].tolist())
    checked = Counter(view.category[ids[view.verified[ids]]].tolist())
    with st.container(horizontal=True):
        st.metric("Images", f"{len(ids):,}", border=True)
        st.metric("Categories", len(sizes.keys() - {UNSORTED}), border=True)
        st.metric("Given or confirmed", f"{checked.total():,}", border=True)
        st.metric("Left out", f"{len(view.category) - len(ids):,}", border=True)
    if not spot_checks.result(project):
        link("review", "How accurate is it? Run a spot check")
    if not len(ids):
        say("No image meets these conditions. Include more, or confirm some first.", "info")
    if unnamed := [i for i in sizes.keys() - {UNSORTED} if not view.categories[i].named]:
        example = view.label(min(unnamed))
        say(f"{counted(len(unnamed), 'cluster')} without a name, such as {example}.", "warning")
        link("clusters", "Name them")
    if unsorted := len(view.members(UNSORTED)):
        say(f"{counted(unsorted, 'image')} in no category, and so without a label.", "warning")
        link("train", "Retrain to sort them")
    if sizes:
        rows = [
            {"Category": view.label(i), "Images": size, "Given or confirmed": checked[i]}
            for i, size in sizes.most_common()
        ]
        st.dataframe(rows)
