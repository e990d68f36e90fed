"""FiftyOne's image classification format: data/ and labels.json."""

import json

from ncdcore.export.tree import Tree


def fill(tree: Tree) -> None:
    numbers = {label: number for number, label in enumerate(tree.classes)}
    labels = {
        tree.add_image(row, "data", numbered=True).stem: numbers[row.label]  # Stems must differ.
        for row in tree.dataset.rows
    }
    tree.add_text("labels.json", json.dumps({"classes": tree.classes, "labels": labels}))
