"""Further discovery tasks, drawn at random, that cover what the main ones do not.

The weights of `auto` are fitted on the main tasks and on FITTING. OTHER has other draws of classes
and labels. Only its digits are images that the fit has never seen.
"""

import argparse
import io
import random
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from PIL import Image, ImageFilter, ImageOps
from sklearn.datasets import load_digits

from benchmarks.tasks import (
    FIELDS,
    OFFICE_DOMAINS,
    Sample,
    Split,
    among,
    label_some,
    long_tail,
    read_archive,
    read_fashion,
    started,
    write_task,
)

# CIFAR-100's names for classes of Office-31
IN_BOTH = {
    "bicycle": "bike",
    "bottle": "bottle",
    "chair": "desk_chair",
    "cup": "mug",
    "keyboard": "keyboard",
    "lamp": "desk_lamp",
    "telephone": "phone",
}
# These are like a class of the other side, or have its name, and are left out.
LOOKALIKES = ("television", "wardrobe", "can", "mobile_phone", "mouse")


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
    if name in FIELDS:
        return read_archive(data, name, "all")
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
    """Take `count` classes of a collection (0 for all), and label half of them by `setting`."""
    count = count or len({sample.truth for sample in collection(data, source)})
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
    if setting == "none-present":
        return labelled, among(pool, list(set(classes) - {sample.truth for sample in labelled}))
    if setting == "absent-classes":
        absent = sorted({sample.truth for sample in labelled})[::2]
        return labelled, [sample for sample in pool if sample.truth not in absent]
    return labelled, pool


