"""Office-31, Office-Home and VisDA as folders of DOMAIN/CLASS/FILE, and their class splits."""

from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from benchmarks.tasks import OFFICE_NOVEL, OFFICE_PRIVATE, OFFICE_SHARED
from ncdcore.images.files import ImageFile, content_hash

# (data set, setting) -> how many classes are common, private to the source, and new
SPLITS = {
    ("office31", "open"): (10, 0, 11),
    ("office31", "universal"): (10, 10, 11),
    ("office-home", "open"): (15, 0, 50),
    ("office-home", "universal"): (10, 5, 50),
    ("visda", "open"): (6, 0, 6),
    ("visda", "universal"): (6, 3, 3),
}
SUFFIXES = {".jpg", ".jpeg", ".png"}

Domain = dict[str, list[ImageFile]]  # by class


@dataclass(frozen=True)
class Pair:
    """The source's images come first. `known` and `new` are class names."""

    name: str
    files: list[ImageFile]
    truth: list[str]
    sources: int
    known: list[str]
    new: list[str]


def read_domains(dataset: str, data: Path) -> dict[str, Domain]:
    """VisDA's domains are the folders train and validation; elsewhere, every folder is one."""
    folders = sorted(path for path in data.iterdir() if path.is_dir())
    if dataset == "visda":
        folders = [data / "train", data / "validation"]
    return {folder.name: _read_domain(folder) for folder in folders}


def pairs(dataset: str, setting: str, domains: dict[str, Domain]) -> list[Pair]:
    """The common classes come first and the new ones last: alphabetically, but for Office-31."""
    common, private, new = SPLITS[dataset, setting]
    classes = sorted(next(iter(domains.values())), key=str.lower)
    if dataset == "office31":
        classes = [*OFFICE_SHARED, *OFFICE_PRIVATE, *OFFICE_NOVEL]
    known, novel = classes[: common + private], classes[-new:]
    result = []
    for source, target in [tuple(domains)] if dataset == "visda" else permutations(domains, 2):
        labelled = [(file, name) for name in known for file in domains[source][name]]
        pool = [(file, name) for name in classes[:common] + novel for file in domains[target][name]]
        # In the order of their hashes, so that a position says nothing about a class.
        rows = labelled + sorted(pool, key=lambda row: row[0].hash)
        files, truth = [file for file, _ in rows], [name for _, name in rows]
        result.append(Pair(f"{source} to {target}", files, truth, len(labelled), known, novel))
    return result


def _read_domain(folder: Path) -> Domain:
    if (folder / "images").is_dir():  # as Office-31 is distributed
        folder /= "images"
    return {
        kind.name: [
            ImageFile(path, content_hash(path))
            for path in sorted(kind.iterdir())
            if path.suffix.lower() in SUFFIXES
        ]
        for kind in folder.iterdir()
        if kind.is_dir()
    }
