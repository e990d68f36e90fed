"""A grid of Streamlit's own widgets, for `benchmarks.screens` to time. Arguments: FOLDER SIZE."""

import sys
from pathlib import Path

import streamlit as st

COLUMNS = 12


@st.cache_resource
def listing(folder: str) -> list[Path]:
    return sorted(Path(folder).iterdir())


files, size = listing(sys.argv[1]), int(sys.argv[2])
st.set_page_config(layout="wide")
page = st.session_state["page"] = st.session_state.get("page", 0) + st.button("Next")
columns = st.columns(COLUMNS)
for position, file in enumerate(files[page * size : (page + 1) * size]):
    with columns[position % COLUMNS]:
        st.image(str(file), width="stretch")
        st.checkbox("Select", key=file.name)
