"""A new class that arrives two images a batch: whether it is shown, and whether Retrain frees it.

    python -m benchmarks.trickle DATA [COLLECTION...] [--seed 0]

A project begins with 500 images of a collection's other classes, of which three in ten are
labelled. Each batch has two images of the new class and eight of the others. Nobody reviews.
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.discovery.splits import collection
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import FIELDS, Sample, among, file_name, label_some, write_task
from ncdcore import Project

FIRST, BATCHES, NEW, OTHERS = 500, 12, 2, 8
RETRAIN_EVERY = 4  # batches
STRIP = 8  # images that the Train screen shows after a batch


def in_own_cluster(project: Project, arrived: set[str]) -> int:
    """How many of these files are in a new cluster of which they are at least half."""
    rows, new = list(project.images()), {c.label for c in project.categories() if not c.named}
    sizes = Counter(row.label for row in rows)
    held = Counter(row.label for row in rows if Path(row.path).name in arrived)
    return sum(n for label, n in held.items() if label in new and 2 * n >= sizes[label])


def in_strip(project: Project, arrived: set[str]) -> bool:
    shown = project.sources.images(project.find.unfamiliar(STRIP))
    return any(image.file.name in arrived for image in shown)


def trial(samples: list[Sample], seed: int, folder: Path) -> list[object]:
    rng = random.Random(seed)
    samples = rng.sample(samples, len(samples))
    sizes = Counter(sample.truth for sample in samples)
    name = rng.choice(sorted(c for c, size in sizes.items() if size >= BATCHES * NEW))
    rare, others = among(samples, [name]), [s for s in samples if s.truth != name]
    write_task(label_some(others[:FIRST], len(sizes), 0.3), folder)
    arrived: set[str] = set()
    shown, freed = [], []
    with Project.create(folder / "project", folder / "images", folder / "labels.csv") as project:
        project.discover()
        for number in range(BATCHES):
            (batch := folder / f"batch-{number}").mkdir()
            new = rare[number * NEW :][:NEW]
            for sample in new + others[FIRST + number * OTHERS :][:OTHERS]:
                (batch / file_name(sample)).write_bytes(sample.content)
            arrived |= set(map(file_name, new))
            project.add(batch)
            shown.append(in_strip(project, arrived))
            if (number + 1) % RETRAIN_EVERY == 0:
                project.retrain()
                freed.append(in_own_cluster(project, arrived))
        project.retrain(seed=1)  # Another seed forgets the clusters.
        afresh = in_own_cluster(project, arrived)
    return [name, shown.index(True) + 1 if any(shown) else "never", sum(shown), *freed, afresh]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("collections", nargs="*", default=["amazon", *FIELDS])
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    counts = range(RETRAIN_EVERY * NEW, BATCHES * NEW + 1, RETRAIN_EVERY * NEW)
    freed = (f"own cluster, of {count}" for count in counts)
    print_header(("collection", "class", "first shown", "batches shown", *freed, "afresh"))
    for name in args.collections:
        with tempfile.TemporaryDirectory() as scratch:
            print_row((name, *trial(collection(args.data, name), args.seed, Path(scratch))))


if __name__ == "__main__":
    main()
