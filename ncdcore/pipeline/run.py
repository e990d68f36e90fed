"""One run: state the problem, let a method solve it, and make the result current."""

import hashlib
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import filelock
import numpy as np

from ncdcore.curation.changes import describe
from ncdcore.curation.decisions import UNSORTED, Decision, Kind
from ncdcore.curation.ledger import Ledger
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.files.atomic import unwritable
from ncdcore.files.text import counted
from ncdcore.images.look import Look
from ncdcore.images.survey import survey
from ncdcore.methods.registry import find_method
from ncdcore.pipeline.batch import stage_batch
from ncdcore.pipeline.fitting import Fitting
from ncdcore.pipeline.head_start import first_guesses
from ncdcore.pipeline.intake import project_features, project_views, saved_precision
from ncdcore.pipeline.looks import change_look
from ncdcore.pipeline.loss_curves import LossRecord
from ncdcore.pipeline.model import saved_encoder
from ncdcore.pipeline.problem import ProjectProblem, category_ids, decided_since, state_problem
from ncdcore.pipeline.provenance import note_revision
from ncdcore.pipeline.regroup import run_hierarchy
from ncdcore.pipeline.torchrun import call_helpers
from ncdcore.progress import Progress, Report
from ncdcore.store.catalogue import append_collection
from ncdcore.store.runs import Run, add_run, next_run_id, write_arrays, write_part
from ncdcore.store.settings import Settings


def train(
    ledger: Ledger,
    settings: Settings,
    report: Report,
    adding: Path | None = None,
    fields: Path | None = None,
    look: Look | None = None,
) -> Run:
    """With `adding`, that folder's images join the project in one step with the run.

    With a new `look` it starts afresh, since the clusters on screen are of other pictures.
    """
    folder, started = ledger.db.folder, time.monotonic()
    method = find_method(settings.method)
    with only_run(folder):
        if look:
            change_look(ledger, look, settings, report)
        staged = stage_batch(ledger, adding, fields, settings, report) if adding else None
        first = [staged[0]] if staged else []
        embedded_before = ledger.runs() and saved_precision(folder, settings.backbone)
        features = project_features(ledger, settings, report)
        if not embedded_before and not settings.ray:
            note_revision(ledger, settings.backbone)
        if not ledger.runs():
            first = first_guesses(ledger, settings, report)
        then = ledger.preview(first)
        if then.state.discarded.all():
            raise CuratorError("Every image is discarded. Restore some, then retrain.")
        afresh = bool(look) or then.state.run is None
        warm = not afresh and _same_approach(ledger.run_of(then).settings, settings)
        views = project_views(ledger, settings, report)
        features = np.asarray(features, np.float32) if method.trains else features
        stated = state_problem(then.state, features, settings, warm, views)
        problem = stated.problem
        if adding and not method.trains:  # A batch is sorted by the model that the project has.
            problem = replace(problem, encoder=saved_encoder(ledger.run_of(then), views))
        checkpoints = _checkpoint_folder(folder, stated, settings)
        losses = LossRecord(checkpoints, report)
        report(Progress("Finding the categories"))
        images = ledger.collection().images
        about_look = survey(images).notes if afresh else []
        fitting = Fitting(problem, [images[i] for i in stated.rows], settings, checkpoints)
        if method.trains:
            call_helpers(fitting)
        result = fitting.run(losses.report)
        files = write_arrays(folder, vars(result), stated.rows, len(features))

        if result.encoder:
            write_part(files, "encoder", vars(result.encoder))

        def adopt(before: View) -> list[Decision]:
            now = ledger.preview(first)
            run = Run(
                id=next_run_id(ledger.db),
                folder=files,
                finished=datetime.now(UTC).isoformat(timespec="seconds"),
                seconds=time.monotonic() - started,
                settings=settings,
                categories=category_ids(
                    stated, then.state, result.assignment, ledger.add_categories
                ),
                space=ledger.run_of(then).space if warm and not method.trains else files.name,
                notes=[*result.notes, *about_look],
                losses=losses.epochs,
            )
            kept = decided_since(then.state, now.state, run.proposal())
            decision = Decision(Kind.RUN, f"Retrained (run {run.id})", kept, run=run.id)
            after = ledger.preview([*first, decision], run.proposal())
            outcome = describe(now, after)
            if staged:
                outcome = f"{staged[0].summary}. {describe(now, after, staged[0].images)}"
                append_collection(ledger.db, staged[1])
            add_run(ledger.db, replace(run, notes=[outcome, *run.notes]))
            return [*first, decision]

        ledger.record(adopt)
        shutil.rmtree(checkpoints.parent)
        run_hierarchy(ledger)
        return ledger.runs()[-1]


def return_to(ledger: Ledger, now: View, run_id: int) -> Decision:
    """Make an earlier run current again, under all the decisions made since."""
    runs = ledger.runs()
    if not 1 <= run_id <= len(runs):
        raise CuratorError(f"There is no run {run_id}. Runs are numbered from 1 to {len(runs)}.")
    then = ledger.history().state_when_adopted(run_id)
    proposal = runs[run_id - 1].proposal()
    # Where that run was overruled from the start, by a decision made while it ran, it still is.
    overruled = np.flatnonzero(
        then.resolve_all(proposal.category) != then.category[: len(proposal.category)]
    )
    # An image that a later run took out of its bag goes back, if this run agrees with the bag.
    bags = now.state.bag_categories(slice(len(proposal.category)))
    agreed = np.flatnonzero((bags != UNSORTED) & (bags == now.state.resolve_all(proposal.category)))
    kept = np.setdiff1d(np.union1d(decided_since(then, now.state, proposal), overruled), agreed)
    decision = Decision(Kind.RUN, f"Went back to run {run_id}", kept, run=run_id)
    outcome = describe(now, ledger.preview(decision, proposal))
    if later := int((~now.discarded[len(proposal.category) :]).sum()):
        outcome = f"The {counted(later, 'image')} added after it stay where they are. {outcome}"
    return replace(decision, details={"outcome": f"{decision.summary}. {outcome}"})


def run_summary(ledger: Ledger) -> str:
    """What the current run did when it last became current."""
    run = ledger.run_of(ledger.view())
    entry = next(each for each in reversed(ledger.history().in_force) if each.kind is Kind.RUN)
    return str(entry.details.get("outcome") or " ".join(run.notes))


@contextmanager
def only_run(folder: Path) -> Iterator[None]:
    try:
        held = filelock.FileLock(folder / "training.lock", blocking=False).acquire()
    except filelock.Timeout as error:
        raise CuratorError(
            "This project is being trained already. Wait for that to end, or cancel it."
        ) from error
    except OSError as error:
        raise unwritable(folder, error) from error
    with held:
        yield


def _same_approach(earlier: Settings, settings: Settings) -> bool:
    """If so, a run starts from what is on screen; if not, it looks at the images afresh."""
    return all(
        getattr(earlier, name) == getattr(settings, name)
        for name in ("method", "backbone", "only_new", "seed")
    )


def _checkpoint_folder(project: Path, stated: ProjectProblem, settings: Settings) -> Path:
    """The same folder for the same problem and settings. Any other is out of date, and goes."""
    problem = stated.problem
    digest = hashlib.sha256(repr(settings).encode())
    for array in (
        stated.rows,
        problem.labels,
        problem.bag_labels,
        problem.rejections,
        problem.previous,
    ):
        digest.update(b"" if array is None else array.tobytes())
    folder = project / "checkpoints" / digest.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    for other in set(folder.parent.glob("*/")) - {folder}:
        shutil.rmtree(other, ignore_errors=True)
    return folder
