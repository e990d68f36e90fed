"""Lineages as people write them: "Copepoda > Calanoida", from the top rank down."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from ncdcore.errors import CuratorError
from ncdcore.files.text import clean_name

Lineage = tuple[str, ...]

MAX_RANKS = 50  # EcoTaxa's and NCBI's deepest lineages have about 40.
# Before a number the sign means "larger than", as in "fibre > 5 mm".
_SPACED = re.compile(r"\s>\s+(?![\s\d=]|\.\d)")
_TIGHT = re.compile(r"(?<![-=>])>(?!\s*(?:[\d=>]|\.\d))")


def read_lineage(text: str) -> Lineage:
    """The names in a typed text or a label. Most have just one."""
    # With "<" in it, as in EcoTaxa's "tail<Chaetognatha", only " > " is taken for a step.
    names = (_SPACED if "<" in text else _TIGHT).split(text)
    return checked(names if all(map(str.strip, names)) else [text])


def checked(names: Iterable[str]) -> Lineage:
    lineage = tuple(map(clean_name, names))
    if len(lineage) > MAX_RANKS:
        raise CuratorError(f"A lineage has at most {MAX_RANKS} ranks, not {len(lineage):,}.")
    return lineage


def lineage_text(lineage: Iterable[str]) -> str:
    return " > ".join(lineage)


def abridges(short: Iterable[str], full: Iterable[str]) -> bool:
    """Whether `full` has the names of `short` in the same order, perhaps with others between."""
    remaining = iter(full)
    return all(name in remaining for name in short)


def as_tree(lineages: Iterable[Lineage]) -> dict[Lineage, Lineage]:
    """For each lineage and each of its ranks, its place in one tree where no name is used twice.

    An abridged lineage means the full one. Namesakes get their parent's name: "tail (Oikopleura)".
    """
    paths = dict.fromkeys(each[:end] for each in lineages for end in range(1, len(each) + 1))
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[path[-1]].append(path)
    meant = {path: _in_full(path, namesakes[path[-1]]) for path in paths}
    nodes = set(meant.values())
    uses, qualified = Counter(n[-1] for n in nodes), Counter(n[-2:] for n in nodes)

    def name(node: Lineage) -> str:
        above = node[-2:-1] if qualified[node[-2:]] == 1 else node[:-1]
        return f"{node[-1]} ({', '.join(above)})" if uses[node[-1]] > 1 and above else node[-1]

    def place(path: Lineage) -> Lineage:
        upwards = [meant[path]]
        while len(upwards[-1]) > 1:
            if (parent := meant[upwards[-1][:-1]]) in upwards:
                raise CuratorError(
                    f"'{parent[-1]}' is both above and below '{upwards[-1][-1]}'. "
                    "Correct the lineages."
                )
            upwards.append(parent)
        return tuple(map(name, reversed(upwards)))

    return {path: place(path) for path in paths}


def _in_full(path: Lineage, namesakes: list[Lineage]) -> Lineage:
    """The one fullest lineage that this abridges. A genus is not its species of the same name."""
    fuller = [each for each in namesakes if abridges(path[:-1], each[:-1])]
    fuller = [each for each in fuller if each.count(path[-1]) == path.count(path[-1])]
    fullest = max(fuller, key=len)
    return fullest if all(abridges(each, fullest) for each in fuller) else path
