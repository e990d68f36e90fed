"""Curators: who works here, how far they agree, and the disagreements to settle."""

from dataclasses import asdict

import streamlit as st

from pages.widgets import people, second_opinions
from pages.widgets.access import guest
from pages.widgets.components import categories_data, mount
from pages.widgets.readiness import ready_project
from pages.widgets.text import say, showing_errors

project = ready_project()
view = project.view()

st.title("Curators")
left, right = st.columns([3, 2], gap="large")

with left:
    disagreements = [asdict(each) for each in project.disagreements()]
    mount("disagreements", categories_data(project, view) | {"disagreements": disagreements})

with right:
    with st.container(border=True):
        st.header("Second opinion")
        second_opinions.panel(project, view)
    with st.container(border=True), showing_errors():
        st.header("People")
        if guest():
            say(f"You are a guest here. Your decisions are recorded as {project.curator}'s.")
        else:
            people.own_name(project)
            people.guests(project)
