"""The folders format: CLASS/FILE for torchvision, or SPLIT/CLASS/FILE for Ultralytics."""

from ncdcore.errors import CuratorError
from ncdcore.export.tree import Tree


def fill(tree: Tree) -> None:
    folders, rows, splits = tree.class_folders(), tree.dataset.rows, tree.dataset.splits
    if splits:
        # Loaders number the folders that they find, so a class on one side only shifts the rest.
        sides = {(row.label, splits[row.id]) for row in rows}
        tree.left_out = [c for c in tree.classes if not {(c, "train"), (c, "val")} <= sides]
        if tree.left_out == tree.classes:
            raise CuratorError("No category has the two different images that a split needs.")
    for row in rows:
        if row.label not in tree.left_out:
            side = f"{splits[row.id]}/" if splits else ""
            tree.add_image(row, side + folders[row.label])
