"""Suggested names: how often the right one is in the top three, on the Office clusters.

    python -m benchmarks.names TASK_DIR...

Each TASK_DIR is an Office task from `benchmarks.tasks`. The list holds the 31 Office names and
ImageNet's 1,000, of which those that are also Office names count once.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.tables import print_header, print_row
from benchmarks.tasks import OFFICE_NOVEL, OFFICE_PRIVATE, OFFICE_SHARED, read_labels
from ncdcore import Project
from ncdcore.explore.suggestions import imagenet_names, saved_suggestions

OFFICE = [name.replace("_", " ") for name in (*OFFICE_SHARED, *OFFICE_PRIVATE, *OFFICE_NOVEL)]


def hits(task: Path) -> list[bool]:
    """For each new cluster, whether its commonest true class is suggested."""
    truth = read_labels(task / "truth.csv")
    with (
        tempfile.TemporaryDirectory() as scratch,
        Project.create(scratch, task / "images", task / "labels.csv") as project,
    ):
        project.discover()
        project.find.suggest_names(OFFICE + imagenet_names())
        found = []
        for cluster, names in saved_suggestions(project.folder).items():
            ((main, _),) = Counter(truth[row.path] for row in project.images(cluster)).most_common(
                1
            )
            found.append(main.replace("_", " ") in names)
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, nargs="+")
    print_header(("task", "new clusters", "% with the right name in the top three"))
    every = []
    for task in parser.parse_args().tasks:
        every += (found := hits(task))
        print_row((task.name, len(found), 100 * sum(found) / len(found)))
    print_row(("all", len(every), 100 * sum(every) / len(every)))


if __name__ == "__main__":
    main()
