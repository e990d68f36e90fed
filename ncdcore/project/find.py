"""`project.find`: search, suggested names, and the images that spoil a dataset."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from ncdcore.curation import ordering
from ncdcore.curation.ledger import Ledger
from ncdcore.errors import CuratorError
from ncdcore.explore import quality, search, suggestions
from ncdcore.pipeline.intake import project_features
from ncdcore.progress import Report, silent

RANKED = 500  # A ranking has no natural end, and nobody pages further.


class Find:
    """Images are given and returned by id. Nothing here makes a decision."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._folder = ledger, ledger.db.folder
        self._graph: tuple[object, quality.Neighbours] | None = None

    # Search

    def by_path(self, text: str) -> list[int]:
        """The images whose path contains the text, in any case and with either slash."""
        text, images = _folded(text), self._ledger.collection().images
        return [i for i, image in enumerate(images) if text in _folded(image.path)]

    def like(self, image: int, count: int = RANKED) -> list[int]:
        """The nearest first, beginning with the image itself."""
        view = self._ledger.view()
        vectors = self._ledger.vectors(view)
        if not 0 <= image < len(vectors):
            raise CuratorError(f"Image ids are whole numbers from 0 to {len(vectors) - 1}.")
        ranked = np.argsort(-(vectors @ vectors[image]), kind="stable")
        return [image, *ranked[(ranked != image) & ~view.discarded[ranked]][: count - 1].tolist()]

    def words_prepared(self) -> bool:
        return search.is_prepared(self._folder, len(self._ledger.collection().images))

    def prepare_words(self, *, report: Report = silent) -> None:
        """Show a few hundred images to SigLIP, which is downloaded on first use."""
        search.prepare(self._folder, self._ledger.collection().images, self._features(), report)

    def by_words(self, words: str, count: int = RANKED) -> list[int]:
        """The best matches first. The search is prepared if it has not been."""
        if not self.words_prepared():
            self.prepare_words()
        scores = search.word_scores(self._folder, self._features(), words)
        return np.argsort(-scores)[:count].tolist()

    # Order

    def typical_first(self, images: Sequence[int] | np.ndarray) -> np.ndarray:
        """Sort images by their similarity to their mean."""
        embedding = self._ledger.embedding(self._ledger.view())
        return ordering.typical_first(np.asarray(images, int), embedding)

    def exemplars(self, count: int = 8) -> dict[int, list[int]]:
        """For each category's id, images that give a fair first look at it."""
        view = self._ledger.view()
        embedding = self._ledger.embedding(view)
        return {
            i: ordering.mosaic(view.state, i, embedding, count).tolist() for i in view.categories
        }

    # Names

    @staticmethod
    def read_vocabulary(text: str) -> list[str]:
        """One name a line; on a single line, commas or semicolons part them."""
        return suggestions.read_vocabulary(text)

    def suggest_names(
        self, vocabulary: Sequence[str] = (), *, report: Report = silent
    ) -> dict[int, list[str]]:
        """Find names for the unnamed clusters, out of `vocabulary` or else the built-in one."""
        view, images = self._ledger.view(), self._ledger.collection().images
        exemplars = {
            category: [images[i] for i in ids]
            for category, ids in self.exemplars(suggestions.EXEMPLARS).items()
            if category not in view.state.names
        }
        if not exemplars:
            raise CuratorError("Every category has a name already.")
        names = vocabulary or [*suggestions.built_in_vocabulary(), *view.state.names.values()]
        suggestions.save_suggestions(self._folder, suggestions.suggest(exemplars, names, report))
        return self.suggestions()

    def suggestions(self) -> dict[int, list[str]]:
        """The names last suggested, by category id, the best first."""
        return suggestions.saved_suggestions(self._folder)

    # Checks

    def duplicates(self) -> list[list[int]]:
        """Sets of near copies. The first of each is the one to keep."""
        return quality.duplicates(self._ledger.view().state, self._neighbours())

    def outliers(self) -> list[int]:
        """Images that are far from all others, the farthest first."""
        return quality.outliers(self._ledger.view().state, self._neighbours()).tolist()

    def suspect_labels(self) -> dict[int, int]:
        """Given labels that their neighbours dispute: image id -> the favoured category's id."""
        return quality.suspect_labels(self._ledger.view().state, self._features())

    def _features(self) -> np.ndarray:
        settings = self._ledger.run_of(self._ledger.view()).settings
        return np.asarray(project_features(self._ledger, settings, silent), np.float32)

    def _neighbours(self) -> quality.Neighbours:
        view, cached = self._ledger.view(), self._graph
        key = (view.run, len(view.category))
        if cached is None or cached[0] != key:
            cached = self._graph = key, quality.nearest_neighbours(self._features())
        return cached[1]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().replace("\\", "/").casefold()
