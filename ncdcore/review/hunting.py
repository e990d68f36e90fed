"""Questions that look for classes which nobody has met: about the most unfamiliar images."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ncdcore.curation.checks import Answered
from ncdcore.curation.decisions import DISCARDED, UNWANTED
from ncdcore.curation.ordering import typical_first
from ncdcore.numerics.rows import thinned
from ncdcore.review.evidence import Evidence, spread
from ncdcore.review.memory import Memory
from ncdcore.review.questions import Ask, Candidate, Question, Response
from ncdcore.review.unfamiliar import Judged, Shortlist

PAGE = 8
SHOWN, BESIDE = 4, 2  # of a group, and of the category that it is in
GROUP = 12  # images: so many are not moved on the evidence of one
# Meeting a class is worth as many corrections as this times the cube root of the number of images:
# 24 among 500, and 300 among a million, where there are more places to look.
NEW_CLASS = 3
DUE = 1000  # One image in so many is shown by the hunt, however much the other questions gain.


def candidates(evidence: Evidence, memory: Memory) -> Iterator[Candidate]:
    state = evidence.state
    if state.names.keys().isdisjoint(evidence.ids.tolist()):  # There is nothing to compare with.
        return
    judged = Judged(state, evidence.vectors)
    askable = evidence.open & ~judged.mask
    for kind in (Ask.UNFAMILIAR, Ask.NOVEL):  # Whoever passes over an image passes over its like.
        askable &= ~memory.shown(kind) & ~memory.images(kind, Response.SKIP, Response.UNSURE)
    askable[[image for image, _ in state.rejections]] = False  # A person has looked at those.
    if shown := min(PAGE, int(askable.sum())):
        hits = shown * _hit_rate(evidence, memory)
        ask = partial(_question, evidence, judged, askable)
        yield Candidate(ask, shown, hits * NEW_CLASS * np.cbrt(len(askable)), actions=1 + hits)


def has_its_turn(evidence: Evidence, memory: Memory) -> bool:
    """Every other question is the hunt's, until it has shown its due.

    In a large collection, moving half of any category gains more images than a rare class has.
    """
    answers = evidence.state.checks.answers
    if answers and answers[-1].ask in (Ask.UNFAMILIAR, Ask.NOVEL):
        return False
    return _looks(_hunts(memory)) + PAGE <= len(evidence.open) / DUE


def _hit_rate(evidence: Evidence, memory: Memory) -> float:
    """The chance that an image is of a class not met, by Laplace's rule since the last batch."""
    since = max((batch.position for batch in evidence.batches), default=0)
    asked = [answer for answer in _hunts(memory) if answer.position >= since]
    return (len(_founded(evidence, memory, asked)) + 1) / (_looks(asked) + 2)


def _hunts(memory: Memory) -> list[Answered]:
    return [*memory.answers(Ask.UNFAMILIAR), *memory.answers(Ask.NOVEL)]


def _looks(asked: list[Answered]) -> int:
    return sum(len(answer.images) if answer.ask == Ask.UNFAMILIAR else 1 for answer in asked)


def _founded(evidence: Evidence, memory: Memory, asked: list[Answered]) -> set[int]:
    """The new categories whose first confirmed image was named in one of these answers."""
    state = evidence.state
    named = np.array(
        [i for a in asked for i in (a.images if a.response == Response.NAME else a.wrong)], int
    )
    confirmed = np.flatnonzero(state.confirmation)
    first = np.full(len(evidence.view.placeholders) + 1, np.inf)
    np.minimum.at(first, state.category[confirmed], state.confirmation[confirmed])
    named = named[
        state.verified[named] & (state.confirmation[named] <= first[state.category[named]])
    ]
    identified = map(state.resolve, memory.categories(Ask.IDENTIFY, Response.NAME))
    return set(state.category[named].tolist()) - state.known - set(identified)


def _question(evidence: Evidence, judged: Judged, askable: np.ndarray) -> Question:
    shortlist = judged.shortlist(askable)
    picked = shortlist.pick(PAGE)
    shown, alike = shortlist.images[picked].tolist(), _alike(evidence, shortlist, picked)
    answers = evidence.state.checks.answers
    group = _about_group(evidence, judged, np.append(shown[0], alike[0]))
    if group and not (answers and answers[-1].ask == Ask.NOVEL):  # A page covers more ground.
        return group
    alike = [images[: GROUP - 1] for images in alike]
    choices = [_named_choices(evidence, image) for image in shown]
    return Question(
        Ask.UNFAMILIAR,
        shown,
        affected=np.concatenate(alike).tolist(),
        choices=choices,
        alike=[images.tolist() for images in alike],
        examples=[
            _example(evidence, judged, image, each[0])
            for image, each in zip(shown, choices, strict=True)
        ],
    )


def _alike(evidence: Evidence, shortlist: Shortlist, picked: list[int]) -> list[np.ndarray]:
    """For each pick, the images much nearer to it than to any judged one, the nearest first.

    In a cluster without a name, the model thinks them one thing already, so nearer is enough.
    """
    cosines = shortlist.points[picked] @ shortlist.points.T
    cosines[:, picked] = -np.inf
    category = evidence.state.category[shortlist.images]
    unnamed = [c.id for c in evidence.view.categories.values() if not c.named]
    together = (category[picked, None] == category) & np.isin(category, unnamed)
    near = cosines > np.where(together, shortlist.familiarity, shortlist.like_from)
    near &= cosines == cosines.max(0)
    return [
        shortlist.images[row][np.argsort(-values[row])]
        for row, values in zip(near, cosines, strict=True)
    ]


def _about_group(evidence: Evidence, judged: Judged, images: np.ndarray) -> Question | None:
    """If the first of these and enough of the others are in one named category."""
    category = int(evidence.state.category[images[0]])
    group = images[evidence.state.category[images] == category]
    members = judged.images[judged.classes == category]
    if len(group) < GROUP or category not in evidence.state.names or not len(members):
        return None
    group = typical_first(group, evidence.vectors)
    beside = typical_first(members, evidence.vectors)[:BESIDE].tolist()
    return Question(
        Ask.NOVEL, spread(group, SHOWN), category, beside=beside, affected=group.tolist()
    )


def _named_choices(evidence: Evidence, image: int) -> list[int]:
    return [c for c in evidence.choices(image) if c == DISCARDED or c in evidence.state.names]


def _example(evidence: Evidence, judged: Judged, image: int, category: int) -> int:
    """The category's judged image that is most like this one; or else its most typical."""
    if (nearest := judged.nearest(image, category)) is not None:
        return nearest
    if category == DISCARDED:
        return int(typical_first(thinned(evidence.view.members(UNWANTED)), evidence.vectors)[0])
    return int(evidence.ranked(evidence.members(category), category)[0])
