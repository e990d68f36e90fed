"""Questions about single images: the doubtful ones, and those of a spot check."""

from collections.abc import Iterator

import numpy as np

from ncdcore.review.evidence import ALTERNATIVES, Evidence
from ncdcore.review.memory import Memory
from ncdcore.review.questions import Ask, Candidate, Question

PAGE = 24  # Small enough that the model learns from one page before the next.
SHORTLIST = 12 * PAGE  # room to pick a varied page, from images that are all in doubt


def page_of(evidence: Evidence, kind: Ask, images: list[int]) -> Question:
    """Images proposed for the same category stand together."""
    pairs = sorted(((evidence.choices(image), image) for image in images), key=lambda p: p[0][:2])
    return Question(kind, [image for _, image in pairs], choices=[choices for choices, _ in pairs])


def doubtful(evidence: Evidence, memory: Memory) -> Iterator[Candidate]:
    """The images likeliest to be wrong, among those proposed for a category with a name."""
    named = np.isin(evidence.ids[evidence.proposed], list(evidence.state.names))
    eligible = np.flatnonzero(evidence.open & named & ~memory.images(Ask.DOUBTFUL))
    if len(eligible):
        shortlist = eligible[np.argsort(-evidence.doubt[eligible], kind="stable")[:SHORTLIST]]
        page = shortlist[_varied(evidence.vectors[shortlist], evidence.doubt[shortlist])]
        wrong = float(evidence.doubt[page].sum())
        question = page_of(evidence, Ask.DOUBTFUL, page.tolist())
        yield Candidate(question, wrong, actions=1 + wrong)


def _varied(vectors: np.ndarray, doubt: np.ndarray) -> list[int]:
    """Greedy facility location, weighted by doubt: an answer also corrects similar images."""
    alike, covered = (vectors @ vectors.T).clip(0, 1) ** 2, np.zeros(len(doubt))
    picked: list[int] = []
    while len(picked) < min(PAGE, len(doubt)):
        gain = (np.maximum(alike - covered, 0) @ doubt) * doubt**2
        gain[picked] = -1
        picked.append(int(gain.argmax()))
        covered = np.maximum(covered, alike[picked[-1]])
    return picked


def check(evidence: Evidence, unjudged: list[int]) -> Question:
    """A page of a spot check. It is about the labels as they were when the sample was drawn."""
    assert evidence.state.sample is not None
    then, page = evidence.state.sample.category, unjudged[:PAGE]
    choices = []
    for image in page:
        first = evidence.state.resolve(int(then[image]))
        choices.append([first, *[c for c in evidence.choices(image) if c != first][:ALTERNATIVES]])
    return Question(Ask.CHECK, page, choices=choices)
