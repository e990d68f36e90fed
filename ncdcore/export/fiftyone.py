"""FiftyOne's image classification format: data/ and labels.json."""

import json
import re

from ncdcore.export.tree import Tree

TAKEN = ("id", "tags", "label", "confidence", "logits")  # by FiftyOne's own Classification


def fill(tree: Tree) -> None:
    numbers, labels = {label: number for number, label in enumerate(tree.classes)}, {}
    for row in tree.dataset.rows:
        attributes = tree.dataset.attributes(row, TAKEN)
        labels[tree.add_image(row, "data", numbered=True).stem] = {  # Stems must differ.
            "label": numbers[row.label],
            "confidence": row.confidence,
            "attributes": {_for_database(name): value for name, value in attributes.items()},
        }
    tree.add_text("labels.json", json.dumps({"classes": tree.classes, "labels": labels}))


def _for_database(name: str) -> str:
    """There a dot is a step inwards, and a name that begins with _ or $ is its own."""
    return re.sub(r"^(?=[_$])", "field", name).replace(".", "_")
