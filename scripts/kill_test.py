"""Kill the process at random moments, and check that nothing acknowledged is lost.

    python -m scripts.kill_test [--kills 100]

Linux and macOS only: each victim is a fork, so that the kills land in the work, not in imports.
"""

import argparse
import os
import random
import signal
import sqlite3
import tempfile
import time
import traceback
import uuid
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from PIL import Image

from ncdcore import Project
from ncdcore.files.locations import ASSETS
from ncdcore.images.archive import unpack

BACKBONE = "timm/resnet18.a1_in1k"  # Quick to load.
Acknowledge = Callable[[str], object]


def edit(folder: Path, rng: random.Random, acknowledge: Acknowledge) -> None:
    project, decision = Project(folder / "project"), uuid.uuid4().hex
    project.move([rng.randrange(20)], rng.choice("abc"), decision_id=decision)
    acknowledge(decision)


def retrain(folder: Path, rng: random.Random, acknowledge: Acknowledge) -> None:
    edit(folder, rng, acknowledge)
    Project(folder / "project").retrain()


def export(folder: Path, rng: random.Random, acknowledge: Acknowledge) -> None:
    Project(folder / "project").export(folder / "out", "folders")


def embed(folder: Path, rng: random.Random, acknowledge: Acknowledge) -> None:
    """Add a batch of unseen images; or finish the batch that was interrupted."""
    project, batch = Project(folder / "project"), folder / "batch"
    if len(list(batch.glob("*.png"))) == sum(row.root == str(batch) for row in project.images()):
        for _ in range(20):
            Image.frombytes("L", (8, 8), rng.randbytes(64)).save(folder / "draft.png")
            (folder / "draft.png").rename(batch / f"{uuid.uuid4().hex}.png")
    project.add(batch)


# Each activity, and the longest that it runs before the kill, in seconds.
ACTIVITIES = {edit: 0.3, embed: 3.0, retrain: 1.0, export: 0.5}


def in_child(work: Callable[[], object], seconds: float | None = None) -> int:
    """Do the work once; or with `seconds`, again and again until killed. Returns the exit code."""
    if not (child := os.fork()):
        try:
            work()
            while seconds is not None:
                work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def faults(folder: Path) -> list[str]:
    with closing(sqlite3.connect(folder / "project" / "project.sqlite")) as db:
        logged = {decision for (decision,) in db.execute("SELECT id FROM log")}
        found = [text for (text,) in db.execute("PRAGMA integrity_check") if text != "ok"]
    acknowledged = (folder / "acknowledged").read_text().split()
    found += [f"decision {decision} is lost" for decision in acknowledged if decision not in logged]
    if (manifest := folder / "out" / "manifest.csv").parent.exists():
        listed = len(manifest.read_text().splitlines()) - 1
        if listed != len(list(manifest.parent.glob("*/*"))):
            found.append("the export is incomplete")
    return found


def run(folder: Path, kills: int) -> list[str]:
    import ncdcore.features.backbone  # noqa: F401 - imported once, before the forks

    os.environ["NCD_CACHE_DIR"] = str(folder / "cache")
    unpack(ASSETS / "demo" / "fashion-sample.zip", folder)
    for path in sorted((folder / "images").iterdir())[40:]:
        path.unlink()
    (folder / "batch").mkdir()
    if in_child(
        lambda: Project.create(folder / "project", folder / "images").discover(backbone=BACKBONE)
    ):
        return ["the first run failed"]
    found = []
    with (folder / "acknowledged").open("w", buffering=1) as log:
        for kill in range(kills):
            activity, longest = list(ACTIVITIES.items())[kill % len(ACTIVITIES)]
            rng = random.Random(kill)
            work = partial(activity, folder, rng, lambda decision: print(decision, file=log))
            if in_child(work, rng.uniform(0, longest)) != -signal.SIGKILL:
                found.append(f"{activity.__name__} failed before kill {kill}")
            found += faults(folder)
            if in_child(work):
                found.append(f"{activity.__name__} did not resume after kill {kill}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        found = run(folder, kills)
        decisions = len((folder / "acknowledged").read_text().split())
    print(
        *found, f"{kills} kills, {decisions} acknowledged decisions, {len(found)} faults", sep="\n"
    )
    raise SystemExit(bool(found))


if __name__ == "__main__":
    main()
