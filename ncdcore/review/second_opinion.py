"""One curator labels a random sample of what others have confirmed, without seeing their labels."""

import numpy as np

from ncdcore.curation.decisions import Decision, Kind
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.files.text import counted
from ncdcore.review.questions import Ask, Question

PAGE = 18  # Each image needs a name, so a page is smaller than one that is mostly accepted.


def eligible(view: View) -> np.ndarray:
    """(N,) what another curator has confirmed, and this one has not been shown or disputed."""
    state = view.state
    fresh = view.confirmed_by_another() & ~state.discarded
    fresh[[each.image for each in state.opinions if each.entry.curator == view.curator]] = False
    for answer in state.answers:
        if answer.curator == view.curator:  # A page of the review shows its labels.
            fresh[answer.images] = False
    return fresh


def begin(view: View, size: int, rng: np.random.Generator) -> Decision:
    population = np.flatnonzero(eligible(view))
    if size < 1 or not len(population):
        raise CuratorError(
            "A second opinion needs at least one image that another curator has confirmed, and "
            "that you have not been asked about."
        )
    sample = rng.choice(population, min(size, len(population)), replace=False)
    summary = f"Began a second opinion on {counted(len(sample), 'image')}"
    return Decision(Kind.BLIND_SAMPLE, summary, sample)


def stop() -> Decision:
    return Decision(Kind.BLIND_SAMPLE, "Stopped the second opinion")


def waiting(view: View) -> list[int]:
    own = [each.images for each in view.state.blind_samples if each.curator == view.curator]
    return own[-1][eligible(view)[own[-1]]].tolist() if own else []


def page(view: View) -> Question | None:
    """It offers no choices: the model has learnt from the first labels, and would betray them."""
    return Question(Ask.BLIND, shown) if (shown := waiting(view)[:PAGE]) else None
