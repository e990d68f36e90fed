"""Choose the next question: the one expected to put most images right for the effort."""

from collections.abc import Iterator

import numpy as np

from ncdcore.numerics.rows import thinned
from ncdcore.numerics.two_means import extended, halve
from ncdcore.review import (
    about_clusters,
    about_images,
    about_subclusters,
    growing,
    hunting,
    other_camera,
)
from ncdcore.review.evidence import Evidence
from ncdcore.review.memory import Memory
from ncdcore.review.questions import Ask, Candidate, Question, Response


def next_question(evidence: Evidence, only_new: bool = False) -> Question | None:
    """None when every image has been decided on, or passed over."""
    if not len(evidence.ids):
        return None
    if follow_up := growing.next_page(evidence) or _take_apart(evidence):
        return follow_up
    if not only_new and (match := other_camera.doubtful_match(evidence, Memory(evidence.state))):
        return match
    for with_skips in (True, False):
        if candidates := list(_candidates(evidence, Memory(evidence.state, with_skips))):
            return max(candidates, key=lambda candidate: candidate.worth).ask()
    return None


def _candidates(evidence: Evidence, memory: Memory) -> Iterator[Candidate]:
    yield from (hunts := list(hunting.candidates(evidence, memory)))
    # Nothing else can be asked about a cluster's images until it has a name.
    if unnamed := list(about_clusters.identify(evidence, memory)):
        yield from unnamed
        return
    if hunts and hunting.has_its_turn(evidence, memory):
        return
    yield from about_clusters.same(evidence, memory)
    yield from about_subclusters.candidates(evidence, memory)
    yield from about_images.doubtful(evidence, memory)
    yield from growing.candidates(evidence, memory)


def _take_apart(evidence: Evidence) -> Question | None:
    """A cluster has just been called more than one thing: show how it would split."""
    answers = evidence.state.checks.answers
    if not answers or (last := answers[-1]).response != Response.MIXED:
        return None
    members = evidence.state.members(last.category)
    members = members[evidence.open[members]]
    if last.ask != Ask.IDENTIFY or len(members) < 2:
        return None
    if not (halves := halve(sample := thinned(members), evidence.vectors)):
        return None
    halves = extended(halves, np.setdiff1d(members, sample, assume_unique=True), evidence.vectors)
    return about_subclusters.split(evidence, last.category, halves)