def zipf(source: str, start: str, seed: int, data: Path) -> Split:
    """Thin a collection so that its class of rank r keeps 2 / r of its images, or three."""
    rng, samples = random.Random(seed), collection(data, source)
    classes = draw_classes(samples, len({sample.truth for sample in samples}), seed)
    kept: list[Sample] = []
    for rank, name in enumerate(classes):
        members = among(samples, [name])
        kept += rng.sample(members, max(len(members) * 2 // max(rank + 1, 2), min(3, len(members))))
    return started(kept, start, seed)


def two_domains(pair: str, shared: int, absent: int, new: int, seed: int, data: Path) -> Split:
    source, target = (collection(data, OFFICE_DOMAINS[letter]) for letter in pair)
    classes = draw_classes(source, absent + shared + new, seed)
    return among(source, classes[: absent + shared]), among(target, classes[absent:])


def partly_shifted(pair: str, count: int, seed: int, data: Path) -> Split:
    """The labelled images are of the first domain, and the pool is of both."""
    source, target = (collection(data, OFFICE_DOMAINS[letter]) for letter in pair)
    classes = draw_classes(source, count, seed)
    labelled, pool = label_some(among(source, classes), count // 2, 0.35, seed)
    return labelled, pool + among(target, classes)


def faded(image: Image.Image) -> Image.Image:
    """Grey and out of focus."""
    return image.convert("L").filter(ImageFilter.GaussianBlur(min(image.size) / 80))


def drawn(image: Image.Image) -> Image.Image:
    """Dark lines on white, where the picture has edges."""
    smooth = image.convert("L").filter(ImageFilter.GaussianBlur(1))
    return ImageOps.invert(ImageOps.autocontrast(smooth.filter(ImageFilter.FIND_EDGES), 3))


def altered_pool(
    source: str, alter: Callable[[Image.Image], Image.Image], seed: int, data: Path
) -> Split:
    """A third of the classes have only labels, a third are new, and the pool is altered."""
    samples = collection(data, source)
    classes = draw_classes(samples, min(len({sample.truth for sample in samples}), 21), seed)
    third = len(classes) // 3
    labelled = [s for name in classes[: 2 * third] for s in among(samples, [name])[::2]]
    pool = [s for name in classes[third:] for s in among(samples, [name])[1::2][:30]]
    return labelled, [
        s._replace(content=png(alter(Image.open(io.BytesIO(s.content))))) for s in pool
    ]


def web_photos(start: str, same_source: float, seed: int, data: Path) -> Split:
    """Product shots and CIFAR's photos, whose seven shared classes have many different objects.

    `start` names the labelled side. That share of its images in those classes is in the pool.
    """
    rng, shared = random.Random(seed), list(IN_BOTH.values())
    photos = [s._replace(truth=IN_BOTH.get(s.truth, s.truth)) for s in collection(data, "cifar100")]
    source, target = collection(data, "amazon"), photos
    if start == "cifar100":
        source, target = target, source
    absent, new = (
        draw_classes([s for s in side if s.truth not in (*shared, *LOOKALIKES)], 8, 0)
        for side in (source, target)
    )
    labelled: list[Sample] = []
    pool = among(target, shared + new)
    for sample in among(source, shared + absent):
        moved = sample.truth in shared and rng.random() < same_source
        (pool if moved else labelled).append(sample)
    return labelled, pool


def redrawn(pair: str, overlap: bool, seed: int, data: Path) -> Split:
    """Draw anew which classes are shared, absent and new. No further image has to be embedded."""
    source, target = _two_cameras(pair, data)
    rng, (labelled, pooled) = random.Random(seed), ({s.truth for s in x} for x in (source, target))

    def some(names: set[str], fewest: int, most: int) -> set[str]:
        return set(rng.sample(sorted(names), rng.randint(fewest, min(most, len(names)))))

    def capped(samples: list[Sample], names: set[str], most: int) -> list[Sample]:
        classes = (among(samples, [name]) for name in sorted(names))
        return [s for each in classes for s in rng.sample(each, min(most, len(each)))]

    shared = some(labelled & pooled, 4, 10) if overlap else set()
    new = some(pooled - shared, 2, 11)
    absent = some(labelled - shared - new, 0 if overlap else 6, 10)
    return capped(source, shared | absent, 40), capped(target, shared | new, 60)


@cache
def _two_cameras(pair: str, data: Path) -> tuple[list[Sample], list[Sample]]:
    first, second = pair.split("-")
    if first in ("faded", "drawn"):
        altered = FITTING[f"camera-{first}/{second}"](data)[1]
        taken = {sample.name for sample in altered}
        return [s for s in collection(data, second) if s.name not in taken], altered

    def side(name: str) -> list[Sample]:
        if name != "web":
            return [s for s in collection(data, name) if s.truth not in LOOKALIKES]
        both = web_photos("amazon", 0, 0, data)[1] + web_photos("cifar100", 0, 0, data)[0]
        return list(dict.fromkeys(both))

    return side(first), side(second)


Draw = Callable[[int, Path], Split]


def _one(setting: str, *sources: tuple[str, int]) -> dict[str, Draw]:
    return {f"{setting}/{s}-{n}": partial(one_domain, s, n, setting) for s, n in sources}


def _seeded(draws: dict[str, Draw], seed: int) -> dict[str, Callable[[Path], Split]]:
    """Tasks are named SETTING/SOURCE, and each has a seed of its own."""
    return {name: partial(draw, seed + i) for i, (name, draw) in enumerate(draws.items())}


_FIELDS = [(name, 0) for name in FIELDS]
_DRAWS: dict[str, Draw] = {
    **_one("long-tail", *_FIELDS, ("amazon", 24), ("cifar100", 30)),
    **_one("uneven-labels", *_FIELDS[::2], ("cifar100", 12)),
    **_one("three-labels", *_FIELDS[1::2]),
    **_one("absent-classes", ("plankton", 0), ("pollen", 0), ("amazon", 24)),
    **_one("none-present", ("leaves", 0), ("birds", 0), ("cifar100", 12)),
    **_one("nothing-new", ("birds", 0), ("aerial", 0), ("amazon", 12), ("cifar100", 12)),
    **_one("mixed", ("webcam", 16), ("cifar100", 4), ("amazon", 2)),
    **_one("no-labels", ("amazon", 6), ("cifar100", 30)),
    **{
        f"part-shifted/{pair}-{count}": partial(partly_shifted, pair, count)
        for pair, count in (("aw", 12), ("ad", 20), ("wa", 12))
    },
    **{
        f"shift/{pair}-{'-'.join(map(str, overlap))}": partial(two_domains, pair, *overlap)
        # Classes in both domains, only among the labelled images, and only among the unlabelled.
        for pair, overlap in (("aw", (6, 8, 10)), ("da", (6, 8, 10)), ("wa", (12, 0, 0)))
    },
}
_ZIPF: dict[str, Draw] = {
    f"zipf-{start}/{name}": partial(zipf, name, start)
    for start in ("common", "none")
    for name in (*FIELDS, "amazon")
}
_WEB: dict[str, Draw] = {
    f"camera-web/{start}-{share}": partial(web_photos, start, share)
    for start in ("amazon", "cifar100")
    for share in (0, 0.15, 0.4)
}
_ALTERED: dict[str, Draw] = {
    f"camera-{alter.__name__}/{name}": partial(altered_pool, name, alter)
    for alter, names in ((faded, ("amazon", "birds", "pollen")), (drawn, ("amazon", "plankton")))
    for name in names
}
_REDRAWN: dict[str, Draw] = {
    **{
        f"camera-redrawn/{pair}-{draw}": partial(redrawn, pair, draw > 0)
        for pair in ("amazon-web", "web-amazon", "amazon-webcam", "webcam-amazon")
        for draw in range(6)
    },
    **{
        f"camera-redrawn/{pair}-{draw}": partial(redrawn, pair, True)
        for pair in (name.removeprefix("camera-").replace("/", "-") for name in _ALTERED)
        for draw in range(3)
    },
}
FITTING = _seeded(_DRAWS | _ZIPF | _WEB | _ALTERED | _REDRAWN, 1000)
OTHER = _seeded(
    {
        **_DRAWS,
        "camera-faded/cifar100": partial(altered_pool, "cifar100", faded),
        **{
            f"digits/{setting}": partial(one_domain, "digits", 10, setting)
            for setting in ("mixed", "no-labels", "long-tail")
        },
        **_ZIPF,
        **_WEB,
        "camera-drawn/textures": partial(altered_pool, "textures", drawn),
    },
    5000,
)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write one of the other tasks as a folder.")
    parser.add_argument("data", type=Path)
    parser.add_argument("task", choices=OTHER, metavar="TASK")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    write_task(OTHER[args.task](args.data), args.folder)


if __name__ == "__main__":
    main()
