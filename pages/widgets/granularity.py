"""Coarser or finer clusters, with a slider."""

import uuid

import streamlit as st

from ncdcore import Project, Seen
from pages.widgets.session import session

REACH = 3  # times the run's own count. Finer cuts are seldom wanted, and would cramp the scale.


def slider(project: Project) -> None:
    view, (count, most) = project.view(), project.cluster_counts()
    if most < 2:
        return

    own: list[str] = []  # A fast hand moves the slider again before the screen is redrawn.

    def regroup() -> None:
        seen, wanted = Seen(view.position, tuple(own)), st.session_state["clusters"]
        own.append(uuid.uuid4().hex)
        session().act(lambda: project.regroup(wanted, decision_id=own[-1], seen=seen))

    st.session_state["clusters"] = count  # An undo, a name or another tab may have changed it.
    known = sum(category.origin == "known" for category in project.categories())
    found = len(project.current_run().categories) - known
    st.slider(
        "Unnamed clusters: coarser or finer",
        1,
        min(most, max(REACH * found, count, 2)),
        key="clusters",
        on_change=regroup,
        help="Regroups only the clusters that you have made no decision about. Undo takes it back.",
        width=320,
    )
