"""What has been asked already."""

from collections import defaultdict

import numpy as np

from ncdcore.curation.decisions import Decision
from ncdcore.curation.state import State
from ncdcore.review.questions import Ask, Response

SKIP_LASTS = 25  # Answers until a skipped question may come back.
PRIOR_WEIGHT = 3  # A kind of question is trusted as if it had paid off this many times.


class Memory:
    def __init__(self, state: State, with_skips: bool = True) -> None:
        self._state = state
        self._answers: dict[str, list[Decision]] = defaultdict(list)
        for age, answer in enumerate(reversed(state.answers)):
            if answer.details["response"] != Response.SKIP or (with_skips and age < SKIP_LASTS):
                self._answers[answer.details["kind"]].append(answer)

    def answers(self, kind: Ask, *responses: Response) -> list[Decision]:
        """The latest first; with `responses`, only those."""
        return [
            a for a in self._answers[kind] if not responses or a.details["response"] in responses
        ]

    def categories(self, kind: Ask, *responses: Response) -> list[int]:
        return [answer.category or 0 for answer in self.answers(kind, *responses)]

    def pairs(self) -> set[frozenset[int]]:
        """Categories that have been compared."""
        resolve = self._state.resolve
        return {
            frozenset((resolve(answer.category or 0), resolve(answer.details["other"])))
            for answer in self.answers(Ask.SAME)
        }

    def images(self, kind: Ask) -> np.ndarray:
        """(N,) whether a question of this kind was about the image."""
        asked = np.zeros(len(self._state.category), bool)
        for answer in self.answers(kind):
            asked[answer.images] = asked[answer.targets] = True
        return asked

    def shown(self, kind: Ask) -> np.ndarray:
        """(N,) whether a question of this kind had the image on screen."""
        shown = np.zeros(len(self._state.category), bool)
        for answer in self.answers(kind):
            shown[answer.images] = True
        return shown

    def success(self, kind: Ask, prior: float) -> float:
        """How often this kind of question leads to a change, in this project."""
        changed = len(self.answers(kind, Response.YES, Response.NAME))
        return (changed + PRIOR_WEIGHT * prior) / (len(self.answers(kind)) + PRIOR_WEIGHT)
