"""Gather what a format needs from a project, and have it written."""

from pathlib import Path

from ncdcore.curation.ledger import Ledger
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.explore import maps
from ncdcore.export import report as html_report
from ncdcore.export import tree
from ncdcore.export.dataset import Dataset, Manner
from ncdcore.export.formats import find_format
from ncdcore.export.rows import Selection, dataset_rows
from ncdcore.files import ownership
from ncdcore.files.text import counted
from ncdcore.pipeline.export_plan import plan_export
from ncdcore.pipeline.model import train_classifier
from ncdcore.progress import Report
from ncdcore.review.spot_check import accuracy
from ncdcore.store.arrays import padded


def export(
    ledger: Ledger,
    out: Path,
    name: str,
    selection: Selection,
    manner: Manner,
    val: float,
    group_by: str | None,
    report: Report,
) -> int:
    form, view, images = find_format(name), ledger.view(), ledger.collection().images
    ledger.run_of(view)
    if any(folder.is_relative_to(out) for folder in {ledger.db.folder, *(i.root for i in images)}):
        raise CuratorError(f"{out} holds this project or its images. Choose another place.")
    if (manner.links or manner.originals) and form.suffix:
        raise CuratorError(f"The format '{name}' holds no image files, to link to or to copy.")
    plan = plan_export(ledger, view, form, selection, val, group_by)
    if not len(plan.images):
        raise CuratorError(
            "None of these images is in a category. Retrain to sort them."
            if "in no category" in plan.left_out
            else "No image meets these conditions. Include more, or confirm some first."
        )
    dataset = Dataset(
        dataset_rows(view, images, plan.images),
        images,
        accuracy(view.state),
        manner,
        plan.splits,
        plan.notes,
        plan.classes_left_out,
    )
    try:
        if form.write:
            return form.write(dataset, out, report)
        if name == "report":
            return html_report.write(dataset, _story(ledger, view, report), out)
        train_classifier(ledger, selection).save(out)
        return len(dataset.rows)
    except OSError as error:
        raise CuratorError(
            f"Cannot write {out} ({error.strerror or error}). Choose another place, or make room."
        ) from error


def was_edited(out: Path) -> bool:
    return tree.was_edited(out) if out.is_dir() else ownership.was_edited(out)


def outcome(written: int, out: Path | str) -> str:
    """What the terminal and the screen say of a finished export."""
    notes = tree.saved_notes(Path(out).expanduser())
    return "\n".join([f"Wrote {counted(written, 'image')} to {out}", *notes])


def _story(ledger: Ledger, view: View, report: Report) -> html_report.Story:
    folder, run = ledger.db.folder, ledger.run_of(view)
    saved = (maps.saved_map(folder, run, layout) for layout in maps.LAYOUTS)
    positions = next((found for found in saved if found is not None), None)
    if positions is None:
        positions = maps.draw_map(folder, ledger.runs(), run, "tsne", report)
    positions = padded(positions, len(view.state.category), float("nan"))
    return html_report.Story(folder.name, view, ledger.runs(), ledger.embedding(view), positions)
