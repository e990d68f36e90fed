"""Further discovery tasks, drawn at random, that check the default method away from the main ones.

The method's constants were chosen on the main tasks and on TUNING. HELD_OUT has other draws of
classes and labels, and two collections that TUNING lacks.
"""

import io
import random
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from PIL import Image, ImageFilter
from sklearn.datasets import load_digits

from benchmarks.tasks import (
    OFFICE_DOMAINS,
    Sample,
    Split,
    among,
    label_some,
    long_tail,
    read_archive,
    read_fashion,
)


def png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


@cache
def collection(data: Path, name: str) -> list[Sample]:
    if name in OFFICE_DOMAINS.values():
        return read_archive(data, "office31", name)
    if name == "cifar100":
        return read_archive(data, "cifar100", "test")
    if name == "cifar10":
        return read_archive(data, "cifar10-jpeg", "test")[::5]
    if name == "fashion":
        return list(read_fashion(3000))
    digits = load_digits()
    return [
        Sample(f"{i}.png", str(digit), png(Image.fromarray((15 * pixels).astype("uint8"))))
        for i, (pixels, digit) in enumerate(zip(digits.images, digits.target, strict=True))
        if i < 1000
    ]


def draw_classes(samples: list[Sample], count: int, seed: int) -> list[str]:
    return random.Random(seed).sample(sorted({sample.truth for sample in samples}), count)


def label_counts(samples: list[Sample], counts: dict[str, int], seed: int) -> Split:
    """Label so many images of each named class, and at most two thirds of it."""
    rng, chosen = random.Random(seed), set()
    for name, count in counts.items():
        members = among(samples, [name])
        chosen |= set(rng.sample(members, min(count, 2 * len(members) // 3)))
    return [s for s in samples if s in chosen], [s for s in samples if s not in chosen]


def one_domain(source: str, count: int, setting: str, seed: int, data: Path) -> Split:
    """Take `count` classes of a collection, half of them known, and label them by `setting`."""
    classes = draw_classes(collection(data, source), count, seed)
    samples, known = among(collection(data, source), classes), classes[: count // 2]
    if setting == "no-labels":
        return [], samples
    if setting == "nothing-new":
        return label_some(samples, count, 0.25, seed)
    if setting == "three-labels":
        return label_counts(samples, dict.fromkeys(known, 3), seed)
    if setting == "uneven-labels":
        counts = {name: (60, 2, 20, 5)[rank % 4] for rank, name in enumerate(known)}
        return label_counts(samples, counts, seed)
    labelled, pool = label_some(samples, count // 2, 0.35, seed)
    if setting == "long-tail":
        return labelled, long_tail(pool, 10, seed)
    if setting == "absent-classes":
        absent = sorted({sample.truth for sample in labelled})[::2]
        return labelled, [sample for sample in pool if sample.truth not in absent]
    return labelled, pool


def two_domains(pair: str, shared: int, absent: int, new: int, seed: int, data: Path) -> Split:
    source, target = (collection(data, OFFICE_DOMAINS[letter]) for letter in pair)
    classes = draw_classes(source, absent + shared + new, seed)
    return among(source, classes[: absent + shared]), among(target, classes[absent:])


def faded(sample: Sample) -> Sample:
    grey = Image.open(io.BytesIO(sample.content)).convert("L")
    return sample._replace(content=png(grey.filter(ImageFilter.GaussianBlur(0.6))))


def faded_pool(seed: int, data: Path) -> Split:
    """A shift of another kind than Office's: the unlabelled images are grey and blurred."""
    labelled, pool = one_domain("cifar100", 16, "mixed", seed, data)
    return labelled, [faded(sample) for sample in pool]


SETTINGS = (
    "mixed",
    "no-labels",
    "three-labels",
    "uneven-labels",
    "long-tail",
    "absent-classes",
    "nothing-new",
)
SIZES = (
    ("amazon", 24),
    ("webcam", 16),
    ("cifar100", 12),
    ("cifar100", 40),
    ("fashion", 10),
    ("digits", 10),
)
# Classes in both domains, only among the labelled images, and only among the unlabelled ones.
OVERLAPS = ((3, 0, 3), (6, 8, 10), (18, 0, 6), (12, 0, 0))


def draw(seed: int, sizes: tuple[tuple[str, int], ...]) -> dict[str, Callable[[Path], Split]]:
    """Return tasks named SETTING/SOURCE; each has a seed of its own."""
    tasks: dict[str, Callable[[int, Path], Split]] = {}
    for source, count in sizes:
        for setting in SETTINGS:
            tasks[f"{setting}/{source}-{count}"] = partial(one_domain, source, count, setting)
        tasks[f"two-classes/{source}-{count}"] = partial(one_domain, source, 2, "mixed")
    for pair in ("aw", "wa", "ad", "da"):
        for shared, absent, new in OVERLAPS:
            name = f"{'shift' if new else 'shift-nothing-new'}/{pair}-{shared}-{absent}-{new}"
            tasks[name] = partial(two_domains, pair, shared, absent, new)
    return {name: partial(task, seed + i) for i, (name, task) in enumerate(tasks.items())}


TUNING = draw(1000, SIZES)
HELD_OUT: dict[str, Callable[[Path], Split]] = {
    **draw(5000, (*SIZES, ("cifar10", 10), ("cifar100", 100))),
    "faded-pool/cifar100-16": partial(faded_pool, 5000),
}
