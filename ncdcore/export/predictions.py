"""The table that `ncd predict` writes."""

from dataclasses import asdict, fields
from pathlib import Path

from ncdcore.classifier.classifier import Prediction, Predictions
from ncdcore.export.table import csv_bytes
from ncdcore.files.ownership import replacing_export, require_unedited

HEADER = ",".join(column.name for column in fields(Prediction)).encode()


def require_replaceable(out: Path, overwrite: bool = False) -> None:
    require_unedited(out, HEADER, overwrite)


def write_predictions(predictions: Predictions, out: Path, overwrite: bool = False) -> None:
    with replacing_export(out, HEADER, overwrite) as file:
        file.write(csv_bytes([asdict(row) for row in predictions.rows]))
