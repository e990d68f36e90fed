"""Gather what a format needs from a project, and have it written."""

from dataclasses import replace
from pathlib import Path

from ncdcore.curation.ledger import Ledger
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.explore import maps
from ncdcore.export import report as html_report
from ncdcore.export.dataset import Dataset, stratified_split
from ncdcore.export.formats import find_format
from ncdcore.export.rows import Selection, dataset_rows
from ncdcore.pipeline.model import train_classifier
from ncdcore.progress import Report
from ncdcore.review.spot_check import accuracy
from ncdcore.store.arrays import padded


def export(
    ledger: Ledger,
    out: Path,
    name: str,
    selection: Selection,
    links: bool,
    val: float,
    report: Report,
) -> int:
    form, view, images = find_format(name), ledger.view(), ledger.collection().images
    ledger.run_of(view)
    if any(folder.is_relative_to(out) for folder in {ledger.db.folder, *(i.root for i in images)}):
        raise CuratorError(f"{out} holds this project or its images. Choose another place.")
    if (links and form.suffix) or (val and not form.write):
        raise CuratorError(f"The format '{name}' takes no {'links' if links else 'split'}.")
    if not (rows := dataset_rows(view, images, selection.images(view))):
        raise CuratorError("No image meets these conditions. Include more, or confirm some first.")
    dataset = Dataset(rows, [image.hash for image in images], accuracy(view.state), links)
    if val := val or form.val:
        dataset = replace(dataset, splits=stratified_split(rows, dataset.hashes, val))
    try:
        if form.write:
            return form.write(dataset, out, report)
        if name == "report":
            return html_report.write(dataset, _story(ledger, view, report), out)
        train_classifier(ledger, selection).save(out)
        return sum(bool(row.label) for row in rows)
    except OSError as error:
        raise CuratorError(
            f"Cannot write {out} ({error.strerror or error}). Choose another place, or make room."
        ) from error


def _story(ledger: Ledger, view: View, report: Report) -> html_report.Story:
    folder, run = ledger.db.folder, ledger.run_of(view)
    saved = (maps.saved_map(folder, run, layout) for layout in maps.LAYOUTS)
    positions = next((found for found in saved if found is not None), None)
    if positions is None:
        positions = maps.draw_map(folder, ledger.runs(), run, "tsne", report)
    positions = padded(positions, len(view.state.category), float("nan"))
    return html_report.Story(folder.name, view, ledger.runs(), ledger.embedding(view), positions)
