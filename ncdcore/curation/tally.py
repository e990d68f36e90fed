"""How many images each category has, and how sure they are."""

from collections import Counter
from enum import IntEnum

import numpy as np

from ncdcore.curation.state import Source, State

DOUBTFUL_BELOW = 0.5  # More likely wrong than right.


class Standing(IntEnum):
    LIKELY = 0
    VERIFIED = 1  # given or confirmed
    DOUBTFUL = 2


Tally = Counter[tuple[int, int]]  # by category and standing


def tally(state: State, images: np.ndarray | slice = slice(None)) -> Tally:
    """Count these images, or all. Discarded ones are left out."""
    guessed = np.where(
        state.confidence[images] < DOUBTFUL_BELOW, Standing.DOUBTFUL, Standing.LIKELY
    )
    standing = np.where(state.source[images] == Source.PREDICTED, guessed, Standing.VERIFIED)
    cells = len(Standing) * state.category[images] + standing
    counts = np.bincount(cells[~state.discarded[images]]).tolist()
    return Counter({divmod(cell, len(Standing)): n for cell, n in enumerate(counts) if n})
