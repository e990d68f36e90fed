"""What the refit's shortcut for very many images costs in accuracy. The project is not changed.

    python -m benchmarks.refit TASK_DIR PROJECT [--as-if 1000000]

The project is of that task, and its clusters are named: `benchmarks.scale --keep` and
`benchmarks.distinct` leave such. As large a share of its images is scored in full as would be of
`--as-if` images. The scores are of the images that nobody has labelled or confirmed.
"""

import argparse
import time
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.discovery.checks import calibration_error
from benchmarks.scale import copy_of
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import read_labels
from ncdcore import Project
from ncdcore.methods.auto import engine
from ncdcore.store.catalogue import read_paths


def refitted(folder: Path, truth: dict[str, str], in_full: int) -> tuple[object, ...]:
    with copy_of(folder) as copy, Project(copy) as project:
        real = np.array([truth[path] for path in read_paths(project._ledger.db)])
        started = time.process_time()
        with mock.patch.object(engine, "IN_FULL", in_full):
            project.review.refit()
        seconds, view = time.process_time() - started, project.view()
    scored = ~view.verified
    labels = np.array([view.label(category) for category in range(view.category.max() + 1)])
    right = (labels[view.category] == real)[scored]
    _, classes, sizes = np.unique(real[scored], return_inverse=True, return_counts=True)
    by_class = np.bincount(classes, right) / sizes
    error = calibration_error(view.confidence[scored], right)
    doubtful = right[np.argsort(view.confidence[scored])[: len(right) // 100]]
    shares = right.mean(), by_class.mean(), by_class[sizes.argmin()], doubtful.mean(), error
    return *(round(100 * float(share), 2) for share in shares), round(seconds, 1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--as-if", type=int, default=10**6)
    args = parser.parse_args()
    truth = read_labels(args.task / "truth.csv") | read_labels(args.task / "labels.csv")
    with Project(args.project) as project:
        images = len(project.view().category)
    scores = "right, %", "mean over classes", "the rarest class", "the most doubtful 1%"
    print_header(("", *scores, "calibration error, %", "processor seconds"))
    for name, in_full in (
        ("in full", images),
        ("shortcut", engine.IN_FULL * images // args.as_if),
    ):
        print_row((name, *refitted(args.project, truth, in_full)))


if __name__ == "__main__":
    main()
