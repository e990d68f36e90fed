"""Cluster: one category's images, to confirm, move, reject, discard or split."""

from ncdcore import DISCARDED, UNSORTED, CuratorError
from pages.widgets.components import categories_data, grid, mount
from pages.widgets.readiness import ready_project
from pages.widgets.session import session

EMPTY = {
    UNSORTED: "Nothing is unsorted. Images that you reject wait here until you retrain.",
    DISCARDED: "Nothing is discarded.",
}

project, tab = ready_project(), session()
view = project.view()
shown = tab.category or UNSORTED

split: dict[str, object] | None = None
if tab.split_groups:
    try:
        split = {"groups": project.preview_split(shown, tab.split_groups)}
    except CuratorError as error:
        split = {"error": str(error)}

ids = view.members(shown)
mount(
    "heading", categories_data(project, view) | {"shown": shown, "size": len(ids), "split": split}
)
grid(
    project,
    view,
    project.find.typical_first(ids),
    name=f"category-{shown}",
    empty=EMPTY.get(shown, "This category is empty. Move images here, or merge it into another."),
    home=shown,
)
