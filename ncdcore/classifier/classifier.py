"""A classifier for unseen images that can also say "unknown". It is saved as one file."""

import json
from dataclasses import dataclass, fields
from pathlib import Path

import safetensors
import safetensors.numpy

from ncdcore.classifier.linear import LinearModel
from ncdcore.errors import CuratorError
from ncdcore.features.reading import Embedder, read_new
from ncdcore.files.atomic import replacing
from ncdcore.files.ownership import MARK, require_free
from ncdcore.images.collection import collect
from ncdcore.images.decode import PREPROCESSING
from ncdcore.images.scan import Skipped
from ncdcore.progress import Report, silent

VERSION = "1"
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Prediction:
    path: str  # relative to the folder of images
    label: str  # a class, or "unknown"
    confidence: float  # 0 for an unknown image
    nearest: str  # the likeliest class, even where the label is unknown


@dataclass(frozen=True)
class Predictions:
    rows: list[Prediction]
    unknown: int
    skipped: list[Skipped]


@dataclass(frozen=True)
class Classifier:
    classes: list[str]
    backbone: str
    precision: str | None  # of the features that it was fitted to
    model: LinearModel

    @classmethod
    def load(cls, path: str | Path) -> "Classifier":
        path = Path(path).expanduser()
        try:
            with safetensors.safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                if metadata[MARK] != VERSION:
                    raise CuratorError(
                        f"{path.name} is from a later NCD Curator. Upgrade to use it."
                    )
                model = LinearModel(*(file.get_tensor(each.name) for each in fields(LinearModel)))
                classes, precision = json.loads(metadata["classes"]), metadata["precision"] or None
                return cls(classes, metadata["backbone"], precision, model)
        except (OSError, KeyError, safetensors.SafetensorError) as error:
            raise CuratorError(
                f"{path} is neither a project nor a classifier. "
                "Make one with 'ncd export --format model'."
            ) from error

    def save(self, out: str | Path) -> None:
        out = Path(out).expanduser()
        require_free(out)
        metadata = {
            MARK: VERSION,
            "classes": json.dumps(self.classes),
            "backbone": self.backbone,
            "precision": self.precision or "",
            "preprocessing": PREPROCESSING,
        }
        with replacing(out) as file:
            file.write(safetensors.numpy.save(vars(self.model), metadata))

    def predict(
        self,
        images: str | Path,
        *,
        backbone: str | None = None,
        device: str = "auto",
        report: Report = silent,
    ) -> Predictions:
        """Label the images in a folder. `backbone` says where the same model is on this machine."""
        embedder = Embedder(backbone or self.backbone, device, self.precision)
        collection, embedded = read_new(collect(Path(images).expanduser()), embedder, report)
        if embedded.features.shape[1] != len(self.model.mean):
            raise CuratorError(
                f"The classifier was trained on '{self.backbone}'. Give that backbone."
            )
        numbers, chances, known = self.model.predict(embedded.features)
        rows = []
        for image, number, chance, fits in zip(
            collection.images, numbers, chances, known, strict=True
        ):
            nearest, confidence = self.classes[number], round(float(chance * fits), 4)
            rows.append(Prediction(image.path, nearest if fits else UNKNOWN, confidence, nearest))
        return Predictions(rows, int((~known).sum()), collection.skipped)
