"""Runs on the Train screen: loss curves, and the way back to an earlier one."""

from datetime import datetime

import streamlit as st

from ncdcore import Job, Project, Run
from pages.widgets.session import session
from pages.widgets.text import duration, say

LISTED = 20


def loss_curves(project: Project, run: Run, job: Job) -> None:
    if job.running():
        _live_curves(project)
    else:
        _curves(run.losses)


@st.fragment(run_every=2)
def _live_curves(project: Project) -> None:
    _curves(project.live_losses())


def _curves(losses: list[dict[str, float]]) -> None:
    if losses:
        st.header("Losses")
        rows = [{"Epoch": epoch, **values} for epoch, values in enumerate(losses, 1)]
        st.line_chart(rows, x="Epoch", height=260)


def earlier_runs(project: Project, current: Run) -> None:
    st.header("Runs")
    for run in reversed(project.runs()[-LISTED:]):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            finished = datetime.fromisoformat(run.finished).astimezone()
            with st.container(gap=None):
                say(f"Run {run.id}: {run.notes[0]}")
                details = (run.settings.method, run.settings.backbone, duration(run.seconds))
                say(" · ".join([f"{finished:%d %b, %H:%M}", *details]), "muted")
            if run.id == current.id:
                st.badge("In use", icon=":material/check:", color="green")
            else:
                st.button(
                    "Use this run",
                    key=f"use-{run.id}",
                    help="Your decisions all stay.",
                    on_click=_use,
                    args=(project, run.id),
                )


def _use(project: Project, run: int) -> None:
    session().say(project.use_run(run))
