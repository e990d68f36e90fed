"""How the simulated curator answers. It knows the truth only of the images on its screen."""

import random
from collections import Counter
from collections.abc import Sequence

from ncdcore import Answer, Ask, Question, Response, View

SCREEN = 48
CLEAR_MAJORITY = 0.75  # Of a group's shown images, for the curator to call it one thing.

Marks = list[tuple[int, int | str | None]]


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

        def other_than(name: str) -> Marks:
            return [
                (i, None) for i, seen in zip(question.shown, shown, strict=True) if seen != name
            ]

        match question.kind:
            case Ask.IDENTIFY:
                return Answer(Response.NAME, main), 1
            case Ask.SAME | Ask.SPLIT:
                alike = main == Counter(beside).most_common(1)[0][0]
                clear = all(s.count(main) >= CLEAR_MAJORITY * len(s) for s in (shown, beside))
                yes = clear if question.kind is Ask.SAME else not alike
                return Answer(Response.YES if yes else Response.NO), 1
            case Ask.GROUP | Ask.NOVEL if count < CLEAR_MAJORITY * len(shown):
                return Answer(Response.MIXED), 1
            case Ask.GROUP | Ask.NOVEL:
                odd = other_than(main)
                if main == view.label(question.category):
                    return Answer(Response.NO, wrong=odd), 1 + len(odd)
                if question.kind is Ask.NOVEL:
                    return Answer(Response.NAME, main, odd), 1 + len(odd)
                if main == view.label(question.other):
                    return Answer(Response.YES, wrong=odd), 1 + len(odd)
                return Answer(Response.NAME, main, odd), 2 + len(odd)  # A key opens the field.
            case Ask.GROW:
                odd = other_than(view.label(question.category))
                if 2 * len(odd) > len(shown):
                    return Answer(Response.NO), 1
                return Answer(Response.YES, wrong=odd), 1 + len(odd)
        proposed = [view.label(choices[0]) for choices in question.choices]
        wrong: Marks = [
            (image, label)
            for image, label, shown_as in zip(question.shown, shown, proposed, strict=True)
            if label != shown_as
        ]
        return Answer(Response.YES, wrong=wrong), 1 + fewest_clicks(proposed, shown)


def fewest_clicks(proposed: Sequence[str], right: Sequence[str]) -> int:
    """One click corrects an image. A second carries that over a run of images, all of one class."""
    clicks = [0]
    for end, label in enumerate(right):
        start = end
        while start and right[start - 1] == label:
            start -= 1
        clicks.append(min(clicks[end] + (proposed[end] != label), clicks[start] + 2))
    return clicks[-1]
