"""Review: answer the next most useful question with one key."""

from dataclasses import asdict
from pathlib import Path

import streamlit as st
from threadpoolctl import ThreadpoolController

from ncdcore import UNSORTED, Project, Question
from pages.widgets import jobs, naming, spot_checks
from pages.widgets.components import categories_data, inline_thumbnails, mount
from pages.widgets.readiness import ready_project
from pages.widgets.session import project_key


@st.cache_resource(show_spinner=False)
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


# A refit never changes the question on screen; a reload keeps it, and an undo brings it back.
@st.cache_resource(show_spinner=False, max_entries=200)
def _question(
    _project: Project, folder: Path, curator: str, steps: int, last: str
) -> Question | None:
    # The products are small, and threads that share one wait for the core that a refit has.
    with _thread_pools().limit(limits=1):
        return _project.review.next_question()


project = ready_project()
view = project.view()
last = view.history[-1].id if view.history else ""
asked_at = (project, project.folder, view.curator, len(view.history), last)
question = _question(*asked_at)
if not question or {question.category, question.other} - {UNSORTED, *view.categories}:
    _question.clear(*asked_at)  # A refit may have raised a doubt, or emptied the cluster.
    question = _question(*asked_at)

with st.container(horizontal=True, vertical_alignment="center"):
    spot_checks.panel(project, view, question)
    if not all(category.named for category in view.categories.values()):
        naming.suggest_button(project)
with st.container(key="naming"):
    naming.status(project)

shown = [*question.shown, *question.beside] if question else []
data = {
    "question": asdict(question) if question else None,
    "project": project_key(project.folder),
    "number": project.review.revision(),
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
