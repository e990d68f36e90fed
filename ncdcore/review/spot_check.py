"""Measure the dataset's accuracy on a random sample."""

from bisect import bisect_left

import numpy as np

from ncdcore.curation.accuracy import CONFIDENCE, Accuracy
from ncdcore.curation.decisions import UNSORTED, Decision, Kind
from ncdcore.curation.state import State
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.files.text import counted
from ncdcore.review.questions import Ask, Response


def begin(view: View, size: int, rng: np.random.Generator) -> Decision:
    population = np.flatnonzero(view.state.named_categories() != UNSORTED)
    if size < 1 or not len(population):
        raise CuratorError("A spot check needs at least one image in a named category.")
    sample = rng.choice(population, min(size, len(population)), replace=False)
    sample = sample[np.argsort(view.state.category[sample], kind="stable")]  # Quicker to judge.
    return Decision(Kind.SAMPLE, f"Began a spot check of {counted(len(sample), 'image')}", sample)


def stop() -> Decision:
    return Decision(Kind.SAMPLE, "Stopped the spot check")


def unjudged(state: State) -> list[int]:
    if state.sample is None:
        return []
    judged = {image for page in _pages(state) for image in page.images.tolist()}
    return [image for image in state.sample.images.tolist() if image not in judged]


def accuracy(state: State) -> Accuracy | None:
    """None until the whole sample is judged: stopping on a good run would flatter the result."""
    if state.sample is None or unjudged(state):
        return None
    then, now, sample = state.sample.category, state.named_categories(), state.sample.images
    if not (present := np.count_nonzero(now)):
        return None
    population = int(np.count_nonzero(then))
    wrong = [image for page in _pages(state) for image in page.details["wrong"]]
    right = len(sample) - len(wrong)
    low, high = exact_interval(right, len(sample), population)
    # A later change may have gone either way, but an image seen to be wrong cannot get worse.
    changed = then != now
    fixed = int((changed & state.verified & (now != UNSORTED))[wrong].sum())
    changed[wrong] &= ~state.verified[wrong]
    lost = changed & (then != UNSORTED)
    lost[wrong] = False
    low, high = low + fixed - lost.sum(), high + fixed + (changed & (now != UNSORTED)).sum()
    estimate = 1 - (len(wrong) / len(sample) * population - fixed) / population
    least, most = np.clip([low / present, high / present], 0, 1).tolist()
    return Accuracy(
        float(np.clip(estimate, least, most)), least, most, len(sample), int(changed.sum())
    )


def exact_interval(right: int, sampled: int, population: int) -> tuple[int, int]:
    """The numbers of right labels in the population that the sample does not rule out."""
    from scipy.stats import hypergeom

    tail, counts = (1 - CONFIDENCE) / 2, range(population + 1)
    low = bisect_left(
        counts, True, key=lambda k: hypergeom.sf(right - 1, population, k, sampled) > tail
    )
    high = bisect_left(
        counts, True, key=lambda k: hypergeom.cdf(right, population, k, sampled) <= tail
    )
    return low, high - 1


def _pages(state: State) -> list[Decision]:
    answers = state.answers[state.sample.answers_before :] if state.sample else []
    return [
        a
        for a in answers
        if (a.details["kind"], a.details["response"]) == (Ask.CHECK, Response.YES)
    ]
