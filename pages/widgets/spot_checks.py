"""When to stop: measure the dataset's accuracy."""

import streamlit as st

from ncdcore import Project, View
from pages.widgets.session import session
from pages.widgets.text import counted, say, showing_errors

SIZES = {96: "a rough idea", 192: "usually enough", 384: "for a dataset that others will rely on"}


def panel(project: Project, view: View) -> None:
    if left := len(project.review.unchecked()):
        say(f"Spot check: {counted(left, 'image')} to go.", "muted")
        st.button(
            "Stop the check", on_click=lambda: session().say(project.review.stop_spot_check())
        )
        return
    if not result(project):
        doubtful = sum(category.doubtful for category in view.categories.values())
        say(
            f"{counted(doubtful, 'doubtful image')} left. When the pages are mostly right, "
            "a spot check tells you whether you can stop.",
            "muted",
        )
    if st.button("Spot check"):
        _begin(project)


def result(project: Project) -> bool:
    """Show the latest finished check, if there is one."""
    if accuracy := project.review.accuracy():
        changed = f" {counted(accuracy.changed_since, 'label')} changed since, which widens it."
        say(f"{accuracy}.{changed * bool(accuracy.changed_since)}", "success")
    return accuracy is not None


@st.dialog("Spot check")
def _begin(project: Project) -> None:
    say(
        "You judge a random sample of the images in named categories. That gives the accuracy of "
        "the whole dataset, with an interval, and exports carry it.",
        "muted",
    )
    size = st.radio("Images to judge", list(SIZES), 1, captions=list(SIZES.values()))
    with showing_errors():
        if st.button("Begin", type="primary"):
            session().say(project.review.begin_spot_check(size))
            st.rerun()
