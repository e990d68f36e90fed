"""Small, tight groups that are unlike every image a person has looked at in their category.

That is how a rare class shows itself when the model is sure that it is a common one.
"""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.special import expit

from ncdcore.curation.ordering import typical_first
from ncdcore.numerics.rows import lowest
from ncdcore.review.evidence import Evidence, spread
from ncdcore.review.memory import Memory
from ncdcore.review.questions import Ask, Candidate, Question

SMALLEST = 3
SHOWN, BESIDE = 4, 2
STUDIED = 400  # of a category's images, those farthest from what was seen; linkage is quadratic
SEEN = 400  # of a category's seen images are compared with
EVEN_ODDS, SLOPE = 0.6, 5.0  # the gap at which a group is as often another class as not
LEAST_GAP = 0.1  # Any category has groups with less, by chance.
NEW_CLASS = 6  # Finding a class is worth as much as correcting so many images.


def candidates(evidence: Evidence, memory: Memory) -> Iterator[Candidate]:
    seen = ~evidence.open | memory.shown(Ask.IDENTIFY)
    asked = memory.images(Ask.NOVEL)
    for category in evidence.taking_turns:
        members = evidence.members(category)
        unseen = members[~seen[members] & ~asked[members]]
        if len(unseen) < SMALLEST or not seen[members].any():
            continue
        sample = evidence.studied(members)
        if len(unseen) > len(sample):  # It would miss a rare class, so take the least typical.
            unseen = unseen[lowest(evidence.typicality(unseen, category), len(sample))]
        anchors = evidence.vectors[spread(members[seen[members]], SEEN)]
        familiar = (evidence.vectors[unseen] @ anchors.T).max(1)
        studied = np.argsort(familiar)[:STUDIED]
        gap, rows = _widest_gap(evidence.vectors[unseen[studied]], familiar[studied])
        if gap < LEAST_GAP:
            continue
        group = typical_first(unseen[studied[rows]], evidence.vectors)
        rest = typical_first(np.setdiff1d(sample, group), evidence.vectors)
        question = Question(
            Ask.NOVEL,
            spread(group, SHOWN),
            category,
            beside=rest[:BESIDE].tolist(),
            affected=group.tolist(),
        )
        chance = 2 * memory.success(Ask.NOVEL, prior=0.5) * expit(SLOPE * (gap - EVEN_ODDS))
        yield Candidate.of(question, chance * (len(group) + NEW_CLASS))


def _widest_gap(vectors: np.ndarray, familiar: np.ndarray) -> tuple[float, list[int]]:
    """Among the nodes of the average-linkage tree, the largest gap and its rows.

    The gap is the mean cosine within the group, less its mean cosine to the nearest seen images.
    """
    cosines = vectors @ vectors.T
    tree = linkage((1 - squareform(cosines, checks=False)).clip(0), "average")
    groups, pairs = [[row] for row in range(len(vectors))], [0.0] * len(vectors)
    totals, best = familiar.tolist(), (-np.inf, groups[0])
    for first, second, distance, _ in tree.tolist():
        a, b = int(first), int(second)
        groups.append(rows := groups[a] + groups[b])
        pairs.append(pairs[a] + pairs[b] + (1 - distance) * len(groups[a]) * len(groups[b]))
        totals.append(totals[a] + totals[b])
        if len(rows) >= SMALLEST:
            gap = (2 * pairs[-1] / (len(rows) - 1) - totals[-1]) / len(rows)
            best = max(best, (gap, rows))
    return best
