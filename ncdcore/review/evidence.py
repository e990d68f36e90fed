"""What the embedding says about the categories as they stand."""

from functools import cached_property

import numpy as np

from ncdcore.curation.decisions import UNSORTED
from ncdcore.curation.state import Source
from ncdcore.curation.view import View
from ncdcore.numerics.vectors import group_means, unit

ALTERNATIVES = 3  # With the proposal, as many as can be read under a thumbnail.
CATEGORIES_AT_ONCE = 20  # Looking inside categories is the slow part of choosing a question.


class Evidence:
    def __init__(self, view: View, vectors: np.ndarray) -> None:
        self.view, self.state, self.vectors = view, view.state, vectors
        self.ids = np.array([c.id for c in view.categories.values() if c.size], int)
        self.open = ~self.state.verified & ~self.state.discarded  # images that may be asked about
        self._column = np.full(len(view.placeholders) + 1, -1)
        self._column[self.ids] = range(len(self.ids))
        self.columns = np.where(self.state.discarded, -1, self._column[self.state.category])

    @property
    def taking_turns(self) -> list[int]:
        """The categories that are searched for groups this time."""
        turn = -CATEGORIES_AT_ONCE * len(self.state.answers)
        return np.roll(self.ids, turn)[:CATEGORIES_AT_ONCE].tolist()

    def column(self, category: int) -> int:
        return int(self._column[category])

    @cached_property
    def centres(self) -> np.ndarray:
        """(C, d) the mean of each category, of unit length."""
        return unit(group_means(self.vectors, self.columns, len(self.ids)))

    @cached_property
    def similarity(self) -> np.ndarray:
        """(N, C) to each category; -1 where it is ruled out.

        Labelled images may be from another camera, so a category also gets a centre without them.
        """
        found = np.where(self.state.source == Source.GIVEN, -1, self.columns)
        local = unit(group_means(self.vectors, found, len(self.ids)))
        similarity = np.maximum(self.vectors @ self.centres.T, self.vectors @ local.T)
        for image, category in self.state.rejections:
            if self.column(category) >= 0:
                similarity[image, self.column(category)] = -1
        return similarity

    @cached_property
    def proposed(self) -> np.ndarray:
        """(N,) the column of each image's category; for an unsorted image, of the best left."""
        return np.where(self.columns >= 0, self.columns, self.similarity.argmax(1))

    @cached_property
    def doubt(self) -> np.ndarray:
        """(N,) the chance that the proposal is wrong."""
        return np.where(self.open, 1 - self.state.confidence, 0)

    def choices(self, image: int) -> list[int]:
        """The proposed category, then the likeliest others that have a name."""
        ranked = self.ids[np.argsort(-self.similarity[image])].tolist()
        first = int(self.state.category[image])
        first = ranked[0] if first == UNSORTED else first
        others = [c for c in ranked if c != first and c in self.state.names]
        return [
            first,
            *[c for c in others if (image, c) not in self.state.rejections][:ALTERNATIVES],
        ]


def spread(ranked: np.ndarray, count: int) -> list[int]:
    """Evenly spaced picks, from the first of a ranking to near its last."""
    return ranked[np.unique(np.arange(count) * len(ranked) // count)].tolist()
