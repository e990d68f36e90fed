"""What the embedding says about the categories as they stand."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ncdcore.curation.decisions import UNSORTED
from ncdcore.curation.state import Source
from ncdcore.curation.view import View
from ncdcore.numerics.vectors import group_means, unit

ALTERNATIVES = 3  # With the proposal, as many as can be read under a thumbnail.
CATEGORIES_AT_ONCE = 20  # Looking inside categories is the slow part of choosing a question.
STUDIED = 10_000  # images of those categories, about a tenth of a second's work
STUDIED_AT_LEAST = 200  # of each: enough to see two halves in a small one beside large ones


class Evidence:
    def __init__(self, view: View, vectors: np.ndarray) -> None:
        self.view, self.state, self.vectors = view, view.state, vectors
        self.ids = np.array([c.id for c in view.categories.values() if c.size], int)
        self.open = ~self.state.verified & ~self.state.discarded  # images that may be asked about
        self._column = np.full(len(view.placeholders) + 1, -1)
        self._column[self.ids] = range(len(self.ids))
        self.columns = np.where(self.state.discarded, -1, self._column[self.state.category])

    @cached_property
    def taking_turns(self) -> list[int]:
        """The categories that are searched for groups this time."""
        turn = -CATEGORIES_AT_ONCE * len(self.state.answers)
        return np.roll(self.ids, turn)[:CATEGORIES_AT_ONCE].tolist()

    def studied(self, members: np.ndarray) -> np.ndarray:
        """Of a category whose turn it is: all these, or a sample that changes with each answer."""
        total = sum(self.view.categories[category].size for category in self.taking_turns)
        count = max(STUDIED_AT_LEAST, len(members) * STUDIED // total)
        if count >= len(members):
            return members
        return np.sort(np.random.default_rng(len(self.state.answers)).choice(members, count, False))

    def column(self, category: int) -> int:
        return int(self._column[category])

    @cached_property
    def centres(self) -> np.ndarray:
        """(C, d) the mean of each category, of unit length."""
        return unit(group_means(self.vectors, self.columns, len(self.ids)))

    def similarity(self, images: np.ndarray | list[int] | slice) -> np.ndarray:
        """(len(images), C) to each category; -1 where it is ruled out."""
        vectors = self.vectors[images]
        similarity = np.maximum(vectors @ self.centres.T, vectors @ self._found_centres.T)
        similarity[self._rejected[images].nonzero()] = -1
        return similarity

    @cached_property
    def all_similarities(self) -> np.ndarray:
        return self.similarity(slice(None))

    @cached_property
    def _found_centres(self) -> np.ndarray:
        """Labelled images may be from another camera, so each also has a centre without them."""
        found = np.where(self.state.source == Source.GIVEN, -1, self.columns)
        return unit(group_means(self.vectors, found, len(self.ids)))

    @cached_property
    def _rejected(self) -> sparse.csr_array:
        images, categories = np.array(list(self.state.rejections), int).reshape(-1, 2).T
        present = self._column[categories] >= 0
        cells = images[present], self._column[categories[present]]
        return sparse.csr_array((present[present], cells), (len(self.columns), len(self.ids)))

    @cached_property
    def proposed(self) -> np.ndarray:
        """(N,) the column of each image's category; for an unsorted image, of the best left."""
        proposed, without = self.columns.copy(), np.flatnonzero(self.columns < 0)
        proposed[without] = self.similarity(without).argmax(1)
        return proposed

    @cached_property
    def doubt(self) -> np.ndarray:
        """(N,) the chance that the proposal is wrong."""
        return np.where(self.open, 1 - self.state.confidence, 0)

    def choices(self, image: int) -> list[int]:
        """The proposed category, then the likeliest others that have a name."""
        ranked = self.ids[np.argsort(-self.similarity([image])[0])].tolist()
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
