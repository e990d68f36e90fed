"""The table that `ncd predict` writes."""

from dataclasses import asdict, fields
from pathlib import Path

from ncdcore.classifier.classifier import Prediction, Predictions
from ncdcore.export.table import csv_bytes
from ncdcore.files.atomic import replacing
from ncdcore.files.ownership import require_free


def require_replaceable(out: Path) -> None:
    require_free(out, begins=",".join(column.name for column in fields(Prediction)).encode())


def write_predictions(predictions: Predictions, out: Path) -> None:
    with replacing(out) as file:
        file.write(csv_bytes([asdict(row) for row in predictions.rows]))
