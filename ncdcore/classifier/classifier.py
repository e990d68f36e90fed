"""A classifier for unseen images that can also say "unknown". It is saved as one file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors
import safetensors.numpy

from ncdcore.classifier.format_1 import LinearModel
from ncdcore.errors import CuratorError
from ncdcore.features.reading import Embedder, read_new
from ncdcore.files.atomic import replacing
from ncdcore.files.ownership import MARK, require_free
from ncdcore.images.collect import collect
from ncdcore.images.decode import PREPROCESSING
from ncdcore.images.look import AUTOMATIC, Look
from ncdcore.images.scan import Skipped
from ncdcore.images.survey import under
from ncdcore.methods.auto.model import Model
from ncdcore.progress import Report, silent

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
    model: Model | LinearModel
    look: Look = AUTOMATIC  # under which it saw its images, and sees new ones

    @classmethod
    def load(cls, path: str | Path) -> "Classifier":
        path = Path(path).expanduser()
        try:
            with safetensors.safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
                if metadata[MARK] not in ("1", "2"):
                    raise CuratorError(
                        f"{path.name} is from a later NCD Curator. Upgrade to use it."
                    )
                model = LinearModel(**tensors) if metadata[MARK] == "1" else Model.of(tensors)
                classes, precision = json.loads(metadata["classes"]), metadata["precision"] or None
                look = Look.of(json.loads(metadata.get("look", "null")))
                return cls(classes, metadata["backbone"], precision, model, look)
        except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
            raise CuratorError(
                f"{path} is neither a project nor a classifier. "
                "Make one with 'ncd export --format model'."
            ) from error

    def save(self, out: str | Path) -> None:
        out = Path(out).expanduser()
        require_free(out)
        metadata = {
            MARK: "2" if isinstance(self.model, Model) else "1",
            "classes": json.dumps(self.classes),
            "backbone": self.backbone,
            "precision": self.precision or "",
            "preprocessing": PREPROCESSING,
            "look": json.dumps(asdict(self.look)),
        }
        with replacing(out) as file:
            file.write(safetensors.numpy.save(self.model.tensors(), metadata))

    def predict(
        self,
        images: str | Path,
        *,
        backbone: str | None = None,
        device: str = "auto",
        report: Report = silent,
    ) -> Predictions:
        """Label the images in a folder. `backbone` says where the same model is on this machine."""
        embedder = Embedder(
            backbone or self.backbone, device, self.precision, views=isinstance(self.model, Model)
        )
        found = under(collect(Path(images).expanduser()), self.look)
        collection, embedded = read_new(found, embedder, report)
        if not self.model.accepts(embedded.features, embedded.views):
            raise CuratorError(
                f"The classifier was trained on '{self.backbone}'. Give that backbone."
            )
        numbers, chances, known = self.model.predict(embedded.features, embedded.views)
        rows = []
        for image, number, chance, fits in zip(
            collection.images, numbers, chances, known, strict=True
        ):
            nearest, confidence = self.classes[number], round(float(chance * fits), 4)
            rows.append(Prediction(image.path, nearest if fits else UNKNOWN, confidence, nearest))
        return Predictions(rows, int((~known).sum()), collection.skipped)
