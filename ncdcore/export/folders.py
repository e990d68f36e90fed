"""The folders format: CLASS/FILE for torchvision, or SPLIT/CLASS/FILE for Ultralytics."""

from ncdcore.export.tree import Tree


def fill(tree: Tree) -> None:
    folders, splits = tree.class_folders(), tree.dataset.splits
    for row in tree.dataset.rows:
        tree.add_image(row, (f"{splits[row.id]}/" if splits else "") + folders[row.label])
