"""Coarser or finer clusters, with a slider."""

import streamlit as st

from ncdcore import CuratorError, Project
from pages.widgets.session import session

REACH = 3  # times the run's own count. Finer cuts are seldom wanted, and would cramp the scale.


def slider(project: Project) -> None:
    count, most = project.cluster_counts()
    if most < 2:
        return

    def regroup() -> None:
        try:
            session().say(project.regroup(st.session_state["clusters"]))
        except CuratorError as error:
            session().say(str(error), error=True)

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
