"""Score a project against true labels."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ncdcore.curation.decisions import UNSORTED
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.evaluation import metrics
from ncdcore.images.collection import SourceImage
from ncdcore.images.matching import match_table


def evaluate(
    view: View, images: Sequence[SourceImage], embedding: np.ndarray, table: Path
) -> dict[str, float | None]:
    """Images that came without a label are scored; a discarded or unsorted one counts as wrong."""
    pool = [i for i, image in enumerate(images) if not image.label]
    matched = pool and match_table(table, images[pool[0]].root, [images[i].path for i in pool])
    if not matched or not matched.labels:
        raise CuratorError(f"{table.name} gives no true label for an image that came without one.")
    ids = np.array(pool)[list(matched.labels)]
    truth = list(matched.labels.values())
    # The truth calls a known class by its given label, whatever the curator has renamed it to.
    labels = {i: view.label(i) for i in view.categories}
    labels |= {i: view.placeholders[i] for i in view.state.known if labels[i] not in truth}
    shown = np.where(view.state.discarded, UNSORTED, view.state.category)[ids]
    predicted = [labels.get(category, "") for category in shown.tolist()]
    known = {labels[i] for i in view.state.known}
    return {
        "scored": len(ids),
        **asdict(metrics.score(predicted, truth, known)),
        "one_shot": metrics.one_shot_accuracy(embedding[ids].astype(np.float32), truth, known),
    }
