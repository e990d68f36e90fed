"""Time and peak memory as a project grows. For Linux, since it reads /proc.

    python -m benchmarks.scale TASK_DIR [--sizes 10000 100000 1000000]

TASK_DIR comes from `benchmarks.tasks`. Its images are repeated up to each size, and the repeats get
perturbed features, so nothing more is embedded. Each step has a fresh process. Memory includes the
pages of mapped files.
"""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.browsing import FIRST_TILE, chromium, median_wait, serving
from benchmarks.tables import print_header, print_row
from ncdcore import Project
from ncdcore.images.collection import Collection
from ncdcore.store.arrays import load_array, save_array
from ncdcore.store.catalogue import append_collection, read_collection
from ncdcore.store.database import Database

NOISE = 0.5  # of each feature's deviation over the images
EDITS = 30


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def build(task: Path, folder: Path, size: int) -> None:
    with Project.create(folder, task / "images", task / "labels.csv") as project:
        project.discover()
    db = Database(folder)
    images = read_collection(db).images
    rows, rng = np.arange(size) % len(images), np.random.default_rng(0)
    for path in (*folder.glob("features/*.npy"), *folder.glob("views/*.npy")):
        real = np.array(load_array(path))
        features, noise = real[rows], NOISE * real.astype(np.float32).std(0)
        for start in range(len(real), size, len(real)):
            repeat = features[start : start + len(real)]
            repeat += noise * rng.standard_normal(repeat.shape, np.float32)
        save_array(path, features)
    with db.transaction():
        append_collection(db, Collection([images[row] for row in rows[len(images) :]], [], []))


def discovery(project: Project) -> None:
    project.discover(seed=1)  # Another seed starts afresh.


def retraining(project: Project) -> None:
    project.retrain()


def mapping(project: Project) -> None:
    project.map()


def exporting(project: Project) -> None:
    project.export(project.folder.with_name("out.csv"))


def editing(project: Project) -> float:
    """Confirm one image, and count the categories again."""
    taken = []
    for row in project.images(project.categories()[1].id)[:EDITS]:  # The browser takes the first.
        started = time.perf_counter()
        project.confirm([row.id])
        project.categories()
        taken.append(time.perf_counter() - started)
    return statistics.median(taken)


STEPS: dict[str, Callable[[Project], float | None]] = {
    "discovery": discovery,
    "an edit in Python": editing,
    "retraining": retraining,
    "map": mapping,
    "export to csv": exporting,
}


def measure(step: str, folder: Path) -> Cost:
    started = time.perf_counter()
    with Project(folder) as project:
        seconds = STEPS[step](project) or time.perf_counter() - started
    return Cost(seconds, _peak("self"))


def in_browser(folder: Path) -> dict[str, Cost]:
    with (
        chromium() as page,
        serving(page, "ncd", "review", folder, "--no-browser", "--port=") as server,
    ):
        page.locator(".card img").first.wait_for()
        loaded = page.evaluate("performance.now()")
        page.get_by_role("link", name="Find").click()
        page.get_by_text("By file name").wait_for()
        page.get_by_role("link", name="Clusters").click()
        page.get_by_role("button", name="Open").first.click()
        page.locator(".tile").first.click()
        turn = median_wait(
            page, FIRST_TILE, ".tile img", "(window.back = !window.back) ? ']' : '['"
        )
        saved = "document.querySelector('.toolbar').innerText.match(/\\S+ confirmed/)[0]"
        select = "document.querySelectorAll('.tile')[(window.n = (window.n ?? 0) + 1)].click()"
        edit = median_wait(page, saved, ".tile img", f"({select}, 'Enter')")
        waits = {"first page load": loaded, "a page turn": turn, "an edit, until saved": edit}
        return {name: Cost(wait / 1000, _peak(server)) for name, wait in waits.items()}


def _peak(process: int | str) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / 10**9


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10**4, 10**5, 10**6])
    args = parser.parse_args()
    columns = []
    for size in args.sizes:
        with (
            tempfile.TemporaryDirectory() as scratch,
            ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
        ):
            folder = Path(scratch, "project")
            fresh.submit(build, args.task, folder, size).result()
            costs = {step: fresh.submit(measure, step, folder).result() for step in STEPS}
            columns.append(costs | in_browser(folder))
    print_header(("seconds (GB)", *(f"{size:,}" for size in args.sizes)))
    for step in columns[0]:
        print_row((step, *(f"{c[step].seconds:.3g} ({c[step].gigabytes:.1f})" for c in columns)))


if __name__ == "__main__":
    main()
