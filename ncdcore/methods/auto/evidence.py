"""Cut the unlabelled images into pieces, and gather what the labelled ones say about them."""

from dataclasses import dataclass, replace

import numpy as np

from ncdcore.methods.auto.clusters import Clusters, coherence
from ncdcore.methods.auto.constants import CLASS_SIZE, CLOSE, LABEL_WEIGHT, NEIGHBOURS, SHIFTED
from ncdcore.methods.auto.merging import Granularity, agglomerate, ward_score
from ncdcore.methods.auto.pieces import neighbour_graph, piece_count, smoothed, ward_cut
from ncdcore.methods.interface import NONE
from ncdcore.numerics.neighbours import averaging, nearest
from ncdcore.numerics.vectors import group_means, one_hot, renumber, unit


@dataclass(frozen=True)
class Evidence:
    pieces: np.ndarray  # the piece of each image in the pool
    clusters: Clusters  # the pieces
    granularity: Granularity
    classes: np.ndarray  # (K,) those that have labelled images
    class_sizes: np.ndarray  # (K,) their numbers of labelled images
    class_coherence: np.ndarray  # (K,)


def gather_evidence(
    pool: np.ndarray,
    labelled: np.ndarray,
    labels: np.ndarray,
    fewest: int,
    rng: np.random.Generator,
) -> Evidence:
    """`pool` and `labelled` are unit rows. The pool is cut into at least `fewest` pieces."""
    classes, labels = np.unique(labels), renumber(labels)
    mixing = mixing_of(pool, labelled) if len(classes) else 1
    moved = _translated(pool, labelled, labels) if mixing < SHIFTED else labelled
    centre = np.vstack([pool, moved]).mean(0)
    # Labelled images take part in the graph where they are. Under a shift, they then stay apart.
    points = unit(np.vstack([pool, labelled]) - centre)
    every_label = np.append(np.full(len(pool), NONE), labels)
    graph = neighbour_graph(points)
    smooth = smoothed(points, graph)
    around = graph @ (graph @ one_hot(every_label, len(classes)).toarray())
    cut = unit(np.hstack([smooth, LABEL_WEIGHT * around])[: len(pool)])
    pieces = ward_cut(cut, max(piece_count(len(pool)), fewest), rng)
    clusters = Clusters.of(np.append(pieces, np.full(len(labels), NONE)), points, smooth, graph)
    expected = CLASS_SIZE * len(pool) ** 0.5
    if not len(classes):
        return Evidence(pieces, clusters, Granularity(expected), classes, np.empty(0), np.empty(0))

    pool, labelled = points[: len(pool)], unit(moved - centre)
    members, of_class = one_hot(pieces, pieces.max() + 1), one_hot(labels, len(classes))
    near = nearest(labelled, pool, CLOSE)
    # An image that has nothing like it in the pool, as its class is absent, has little say.
    reach = np.einsum("nd,nd->n", labelled, pool[near[:, 0]]).clip(0.01)
    say = np.minimum(reach / np.median(reach), 1) ** 2
    landing = (averaging(near, len(pool)) * say[:, None]) @ members
    counts, sums = of_class.sum(0), of_class.T @ labelled
    clusters = replace(
        clusters,
        votes=(landing.T @ of_class).toarray(),
        class_dots=(members.T @ pool) @ (sums / counts[:, None]).T,
    )
    within = coherence((sums**2).sum(1), counts)
    # Each class is one observation of the size, and the expectation is another.
    trust = mixing * counts / (counts + NEIGHBOURS)
    logs = np.log(np.append(_sizes_found_again(clusters), expected))
    size = float(np.exp(np.average(logs, weights=np.append(trust, 1))))
    granularity = Granularity(size, mixing, float(trust.sum() / (trust.sum() + 1)))
    return Evidence(pieces, clusters, granularity, classes, counts, within)


def mixing_of(pool: np.ndarray, labelled: np.ndarray) -> float:
    """From 0 to 1: how often a labelled image is as near to the pool as the pool is to itself.

    It is compared with the second neighbour of its nearest, which it beats half the time or more
    if both come from one source.
    """
    labelled = labelled[:: 1 + len(labelled) // 1000]
    landed = pool[nearest(labelled, pool, 1)[:, 0]]
    onward = pool[nearest(landed, pool, 4)[:, -1]]
    return min(2 * float(np.mean((labelled * landed).sum(1) > (onward * landed).sum(1))), 1)


def _translated(pool: np.ndarray, labelled: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Undo a domain shift by iterative closest points, with a translation alone.

    Each class moves as the others would, so that one which is absent cannot find itself a match.
    """
    count = labels.max() + 1
    some = np.arange(0, len(labels), 1 + len(labels) // 1000)
    for _ in range(2):
        steps = pool[nearest(labelled[some], pool, CLOSE)].mean(1) - labelled[some]
        steps = group_means(steps, labels[some], count)
        labelled = labelled + ((steps.sum(0) - steps) / max(count - 1, 1))[labels]
    return labelled


def _sizes_found_again(pieces: Clusters) -> np.ndarray:
    """(K,) the size of the cluster that finds each class again, in a tree made without labels.

    That is the node of Ward's tree under which the class's votes are likeliest, if a share of them
    falls evenly inside it and the rest evenly outside.
    """
    nodes = [np.column_stack([pieces.sizes, pieces.votes])]
    sums = nodes[0].copy()
    for kept, gone in agglomerate(pieces, ward_score).merges:
        sums[kept] += sums[gone]
        nodes.append(sums[[kept]])
    sizes, inside = np.split(np.vstack(nodes), [1], axis=1)
    total = pieces.votes.sum(0)
    share = np.clip(inside / total, 0.5, 0.98)
    outside = (total - inside) * np.log((1 - share) / (pieces.sizes.sum() - sizes + 1))
    return sizes[(inside * np.log(share / sizes) + outside)[: max(len(sizes) - 1, 1)].argmax(0), 0]
