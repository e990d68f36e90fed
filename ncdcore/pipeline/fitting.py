"""All that a method needs for one run, in a form that can be sent to another process."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ncdcore.images.collection import SourceImage
from ncdcore.images.pixels import read_pixels
from ncdcore.methods.interface import Problem, Result, Workspace
from ncdcore.methods.registry import find_method
from ncdcore.progress import Report, silent
from ncdcore.store.settings import Settings

if TYPE_CHECKING:
    from ncdcore.features.backbone import Backbone


@dataclass(frozen=True)
class Fitting:
    problem: Problem
    images: Sequence[SourceImage]  # one for each row of the problem
    settings: Settings
    checkpoints: Path

    def run(self, report: Report = silent) -> Result:
        settings = self.settings
        workspace = workspace_of(self.images, settings, report, self.checkpoints)
        return find_method(settings.method).fit(self.problem, settings.options, workspace)


def workspace_of(
    images: Sequence[SourceImage],
    settings: Settings,
    report: Report,
    checkpoints: Path | None = None,
) -> Workspace:
    def pixels(rows: np.ndarray, side: int) -> np.ndarray:
        return read_pixels([images[row].item for row in rows], side)

    def backbone() -> "Backbone":
        from ncdcore.features.backbone import load_backbone

        return load_backbone(settings.backbone)

    return Workspace(settings.device, report, checkpoints, pixels, backbone)
