"""How the neighbour index and its uses grow, on distinct images. The project is not changed.

    OMP_NUM_THREADS=1 python -m benchmarks.neighbours PROJECT [--sizes 10000 100000]

`benchmarks.distinct` leaves such a project. Its first images are taken, and the times are processor
seconds. Each size begins with the thumbnails and miniatures in the cache, and with no index.
"""

import argparse
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.tables import print_header, print_row
from ncdcore import Project
from ncdcore.explore import cached_index, quality
from ncdcore.explore.cached_index import CachedIndex
from ncdcore.explore.copies import copy_sets
from ncdcore.explore.miniatures import miniatures
from ncdcore.files.cache import BlobCache, cache_folder
from ncdcore.numerics.neighbours import nearest, others
from ncdcore.numerics.vectors import unit
from ncdcore.pipeline.intake import project_features, saved_views
from ncdcore.progress import silent

CHECKED = 1000  # images whose neighbours are also found by comparing them with all


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return round(time.process_time() - started, 2)


def recall(index: CachedIndex) -> float:
    points, count = unit(index.points[:]), quality.NEIGHBOURS
    rows = np.linspace(0, len(points) - 1, CHECKED, dtype=int)
    exact = others(nearest(points[rows], points, count + 1), rows)
    return round(100 * (exact[:, :, None] == index.graph()[rows, None]).any(2).mean(), 1)


def measure(project: Project, size: int) -> dict[str, float]:
    ledger, settings = project._ledger, project.current_run().settings
    items = [image.item for image in project.sources.images(range(size))]
    features = project_features(ledger, settings, silent)[:size]
    views, levels = saved_views(ledger, settings.backbone), miniatures(items)
    assert views is not None
    return {
        "the index of the features": seconds(CachedIndex(features).graph),
        "the same, after a restart or a retrain": seconds(CachedIndex(features).graph),
        "of the 10 nearest, % in the index": recall(CachedIndex(features)),
        "outliers, from that index": seconds(
            lambda: quality.outliers(CachedIndex(features), views[:size], levels)
        ),
        "duplicates": seconds(lambda: copy_sets(items)),
        "the same, after a restart": seconds(lambda: copy_sets(items)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10**4, 10**5])
    args, empty = parser.parse_args(), uuid.uuid4().hex
    with (
        Project(args.project) as project,
        mock.patch.object(cached_index, "BlobCache", lambda _: BlobCache(empty)),
    ):
        columns = [measure(project, size) for size in args.sizes]
    (cache_folder() / f"{empty}.sqlite").unlink()
    print_header(("", *(f"{size:,}" for size in args.sizes)))
    for name in columns[0]:
        print_row((name, *(column[name] for column in columns)))


if __name__ == "__main__":
    main()
