"""Under a change of camera, a known class can come back as a new cluster. Ask whether it has."""

import numpy as np

from ncdcore.curation.state import Source
from ncdcore.methods.auto.constants import SHIFTED
from ncdcore.methods.auto.evidence import mixing_of
from ncdcore.numerics.rows import thinned
from ncdcore.numerics.vectors import group_means, unit
from ncdcore.review.about_clusters import A_SIDE
from ncdcore.review.evidence import Evidence, spread
from ncdcore.review.memory import Memory
from ncdcore.review.questions import Ask, Question, Response

LEAD = 0.18  # of a cluster's cosine to a known class over the next; about half then match
PATIENCE = 2  # It stops asking when the noes outnumber the yeses by so many.
MIXING_SAMPLE = 1000  # images of each side


def doubtful_match(evidence: Evidence, memory: Memory) -> Question | None:
    """An unnamed cluster, beside the one known class that it resembles, if the labels lie apart.

    The first is that with the greatest lead, times the share of the class that it would make up.
    """
    state, categories = evidence.state, evidence.view.categories
    yes, no = (len(memory.answers(Ask.SAME, said)) for said in (Response.YES, Response.NO))
    unnamed = [c for c in evidence.ids.tolist() if not categories[c].named]
    if not unnamed or len(state.known) < 2 or no - yes >= PATIENCE:
        return None
    is_given, placed = state.source == Source.GIVEN, evidence.columns >= 0
    given, pool = (thinned(np.flatnonzero(side & placed)) for side in (is_given, ~is_given))
    if not len(given) or not len(pool):
        return None
    samples = (evidence.vectors[thinned(rows, MIXING_SAMPLE)] for rows in (pool, given))
    if mixing_of(*samples) >= SHIFTED:
        return None
    cosines = (_centres(evidence, pool) @ _centres(evidence, given).T).clip(0)
    held = np.bincount(evidence.columns[pool], minlength=len(evidence.ids))
    matches, asked, mixed = [], memory.pairs(), memory.mixed()
    for cluster in set(unnamed) - mixed:
        row = evidence.column(cluster)
        second, best = np.argsort(cosines[row])[-2:]
        lead, known = cosines[row, best] - cosines[row, second], int(evidence.ids[best])
        if lead < LEAD or {cluster, known} in asked:
            continue
        if evidence.open[evidence.members(cluster)].any():  # No colleague has it.
            matches.append((lead * held[row] / (held[row] + held[best]), cluster, known))
    if not matches:
        return None
    _, cluster, known = max(matches)
    shown = spread(evidence.ranked(evidence.members(cluster), cluster), A_SIDE)
    beside = spread(evidence.ranked(given[state.category[given] == known], known), A_SIDE)
    return Question(Ask.SAME, shown, cluster, known, beside=beside)


def _centres(evidence: Evidence, rows: np.ndarray) -> np.ndarray:
    """(C, d) each category's direction from the mean of these images; 0 if it has none of them.

    What a camera adds to all its images is thus taken off.
    """
    points = evidence.vectors[rows]
    return unit(group_means(points - points.mean(0), evidence.columns[rows], len(evidence.ids)))
