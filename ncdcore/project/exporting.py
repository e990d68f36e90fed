"""The ways in which a dataset leaves a project."""

from pathlib import Path

import numpy as np

from ncdcore.curation.ledger import Ledger
from ncdcore.export.dataset import Manner
from ncdcore.export.formats import find_format
from ncdcore.export.rows import Selection
from ncdcore.pipeline import export
from ncdcore.pipeline.export_plan import ExportPlan, plan_export
from ncdcore.progress import Report, silent


class Exporting:
    """The part of `Project` that writes datasets."""

    _ledger: Ledger

    def select(
        self, *, confirmed_only: bool = False, min_confidence: float = 0, named_only: bool = False
    ) -> np.ndarray:
        """The ids of the images that meet these conditions of `export`."""
        return Selection(confirmed_only, min_confidence, named_only).images(self._ledger.view())

    def preview_export(
        self,
        format: str = "csv",
        *,
        confirmed_only: bool = False,
        min_confidence: float = 0,
        named_only: bool = False,
        val: float = 0,
        group_by: str | None = None,
    ) -> ExportPlan:
        """Which images `export` would write, and why not the others."""
        selection, view = Selection(confirmed_only, min_confidence, named_only), self._ledger.view()
        return plan_export(self._ledger, view, find_format(format), selection, val, group_by)

    def export(
        self,
        out: str | Path,
        format: str = "csv",
        *,
        confirmed_only: bool = False,
        min_confidence: float = 0,
        named_only: bool = False,
        links: bool = False,
        originals: bool = False,
        val: float = 0,
        group_by: str | None = None,
        overwrite: bool = False,
        report: Report = silent,
    ) -> int:
        """Write the dataset, and return the number of images in it.

        `val` is held out, and images with the same value of the field `group_by` stay together.
        `overwrite` replaces an earlier export also if it has been edited.
        """
        selection = Selection(confirmed_only, min_confidence, named_only)
        path, manner = Path(out).expanduser().resolve(), Manner(links, originals, overwrite)
        return export.export(self._ledger, path, format, selection, manner, val, group_by, report)

    @staticmethod
    def export_was_edited(out: str | Path) -> bool:
        """Whether `out` is an earlier export that `export` replaces only with `overwrite`."""
        return export.was_edited(Path(out).expanduser())
