"""How Duplicates grows on distinct images, and how many neighbours its index finds.

    OMP_NUM_THREADS=1 python -m benchmarks.neighbours IMAGES [--sizes 10000 100000]

`benchmarks.distinct make` writes such a folder. Nothing is embedded. The times are processor
seconds. Each size begins with the miniatures in the cache, and with no index.
"""

import argparse
import time
import uuid
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.tables import print_header, print_row
from ncdcore.explore import cached_index, copies
from ncdcore.explore.miniatures import miniatures
from ncdcore.files.cache import BlobCache, cache_folder
from ncdcore.images.files import ImageFile, content_hash
from ncdcore.numerics.neighbours import nearest, others

CHECKED = 1000  # images whose neighbours are also found by comparing them with all


def seconds(items: list[ImageFile]) -> float:
    started = time.process_time()
    copies.copy_sets(items)
    return time.process_time() - started


def recall(items: list[ImageFile]) -> float:
    points = copies._patterns(miniatures(list({item.key: item for item in items}.values())))
    rows = np.linspace(0, len(points) - 1, CHECKED, dtype=int)
    exact = others(nearest(points[rows], points, copies.CANDIDATES + 1), rows)
    listed = cached_index.CachedIndex(points).graph()[rows]
    return float(100 * (exact[:, :, None] == listed[:, None]).any(2).mean())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("images", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10**4, 10**5])
    args, empty = parser.parse_args(), uuid.uuid4().hex
    paths = sorted(args.images.iterdir())[: max(args.sizes)]
    miniatures(items := [ImageFile(path, content_hash(path)) for path in paths])
    print_header(("images", "duplicates", "after a restart", "of the 10 nearest, % found"))
    with mock.patch.object(cached_index, "BlobCache", lambda _: BlobCache(empty)):
        for some in (items[:size] for size in args.sizes):
            print_row((f"{len(some):,}", seconds(some), seconds(some), recall(some)))
    (cache_folder() / f"{empty}.sqlite").unlink()


if __name__ == "__main__":
    main()
