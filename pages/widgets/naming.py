"""Ask for suggested names."""

import streamlit as st

from ncdcore.app_project import AppProject
from ncdcore.jobs import Job
from ncdcore.words.suggestions import read_vocabulary
from pages.widgets import jobs
from pages.widgets.text import say, showing_errors


def suggest_button(project: AppProject) -> None:
    if st.button("Suggest names", disabled=Job(project.folder, "names").running()):
        _ask(project)


def status(project: AppProject) -> None:
    job = Job(project.folder, "names")
    jobs.progress(job)
    jobs.failure(job)


@st.dialog("Suggest names")
def _ask(project: AppProject) -> None:
    say(
        "A second model, SigLIP, looks at a few images of each cluster. The first time, it is "
        "downloaded (800 MB), and takes a few minutes. You can work meanwhile.",
        "muted",
    )
    hint = "One a line. Leave it empty for about 1,400 everyday nouns and animals."
    text = st.text_area("Your own list of possible names", placeholder=hint, height=160)
    with showing_errors():
        arguments = {"vocabulary": read_vocabulary(text)}
        jobs.button("Suggest", Job(project.folder, "names"), arguments, type="primary")
