"""When to stop: measure the dataset's accuracy."""

import streamlit as st

from ncdcore.app_project import AppProject
from ncdcore.curation.view import View
from ncdcore.review import spot_check
from ncdcore.text import counted
from pages.widgets.session import session
from pages.widgets.text import say, showing_errors

SIZES = {96: "a rough idea", 192: "usually enough", 384: "for a dataset that others will rely on"}


def panel(project: AppProject, view: View) -> None:
    if left := len(spot_check.unjudged(view.state)):
        say(f"Spot check: {counted(left, 'image')} to go.", "muted")
        st.button("Stop the check", on_click=lambda: session().say(project.stop_spot_check()))
        return
    if not result(view):
        doubtful = sum(category.doubtful for category in view.categories.values())
        say(
            f"{counted(doubtful, 'doubtful image')} left. When the pages are mostly right, "
            "a spot check tells you whether you can stop.",
            "muted",
        )
    if st.button("Spot check"):
        _begin(project)


def result(view: View) -> bool:
    """Show the latest finished check, if there is one."""
    if accuracy := spot_check.accuracy(view.state):
        changed = f" {counted(accuracy.changed_since, 'label')} changed since, which widens it."
        say(f"{accuracy}.{changed * bool(accuracy.changed_since)}", "success")
    return accuracy is not None


@st.dialog("Spot check")
def _begin(project: AppProject) -> None:
    say(
        "You judge a random sample of the images in named categories. That gives the accuracy of "
        "the whole dataset, with an interval, and exports carry it.",
        "muted",
    )
    size = st.radio("Images to judge", list(SIZES), 1, captions=list(SIZES.values()))
    with showing_errors():
        if st.button("Begin", type="primary"):
            session().say(project.begin_spot_check(size))
            st.rerun()
