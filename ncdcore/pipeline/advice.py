"""Whether to offer the curator the training of a network."""

from ncdcore.curation.state import State

# Accuracy grows with the logarithm of the labels, so it takes a share more, not a number more.
MORE_LABELS = 1.5


def count_labels(state: State) -> int:
    return int((state.verified & ~state.discarded).sum())


def clearly_more_labels(then: int, now: int) -> bool:
    return now > then and now >= MORE_LABELS * then
