"""All that a method needs for one run, in a form that can be sent to another process."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ncdcore.errors import UnreadableImageError
from ncdcore.images.collection import SourceImage
from ncdcore.images.decode import load_image, square_pixels
from ncdcore.images.files import ImageFile
from ncdcore.methods.interface import Problem, Result, Workspace
from ncdcore.methods.registry import find_method
from ncdcore.progress import Report, silent
from ncdcore.settings import Settings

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
        workspace = Workspace(
            settings.device, report, self.checkpoints, self._pixels, self._backbone
        )
        return find_method(settings.method).fit(self.problem, settings.options, workspace)

    def _pixels(self, rows: np.ndarray, side: int) -> np.ndarray:
        with ThreadPoolExecutor() as pool:
            return np.stack(list(pool.map(lambda row: _read(self.images[row], side), rows)))

    def _backbone(self) -> "Backbone":
        from ncdcore.features.backbone import load_backbone

        return load_backbone(self.settings.backbone)


def _read(image: SourceImage, side: int) -> np.ndarray:
    file = ImageFile(image.file, image.hash)
    try:
        return square_pixels(load_image(file.unchanged(), side), side)
    except UnreadableImageError as error:
        raise file.lost(error) from error
