"""Questions about images within categories: the doubtful ones, and groups that may be misplaced."""

from collections.abc import Iterator

import numpy as np

from ncdcore.curation.ordering import typical_first
from ncdcore.review.evidence import ALTERNATIVES, Evidence, spread
from ncdcore.review.memory import Memory
from ncdcore.review.questions import Ask, Candidate, Question

PAGE = 24  # Small enough that the model learns from one page before the next.
ACTIONS_A_CORRECTION = 1.25  # A click, and now and then a name.
GROUP_SHOWN = 4


def page_of(evidence: Evidence, kind: Ask, images: list[int]) -> Question:
    """Images proposed for the same category stand together."""
    pairs = sorted(((evidence.choices(image), image) for image in images), key=lambda p: p[0][:2])
    return Question(kind, [image for _, image in pairs], choices=[choices for choices, _ in pairs])


def doubtful(evidence: Evidence, memory: Memory) -> Iterator[Candidate]:
    """The images likeliest to be wrong, among those proposed for a category with a name."""
    named = np.isin(evidence.ids[evidence.proposed], list(evidence.state.names))
    eligible = np.flatnonzero(evidence.open & named & ~memory.images(Ask.DOUBTFUL))
    if len(eligible):
        page = eligible[np.argsort(-evidence.doubt[eligible], kind="stable")[:PAGE]]
        wrong = float(evidence.doubt[page].sum())
        question = page_of(evidence, Ask.DOUBTFUL, page.tolist())
        yield Candidate(question, wrong, actions=1 + ACTIONS_A_CORRECTION * wrong)


def group(evidence: Evidence, category: int, images: np.ndarray) -> Question:
    ranked = typical_first(images, evidence.vectors)
    similarity = evidence.similarity[images].mean(0)
    similarity[evidence.column(category)] = -np.inf
    other = int(evidence.ids[similarity.argmax()])
    return Question(
        Ask.GROUP, spread(ranked, GROUP_SHOWN), category, other, affected=ranked.tolist()
    )


def check(evidence: Evidence, unjudged: list[int]) -> Question:
    """A page of a spot check. It is about the labels as they were when the sample was drawn."""
    assert evidence.state.sample is not None
    then, page = evidence.state.sample.category, unjudged[:PAGE]
    choices = []
    for image in page:
        first = evidence.state.resolve(int(then[image]))
        choices.append([first, *[c for c in evidence.choices(image) if c != first][:ALTERNATIVES]])
    return Question(Ask.CHECK, page, choices=choices)
