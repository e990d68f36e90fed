"""The map: have it computed, and draw it."""

import numpy as np

from ncdcore.app_project import AppProject
from ncdcore.curation.view import View
from ncdcore.jobs import Job
from pages.widgets import jobs
from pages.widgets.components import categories_data, images_data, mount, percent

DRAWN_AT_MOST = 20_000  # More would drag. The lasso acts on all images, drawn or not.


def mapping(project: AppProject) -> Job:
    return Job(project.folder, "map")


def redraw(project: AppProject, layout: str) -> None:
    jobs.start(mapping(project), layout=layout, space=project.current_run().space)


def prepare(project: AppProject, layout: str) -> None:
    """Start on a missing map, unless that has just failed or been cancelled."""
    job = mapping(project)
    request = job.request()
    tried = request and request.arguments == {
        "layout": layout,
        "space": project.current_run().space,
    }
    if project.saved_map(layout) is None and not tried and not job.running():
        redraw(project, layout)


def plot(project: AppProject, view: View, positions: np.ndarray, layout: str, colour: str) -> None:
    ids = np.flatnonzero(~view.state.discarded & np.isfinite(positions[:, 0]))
    if len(ids) > DRAWN_AT_MOST:
        # Each category gets an equal share, so that small ones stay visible.
        sizes = np.bincount(view.state.category[ids])[view.state.category[ids]]
        luck = np.random.default_rng(0).random(len(positions))[ids]
        ids = np.sort(ids[np.argpartition(luck * sizes, DRAWN_AT_MOST)[:DRAWN_AT_MOST]])
    x, y = positions[ids].astype(float).round(3).T.tolist()
    novelty = percent(project.novelty(view)[ids])
    points = {"x": x, "y": y, "novelty": novelty, "layout": layout, "colour": colour}
    mount("map", categories_data(project, view) | images_data(view, ids) | points)
