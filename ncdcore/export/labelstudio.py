"""Label Studio's format: tasks with predictions, and the labelling config that they refer to."""

import json
import re
from xml.etree import ElementTree

from ncdcore.export.tree import Tree
from ncdcore.files.version import VERSION

CHOICES, IMAGE = "label", "image"  # The config's tags, which each result names.


def fill(tree: Tree) -> None:
    tasks = []
    for row in tree.dataset.rows:
        file = tree.add_image(row, "images", numbered=True)
        value = {"choices": [_for_xml(row.label)]}
        result = {"from_name": CHOICES, "to_name": IMAGE, "type": "choices", "value": value}
        prediction = {
            "model_version": f"ncd-curator {VERSION}",
            "score": row.confidence,
            "result": [result],
        }
        data = {IMAGE: f"/data/local-files/?d={file.as_posix()}"}
        data |= tree.dataset.attributes(row, (IMAGE, CHOICES))
        tasks.append({"data": data, "predictions": [prediction]})
    tree.add_text("tasks.json", json.dumps(tasks))
    tree.add_text("config.xml", _config(tree.classes))


def _config(classes: list[str]) -> str:
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Image", name=IMAGE, value=f"${IMAGE}")
    choices = ElementTree.SubElement(view, "Choices", name=CHOICES, toName=IMAGE)
    for label in classes:
        ElementTree.SubElement(choices, "Choice", value=_for_xml(label))
    ElementTree.indent(view)
    return ElementTree.tostring(view, "unicode")


def _for_xml(label: str) -> str:
    """XML cannot hold a control character, even escaped, so it is spelled out as \\x07."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], label)
