"""Label unseen images with a classifier. No project is changed."""

from dataclasses import dataclass
from pathlib import Path

from ncdcore import classifier
from ncdcore.atomic import replacing
from ncdcore.errors import CuratorError
from ncdcore.export.ownership import require_free
from ncdcore.export.table import Record, csv_bytes
from ncdcore.images.collection import collect
from ncdcore.images.scan import Skipped
from ncdcore.intake import read_new
from ncdcore.progress import Report
from ncdcore.settings import Settings

UNKNOWN = "unknown"
COLUMNS = ("path", "label", "confidence", "nearest")


@dataclass(frozen=True)
class Predicted:
    images: int
    unknown: int
    skipped: list[Skipped]


def predict(
    model: classifier.Classifier, images: Path, out: Path, settings: Settings, report: Report
) -> Predicted:
    """`nearest` is the likeliest category even where the label is unknown."""
    require_free(out, begins=",".join(COLUMNS).encode())
    collection, embedded = read_new(collect(images), settings.checked(), report, model.precision)
    if embedded.features.shape[1] != len(model.mean):
        raise CuratorError(f"The classifier was trained on '{model.backbone}'. Give that backbone.")
    numbers, chances, known = model.predict(embedded.features)
    records: list[Record] = []
    for image, number, chance, fits in zip(collection.images, numbers, chances, known, strict=True):
        nearest = model.classes[number]
        cells = (image.path, nearest if fits else UNKNOWN, round(float(chance * fits), 4), nearest)
        records.append(dict(zip(COLUMNS, cells, strict=True)))
    with replacing(out) as file:
        file.write(csv_bytes(records))
    return Predicted(len(records), int((~known).sum()), collection.skipped)
