"""Between the curator's categories and a method's numbered classes."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ncdcore.curation.decisions import UNSORTED, Proposal
from ncdcore.curation.edits import NewCategories
from ncdcore.curation.state import Source, State
from ncdcore.methods.interface import NONE, Problem
from ncdcore.settings import Settings

# A cluster inherits an unnamed category's id if they share this much of their union.
SAME_CLUSTER_OVERLAP = 0.2


@dataclass(frozen=True)
class Posed:
    problem: Problem
    rows: np.ndarray  # the image id of each row
    categories: list[int]  # the id of each lasting class


def pose(state: State, features: np.ndarray, settings: Settings, warm: bool) -> Posed:
    """State the problem for the images that are not discarded."""
    rows = np.flatnonzero(~state.discarded)
    category, settled = state.category[rows], state.settled[rows]
    present = set(np.unique(category).tolist()) - {UNSORTED}
    # A category that the curator has emptied keeps its name, but takes no images back.
    known = sorted(state.known & present)
    lasting = known + sorted((state.lasting - state.known) & present)
    number = np.full(max(present | state.lasting | {UNSORTED}) + 1, NONE)
    in_order = lasting + sorted(present - state.lasting)
    number[in_order] = range(len(in_order))
    hints = np.where(settled, NONE, number[state.part_categories()[rows]])
    rejections = [
        (np.searchsorted(rows, image), number[rejected])
        for image, rejected in sorted(state.rejections)
        if not state.discarded[image] and number[rejected] != NONE
    ]
    problem = Problem(
        features=np.asarray(features[rows] if state.discarded.any() else features, np.float32),
        labels=np.where(settled, number[category], NONE),
        given=state.source[rows] == Source.GIVEN,
        known=len(known),
        lasting=len(lasting),
        hints=hints,
        parts=np.where(hints == NONE, NONE, state.part[rows]),
        rejections=np.array(rejections, int).reshape(-1, 2),
        previous=number[category] if warm else None,
        new_classes=settings.new_classes,
        only_new=settings.only_new,
        seed=settings.seed,
    )
    return Posed(problem, rows, lasting)


def identify(
    posed: Posed, state: State, assignment: np.ndarray, create: NewCategories
) -> list[int]:
    """Return the category id of each class, so that unnamed clusters keep theirs too."""
    shown = state.category[posed.rows]
    clusters, sizes = np.unique(assignment[assignment >= len(posed.categories)], return_counts=True)
    clusters = clusters[np.argsort(-sizes, kind="stable")]
    earlier = np.setdiff1d(shown, [UNSORTED, *state.lasting])
    pairs = np.zeros((assignment.max() + 2, shown.max() + 1))  # The last row takes the class NONE.
    np.add.at(pairs, (assignment, shown), 1)
    shared = pairs[np.ix_(clusters, earlier)]
    overlap = shared / (pairs.sum(1)[clusters, None] + pairs.sum(0)[earlier] - shared)
    ids = dict(enumerate(posed.categories))
    for row, column in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[row, column] >= SAME_CLUSTER_OVERLAP:
            ids[int(clusters[row])] = int(earlier[column])
    fresh = [cluster for cluster in clusters.tolist() if cluster not in ids]
    ids.update(zip(fresh, create(len(fresh)), strict=True))
    return [ids.get(number, UNSORTED) for number in range(max(ids, default=-1) + 1)]


def decided_since(then: State, now: State, proposal: Proposal) -> np.ndarray:
    """The images that a proposal made `then` must leave alone, not knowing what followed."""
    decided = (then.source != now.source) | (then.part_categories() != now.part_categories())
    decided |= then.discarded & ~now.discarded
    gone = list(then.lasting - now.lasting)  # A proposal must not bring these back.
    if then.run == now.run:
        decided |= then.category != now.category
        gone += np.setdiff1d(then.category, [UNSORTED, *np.unique(now.category)]).tolist()
    decided[: len(proposal.category)] |= np.isin(proposal.category, gone)
    return np.flatnonzero(decided)
