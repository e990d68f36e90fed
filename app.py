"""NCD Curator in the browser. Start it with `ncd review`, or with `streamlit run app.py`."""

import streamlit as st

from pages.widgets import frame, routes
from pages.widgets.locations import ASSETS
from pages.widgets.navigation import screens
from pages.widgets.text import showing_errors


def main() -> None:
    st.set_page_config("NCD Curator", str(ASSETS / "icon.svg"), layout="wide")
    screen = st.navigation(list(screens().values()), position="top")
    with showing_errors():
        frame.draw(screen)
        screen.run()


app = st.App(main, routes=routes.ROUTES, middleware=routes.MIDDLEWARE)
