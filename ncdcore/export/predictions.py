"""The table that `ncd predict` writes."""

from pathlib import Path

from ncdcore.classifier.classifier import Predictions
from ncdcore.export.sidecar import with_sidecar
from ncdcore.export.table import csv_bytes
from ncdcore.files.ownership import replacing_export, require_unedited

COLUMNS = ("path", "label", "confidence", "nearest")
HEADER = ",".join(COLUMNS).encode()


def require_replaceable(out: Path, overwrite: bool = False) -> None:
    require_unedited(out, HEADER, overwrite)


def write_predictions(predictions: Predictions, out: Path, overwrite: bool = False) -> None:
    records = [{column: getattr(row, column) for column in COLUMNS} for row in predictions.rows]
    with (
        with_sidecar(out, predictions.provenance, predictions.rows, overwrite),
        replacing_export(out, HEADER, overwrite) as file,
    ):
        file.write(csv_bytes(records))
