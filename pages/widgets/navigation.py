"""The screens, and moving between them."""

from typing import NoReturn

import streamlit as st

from pages.widgets.locations import APP_FOLDER

_ICONS = {
    "start": "folder_open",
    "clusters": "dashboard",
    "cluster": "grid_on",
    "review": "fact_check",
    "map": "scatter_plot",
    "find": "search",
    "train": "model_training",
    "export": "download",
}


def screens() -> dict[str, st.Page]:
    return {
        name: st.Page(
            APP_FOLDER / "pages" / f"{name}.py",
            title=name.capitalize(),
            icon=f":material/{icon}:",
            default=name == "start",
        )
        for name, icon in _ICONS.items()
    }


def go(screen: str, address: dict[str, str] | None = None) -> NoReturn:
    st.switch_page(screens()[screen], query_params=address)


def link(screen: str, label: str) -> None:
    st.page_link(screens()[screen], label=label, icon=":material/arrow_forward:")
