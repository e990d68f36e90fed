"""How the simulated curator answers. It knows the truth only of the images on its screen."""

import random
from collections import Counter
from collections.abc import Sequence

from ncdcore.curation.view import View
from ncdcore.review.questions import Answer, Ask, Question, Response

SCREEN = 48
CLEAR_MAJORITY = 0.75  # Of a group's shown images, for the curator to call it one thing.


class SimulatedCurator:
    def __init__(self, truth: Sequence[str], error_rate: float) -> None:
        self._truth, self._classes = truth, sorted(set(truth))
        self._error_rate, self._rng = error_rate, random.Random(0)

    def perceive(self, label: str) -> str:
        """Now and then, an image is taken for some other class."""
        if self._rng.random() < self._error_rate:
            return self._rng.choice([other for other in self._classes if other != label])
        return label

    def answer(self, question: Question, view: View) -> tuple[Answer, int]:
        """Return the answer, and the number of keys, clicks and names that it takes."""
        if len(question.shown) + len(question.beside) > SCREEN:
            raise ValueError(f"A screen shows at most {SCREEN} images.")
        shown, beside = (
            [self.perceive(self._truth[image]) for image in images]
            for images in (question.shown, question.beside)
        )
        (main, count), *_ = Counter(shown).most_common()
        match question.kind:
            case Ask.IDENTIFY:
                return Answer(Response.NAME, main), 1
            case Ask.SAME | Ask.SPLIT:
                alike = main == Counter(beside).most_common(1)[0][0]
                return Answer(
                    Response.YES if alike == (question.kind is Ask.SAME) else Response.NO
                ), 1
            case Ask.GROUP if count < CLEAR_MAJORITY * len(shown):
                return Answer(Response.MIXED), 1
            case Ask.GROUP:
                odd = [
                    (i, None) for i, seen in zip(question.shown, shown, strict=True) if seen != main
                ]
                by_key = {
                    view.label(question.other): Response.YES,
                    view.label(question.category): Response.NO,
                }
                if main in by_key:
                    return Answer(by_key[main], wrong=[*odd]), 1 + len(odd)
                return Answer(Response.NAME, main, [*odd]), 2 + len(odd)  # A key opens the field.
            case Ask.GROW:
                name = view.label(question.category)
                odd = [
                    (i, None) for i, seen in zip(question.shown, shown, strict=True) if seen != name
                ]
                if 2 * len(odd) > len(shown):
                    return Answer(Response.NO), 1
                return Answer(Response.YES, wrong=[*odd]), 1 + len(odd)
        return self._mark_page(question, shown, view)

    def _mark_page(self, question: Question, seen: list[str], view: View) -> tuple[Answer, int]:
        """A correction is a click on an alternative, or a name typed while pointing at it."""
        wrong: list[tuple[int, int | str | None]] = [
            (image, label)
            for image, label, choices in zip(question.shown, seen, question.choices, strict=True)
            if label != view.label(choices[0])
        ]
        return Answer(Response.YES, wrong=wrong), 1 + len(wrong)
