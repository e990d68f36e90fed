"""Divide a dataset into train and val, so that nothing in val has been seen in train."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ncdcore.errors import CuratorError
from ncdcore.images.collection import SourceImage

BURST_GAP = 5  # Seconds. Camera traps fire about once a second, and rest for ten or more.
BURST_FRAMES = 50  # A longer chain is a continuous recording, or a clock that was never set.


def joined(count: int, keys: Iterable[Sequence[Hashable]]) -> np.ndarray:
    """(count,) group numbers: equal where any of the keys is. A key of None joins nothing."""
    pairs = [(0, 0)]
    for each in keys:
        first: dict[Hashable, int] = {}
        pairs += [(i, first.setdefault(key, i)) for i, key in enumerate(each) if key is not None]
    links = coo_array((np.ones(len(pairs)), np.transpose(pairs)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def bursts(images: Sequence[SourceImage]) -> Iterator[list[Hashable]]:
    """Keys for `joined`, by the camera's clock: within each folder, then across the folders."""
    timed = sorted((text, i) for i, image in enumerate(images) if (text := image.time))
    for by_folder in (True, False):
        chains: dict[Hashable, list[list[int]]] = defaultdict(list)
        latest: dict[Hashable, datetime] = {}
        for text, i in timed:
            place, time = by_folder and images[i].file.parent, datetime.fromisoformat(text)
            if place not in latest or (time - latest[place]).total_seconds() > BURST_GAP:
                chains[place].append([])
            chains[place][-1].append(i)
            latest[place] = time
        keys: list[Hashable] = [None] * len(images)
        for chain in (chain for each in chains.values() for chain in each):
            if len({images[i].path for i in chain}) <= BURST_FRAMES:
                for i in chain:
                    keys[i] = chain[0]
        yield keys


def held_out(labels: Sequence[str], groups: Sequence[int], val: float, spare: bool) -> set[int]:
    """Choose groups, the earlier first, that hold about a share `val` of each class.

    Groups that fit go first; then any that lessens the squared misses over the classes' sizes.
    With `spare`, every class keeps an image in train. Each has one in val if its groups allow.
    """
    if not 0 < val < 1:
        raise CuratorError(f"The share to hold out is above 0 and below 1, such as 0.2; not {val}.")
    sizes, held, chosen = Counter(labels), Counter[str](), set[int]()
    wanted = {label: min(max(1, round(val * size)), size - 1) for label, size in sizes.items()}
    members: dict[int, Counter[str]] = defaultdict(Counter)
    groups_of: dict[str, dict[int, None]] = defaultdict(dict)
    for label, group in zip(labels, groups, strict=True):
        members[group][label] += 1
        groups_of[label][group] = None

    def cost(group: int) -> float:
        counts = members[group].items()
        if spare and any(held[label] + n == sizes[label] for label, n in counts):
            return np.inf
        return sum(n * (n + 2 * (held[c] - wanted[c])) / sizes[c] for c, n in counts)

    def fits(group: int) -> bool:
        return all(held[label] + n <= wanted[label] for label, n in members[group].items())

    def hold(group: int) -> None:
        chosen.add(group)
        held.update(members[group])

    for label in sorted(sizes, key=lambda label: (len(groups_of[label]), label)):
        if not held[label] and len(own := groups_of[label]) > 1:
            best = next(filter(fits, own), min(own, key=cost))
            if cost(best) < np.inf:
                hold(best)
    for is_good in (fits, lambda group: cost(group) < 0):
        for group in members:
            if group not in chosen and is_good(group):
                hold(group)
    if not chosen and not spare and len(members) > 1:
        hold(min(members, key=cost))
    return chosen
