"""Review: answer the next most useful question with one key."""

from dataclasses import asdict

import streamlit as st
from threadpoolctl import ThreadpoolController

from pages.widgets import jobs, naming, spot_checks
from pages.widgets.components import categories_data, inline_thumbnails, mount
from pages.widgets.readiness import ready_project
from pages.widgets.session import session


@st.cache_resource(show_spinner=False)
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


project, tab = ready_project(), session()
view = project.view()

# A refit never changes the question on screen; only a decision does.
decisions = project.review.revision()
if tab.asked_at != decisions:
    # The products are small, and threads that share one wait for the core that a refit has.
    with _thread_pools().limit(limits=1):
        tab.question, tab.asked_at = project.review.next_question(), decisions

with st.container(horizontal=True, vertical_alignment="center"):
    spot_checks.panel(project, view)
    if not all(category.named for category in view.categories.values()):
        naming.suggest_button(project)
with st.container(key="naming"):
    naming.status(project)

shown = [*tab.question.shown, *tab.question.beside] if tab.question else []
data = {
    "question": asdict(tab.question) if tab.question else None,
    "number": decisions,
    "thumbnails": inline_thumbnails(project, shown),
}
mount("review", categories_data(project, view) | data)

refitting = project.job("refit")
if (
    project.review.needs_refit()
    and not refitting.running()
    and not jobs.training(project).running()
):
    jobs.start(refitting)
