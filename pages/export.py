"""Export: pick a format and what to include, see the counts, then download or write."""

from pathlib import Path
from typing import Any

import streamlit as st

from ncdcore import FORMATS, CuratorError, ExportPlan, Project
from pages.widgets import downloads, export_summary, jobs
from pages.widgets.access import guest
from pages.widgets.paths import typed_path
from pages.widgets.readiness import ready_project
from pages.widgets.text import say

EVERYTHING, CONFIDENT, CONFIRMED = "Everything", "Above a confidence", "Given and confirmed only"


@st.cache_resource(show_spinner="Counting…", ttl=600, max_entries=4)
def planned(_project: Project, contents: dict[str, Any], state: tuple[object, ...]) -> ExportPlan:
    return _project.preview_export(**contents)


project = ready_project()
view, job = project.view(), project.job("export")
boxes = any(image.box for image in project.sources.collection().images)

st.title("Export")
choices, counts = st.columns([2, 3], gap="large")

with choices:
    names = [name for name in FORMATS if boxes or not FORMATS[name].boxes]
    name = st.selectbox("Format", names, format_func=lambda name: FORMATS[name].title)
    form = FORMATS[name]
    say(form.summary, "muted")
    include = st.radio("Include", [EVERYTHING, CONFIDENT, CONFIRMED])
    least = st.slider("Least confidence", 0, 100, 80, 5, "%d%%") if include == CONFIDENT else 0
    named_only = st.checkbox("Leave out clusters that have no name")
    manner = {
        "links": not form.suffix and st.checkbox("Link to the images instead of copying them"),
        "originals": not form.suffix
        and st.checkbox(
            "Give the original files, also where I see a rendering",
            help="Otherwise a file that a plain loader would misread (16 bits, bands, DICOM, HEIC, "
            "EXIF rotation) is written as you see it here, and the export says how many were.",
        ),
    }
    held_out, group_by = 0, None
    if form.can_split and (form.val or st.checkbox("Split into training and validation")):
        held_out = st.slider("Share of each category held out", 5, 50, 20, 5, "%d%%")
        group_by = st.selectbox(
            "Keep together images with the same",
            project.field_names(),
            None,
            placeholder="Only copies and bursts",
        )
    contents = {
        "format": name,
        "confirmed_only": include == CONFIRMED,
        "min_confidence": least / 100,
        "named_only": named_only,
        "val": held_out / 100,
        "group_by": group_by,
    }
    plan: ExportPlan | None = None
    try:
        plan = planned(project, contents, (project.folder, view.position))
    except CuratorError as error:
        with counts:
            say(str(error), "error")
    size = len(plan.images) if plan else 0

    suggested = (
        Path.home() / f"{project.folder.name}-{name if not form.suffix else 'dataset'}{form.suffix}"
    )
    out = (
        None
        if guest()
        else typed_path(st.text_input("Write to", str(suggested), key=f"out-{name}"))
    )
    writing = contents | manner | {"out": str(out)} if size and out else None
    with st.container(horizontal=True):
        if not guest():
            jobs.button("Write", job, writing, type="primary", icon=":material/save:")
        downloads.button(project, form, contents | {"originals": manner["originals"]}, size)
    export_summary.outcome(project, job, writing)

if plan:
    with counts:
        export_summary.contents(project, view, plan)
