"""Mount the components in `assets/js`, and describe the project to them."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import streamlit as st

from ncdcore.app_project import AppProject
from ncdcore.curation.tally import DOUBTFUL_BELOW
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.images.thumbnails import thumbnail_cache
from ncdcore.words.suggestions import saved_suggestions
from pages.widgets.routes import BASE, images_url
from pages.widgets.session import session


def mount(name: str, data: dict[str, Any], **options: Any) -> None:
    """Draw `assets/js/NAME.js`. It is loaded as a module, so all components share one outbox."""
    url = f"location.origin + '{BASE}/js/{name}.js'"
    loader = f"export default (c) => {{\n import({url}).then((m) => m.default(c));\n}}"
    handled = session().handled
    component = st.components.v2.component(f"ncd_{name}", js=loader, isolate_styles=False)
    component(key=name, data={**data, "handled": handled[-1] if handled else None}, **options)


def categories_data(project: AppProject, view: View) -> dict[str, Any]:
    return {
        "images": images_url(project),
        "suggestions": saved_suggestions(project.folder),
        "categories": [asdict(category) for category in view.categories.values()],
    }


def images_data(view: View, ids: np.ndarray) -> dict[str, Any]:
    state = view.state
    return {
        "ids": ids.tolist(),
        "category": state.category[ids].tolist(),
        "source": state.source[ids].tolist(),
        "confidence": percent(state.confidence[ids]),
        "discarded": state.discarded[ids].astype(int).tolist(),
        "doubtfulBelow": 100 * DOUBTFUL_BELOW,
    }


def inline_thumbnails(project: AppProject, ids: list[int]) -> dict[int, str]:
    """Data URLs of those that are cached, which spare the browser a request for each."""
    images = project.collection().images
    try:
        cached = thumbnail_cache().read(images[i].hash for i in ids)
    except CuratorError:
        return {}
    return {
        i: f"data:image/jpeg;base64,{b64encode(cached[images[i].hash]).decode()}"
        for i in ids
        if images[i].hash in cached
    }


def percent(shares: np.ndarray) -> list[int]:
    return (100 * shares).astype(int).tolist()


def grid(
    project: AppProject,
    view: View,
    ids: np.ndarray,
    name: str,
    empty: str,
    home: int | None = None,
    notes: Mapping[int, str] | None = None,
) -> None:
    """A new `name` resets the page and the selection. `home` is the category shown, if one.

    With `notes`, the order means something and is kept, and an image's note is its caption.
    """
    listing = {"name": name, "empty": empty, "home": home, "notes": notes}
    mount("grid", categories_data(project, view) | images_data(view, ids) | listing)
