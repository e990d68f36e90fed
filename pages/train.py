"""Train: learn from the decisions with one button, and see what changed."""

from dataclasses import asdict, replace

import streamlit as st

from pages.widgets import jobs, runs
from pages.widgets.access import guest
from pages.widgets.components import grid
from pages.widgets.readiness import ready_project
from pages.widgets.settings_form import settings_form
from pages.widgets.text import counted, say, showing_errors

project = ready_project()
view, run, job = project.view(), project.current_run(), jobs.training(project)
waiting = project.decisions_since_run()

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Train")
say(
    (f"{counted(waiting, 'decision')} to learn from. " if waiting else "No new decisions yet. ")
    + "Retraining spreads your corrections to similar images. "
    "It never changes a name, a given label or a confirmed image.",
    "muted",
)
chosen: dict[str, object] | None = None
if guest():  # The settings name files and machines, so a guest keeps those of the current run.
    chosen = {}
else:
    with st.expander("Settings"), showing_errors():
        start = replace(run.settings, new_classes=None, device="auto")
        images = int((~view.discarded).sum())
        chosen = settings_form(start, images, runs.form_key(project, run, job))
with heading:
    jobs.button("Retrain", job, chosen, type="primary", icon=":material/refresh:")

with st.container():
    jobs.failure(job)
    runs.loss_curves(project, run, job)

st.header("What changed" if run.id > 1 else "What was found")
say(project.run_summary())
if (changes := project.changes()).images:
    left, right = st.columns([1, 2], gap="medium")
    headers = {"source": "From", "target": "To", "images": "Images"}
    left.dataframe([asdict(flow) for flow in changes.flows], column_config=headers)
    with right:
        grid(project, view, changes.images, name=f"moved-{run.id}", empty="")

runs.earlier_runs(project, view)
