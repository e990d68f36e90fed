"""`project.review`: the guided questions, the refit that follows them, and the spot check."""

from typing import Unpack

import numpy as np

from ncdcore.curation.accuracy import Accuracy
from ncdcore.curation.ledger import Ledger
from ncdcore.curation.seen import Outcome
from ncdcore.pipeline import refit
from ncdcore.project.editing import EditOptions
from ncdcore.review import answers, queue, spot_check
from ncdcore.review.evidence import Evidence
from ncdcore.review.questions import Answer, Question


class Review:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def next_question(self) -> Question | None:
        """The most useful question, or None when nothing is left to ask. Nothing is changed."""
        view = self._ledger.view()
        return queue.next_question(Evidence(view, self._ledger.vectors(view)))

    def answer(self, question: Question, answer: Answer, **options: Unpack[EditOptions]) -> Outcome:
        create = self._ledger.add_categories
        return self._ledger.edit(
            lambda view: answers.decide(view, question, answer, create), **options
        )

    def revision(self) -> int:
        """A number that grows with every decision, undo and run, but not with a refit."""
        entries = self._ledger.history().entries
        return sum(not entry.quiet for entry in entries)

    def needs_refit(self) -> bool:
        """Whether there are decisions about images that the predictions do not reflect yet."""
        return refit.needs_refit(self._ledger)

    def refit(self) -> None:
        """Update the predictions from the decisions. No category appears, and the map stays."""
        refit.refit(self._ledger)

    def begin_spot_check(
        self, size: int, seed: int | None = None, **options: Unpack[EditOptions]
    ) -> Outcome:
        """Draw a random sample of the named categories. The next questions are its pages."""
        rng = np.random.default_rng(seed)
        return self._ledger.edit(lambda view: spot_check.begin(view, size, rng), **options)

    def stop_spot_check(self, **options: Unpack[EditOptions]) -> Outcome:
        """Give up the open check. The result of the last finished one stands."""
        return self._ledger.edit(lambda _: spot_check.stop(), **options)

    def unchecked(self) -> list[int]:
        """The images of the spot check that are still to be judged."""
        return spot_check.unjudged(self._ledger.view().state)

    def accuracy(self) -> Accuracy | None:
        """The result of the last finished spot check; None while one is open."""
        return spot_check.accuracy(self._ledger.view().state)
