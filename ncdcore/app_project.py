"""A project as the screens and commands use it. Unlike `Project`, this is not public."""

from collections.abc import Mapping, Sequence

import numpy as np

from ncdcore import exporting, projection, refitting
from ncdcore.classifier import Classifier
from ncdcore.curation import edits
from ncdcore.curation.decisions import Decision, Kind
from ncdcore.curation.ordering import mosaic
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.export.rows import Selection
from ncdcore.images.collection import Collection
from ncdcore.intake import project_features
from ncdcore.progress import Report, silent
from ncdcore.project import Project
from ncdcore.review import answers, queue, spot_check
from ncdcore.review.evidence import Evidence
from ncdcore.review.questions import Answer, Ask, Question
from ncdcore.store.arrays import padded
from ncdcore.store.folder import remove_project
from ncdcore.store.runs import Run
from ncdcore.words import search, suggestions


class AppProject(Project):
    _converted: tuple[object, np.ndarray] | None = None

    def is_current(self) -> bool:
        """False once the folder has been deleted, moved, or filled with another project."""
        return self._ledger.db.is_current()

    def view(self) -> View:
        return self._view()

    def collection(self) -> Collection:
        return self._collection()

    def current_run(self) -> Run:
        return self._ledger.run_of(self._view())

    def embedding(self, view: View) -> np.ndarray:
        return self._ledger.embedding(view)

    def novelty(self, view: View) -> np.ndarray:
        return padded(self._ledger.run_of(view).novelty(), len(view.state.category))

    def saved_map(self, layout: str) -> np.ndarray | None:
        positions = projection.saved_map(self.folder, self.current_run(), layout)
        images = len(self._collection().images)
        return None if positions is None else padded(positions, images, np.nan)

    def features(self) -> np.ndarray:
        """(N, D) from the current backbone."""
        return project_features(self._ledger, self.current_run().settings, silent)

    def classifier(self) -> Classifier:
        return exporting.train_classifier(self._ledger, Selection())

    def similar_images(self, image: int, count: int) -> np.ndarray:
        """The nearest first, beginning with the image itself."""
        view = self._view()
        vectors = self._vectors(view)
        ranked = np.argsort(-(vectors @ vectors[image]), kind="stable")
        return np.array(
            [image, *ranked[(ranked != image) & ~view.state.discarded[ranked]][: count - 1]]
        )

    # Review

    def next_question(self) -> Question | None:
        view = self._view()
        return queue.next_question(Evidence(view, self._vectors(view)))

    def answer(self, question: Question, answer: Answer, *, decision_id: str | None = None) -> str:
        create = self._ledger.add_categories
        return self._decide(
            lambda view: answers.decide(view, question, answer, create), decision_id
        )

    def begin_spot_check(self, size: int, seed: int | None = None) -> str:
        return self._decide(
            lambda view: spot_check.begin(view, size, np.random.default_rng(seed)), None
        )

    def stop_spot_check(self) -> str:
        return self._decide(lambda _: spot_check.stop(), None)

    def relabel(self, targets: Mapping[int, int]) -> str:
        """Confirm each image in a category of its own, in one step."""
        return self._decide(lambda view: edits.relabel(view, targets), None)

    def needs_refit(self) -> bool:
        """A spot check measures the labels as they stand, so they are held still from its start."""
        history, state = self._ledger.history(), self._view().state
        answers = state.answers
        checking = spot_check.unjudged(state) or (
            answers and answers[-1].details["kind"] == Ask.CHECK
        )
        teach_nothing = (Kind.ANSWER, Kind.SAMPLE, Kind.NAME, Kind.MERGE)
        lessons = (e.kind for e in reversed(history.in_force) if e.kind not in teach_nothing)
        return not checking and not history.redoable and next(lessons) not in (Kind.RUN, Kind.REFIT)

    def refit(self) -> None:
        refitting.refit(self._ledger)

    # Words

    def suggest_names(self, vocabulary: Sequence[str] = (), report: Report = silent) -> None:
        """Save names for the unnamed clusters, out of `vocabulary` or else the built-in one."""
        view, images = self._view(), self._collection().images
        exemplars = {
            i: [
                images[j]
                for j in mosaic(view.state, i, self.embedding(view), suggestions.EXEMPLARS)
            ]
            for i, category in view.categories.items()
            if not category.named
        }
        if not exemplars:
            raise CuratorError("Every category has a name already.")
        names = vocabulary or [*suggestions.built_in_vocabulary(), *view.state.names.values()]
        suggestions.save_suggestions(self.folder, suggestions.suggest(exemplars, names, report))

    def prepare_search(self, report: Report = silent) -> None:
        search.prepare(self.folder, self._collection().images, self.features(), report)

    def _vectors(self, view: View) -> np.ndarray:
        """The embedding in float32, converted once for each run."""
        key, cached = (view.state.run, len(view.state.category)), self._converted
        if cached is None or cached[0] != key:
            cached = self._converted = key, self.embedding(view).astype(np.float32)
        return cached[1]

    # Bookkeeping

    def history(self) -> list[Decision]:
        return list(self._ledger.history().entries)

    def decisions_since_run(self) -> int:
        kinds = [
            decision.kind for decision in self._ledger.history().in_force if not decision.joined
        ]
        return kinds[::-1].index(Kind.RUN)

    def abandon(self) -> None:
        """Remove a project whose first run has failed. One that has a run is never removed."""
        if not self.runs():
            self.close()
            remove_project(self.folder)
