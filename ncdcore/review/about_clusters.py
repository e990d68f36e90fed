"""Questions about whole categories: what is it, and are these two the same."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from ncdcore.curation.state import Source
from ncdcore.review.evidence import Evidence, spread
from ncdcore.review.memory import Memory
from ncdcore.review.questions import Ask, Candidate, Question, Response

TYPICAL, LEAST_ALIKE = 4, 2
AS_ONE = 0.95  # Two halves of one class have centres about as alike as this.
SAME_PRIOR = 0.4  # the chance that two clusters which are each other's nearest are one thing
NAMED_PRIOR = 0.02  # Two names typed by the curator are seldom one, unless as alike as AS_ONE.
# Where new categories hold less of the unlabelled images than this, new classes are rare, and a
# cluster is often a mixture of them. Its name is then worth less than its size, and the hunt more.
COMMON = 1 / 6
A_SIDE = 4  # Images shown for each of two things that are compared.


def identify(evidence: Evidence, memory: Memory) -> Iterator[Candidate]:
    """The largest cluster without a name: none of its images is right until it has one."""
    passed_over = memory.mixed() | {
        *memory.categories(Ask.IDENTIFY, Response.SKIP, Response.UNSURE)
    }
    free = evidence.open | evidence.state.verified | evidence.state.locked  # No colleague has it.
    unnamed = [
        c
        for c in evidence.view.categories.values()
        if not (c.named or c.ignored or c.id in passed_over)
    ]
    largest_first = sorted(unnamed, key=lambda category: -category.size)
    if cluster := next((c for c in largest_first if free[evidence.members(c.id)].any()), None):
        members = evidence.members(cluster.id)
        ranked = evidence.ranked(members[free[members]], cluster.id)
        core = ranked[: max(TYPICAL, len(ranked) - LEAST_ALIKE)]
        typical = spread(core[: max(TYPICAL, 2 * len(core) // 3)], TYPICAL)
        similarity = evidence.similarity(ranked).mean(0)
        likely = [
            c for c in evidence.ids[np.argsort(-similarity)].tolist() if c in evidence.state.names
        ]
        question = Question(
            Ask.IDENTIFY,
            typical,
            cluster.id,
            beside=ranked[len(core) :].tolist(),
            choices=[likely[:3]],
        )
        new = sum(c.size for c in evidence.view.categories.values() if c.origin == "new")
        share = new / max(new, int(np.count_nonzero(evidence.state.source != Source.GIVEN)))
        yield Candidate.of(question, gain=cluster.size * share / COMMON)


def same(evidence: Evidence, memory: Memory) -> Iterator[Candidate]:
    """A new category and its nearest, if it is the other's nearest too or they are named alike."""
    categories, asked = evidence.view.categories, memory.pairs()
    likeness = evidence.centres @ evidence.centres.T - 2 * np.eye(len(evidence.ids))
    for row, number in enumerate(evidence.ids.tolist()):
        column = likeness[row].argmax()
        category, other = categories[number], categories[int(evidence.ids[column])]
        if category.origin != "new" or column == row or {category.id, other.id} in asked:
            continue
        if category.ignored and other.ignored:
            continue
        named = category.named and other.named
        synonyms = named and _named_alike(category.label, other.label)
        if synonyms or likeness[column].argmax() == row:
            ask = partial(_compared, evidence, category.id, other.id)
            looked_at = min(category.size, A_SIDE) + min(other.size, A_SIDE)
            distinct = named and not synonyms and likeness[row, column] < AS_ONE
            chance = memory.success(Ask.SAME, NAMED_PRIOR if distinct else SAME_PRIOR)
            chance *= 1 if synonyms else likeness[row, column]
            yield Candidate(ask, looked_at, chance * min(category.size, other.size))


def _compared(evidence: Evidence, category: int, other: int) -> Question:
    shown, beside = (_examples(evidence, each) for each in (category, other))
    return Question(Ask.SAME, shown, category, other, beside=beside)


def _named_alike(first: str, second: str) -> bool:
    """Whether all the words of one name are in the other, as with "lamps" and "desk_lamp"."""
    a, b = (
        {word.removesuffix("s") for word in re.findall(r"[^\W_]+", name.casefold())}
        for name in (first, second)
    )
    return a <= b or b <= a


def _examples(evidence: Evidence, category: int) -> list[int]:
    """Given and confirmed images if there are enough: wrong predictions make two seem the same."""
    members = evidence.members(category)
    verified = members[evidence.state.verified[members]]
    return spread(
        evidence.ranked(verified if len(verified) >= A_SIDE else members, category), A_SIDE
    )
