"""A run's encoder with a kernel classifier on top: all that is needed to label further images."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from ncdcore.methods.auto.confidence import Calibration
from ncdcore.methods.auto.detector import Detector, least_fit
from ncdcore.methods.auto.encoder import Encoder
from ncdcore.methods.auto.engine import BLOCK, Sample
from ncdcore.methods.auto.self_training import Head, self_train
from ncdcore.methods.interface import Problem


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    head: Head
    calibration: Calibration
    detector: Detector
    least_fit: np.ndarray  # (1,) An image to which the detector gives less is unknown.

    @classmethod
    def of(cls, tensors: Mapping[str, np.ndarray]) -> "Model":
        """The reverse of `tensors`."""
        return _built(cls, tensors)

    def tensors(self) -> dict[str, np.ndarray]:
        """Every array under its path, such as "detector.head.landmarks"."""
        return _flattened(self)

    def accepts(self, features: np.ndarray, views: np.ndarray | None) -> bool:
        frozen = self.detector.encoder
        further = views[0].size if views is not None and frozen.uses_views else 0
        return features.shape[1] + further == len(frozen.mean)

    def predict(
        self, features: np.ndarray, views: np.ndarray | None, tuned: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each image's likeliest class, the confidence in it, and whether it fits at all."""
        blocks = []
        for start in range(0, len(features), BLOCK):
            rows = slice(start, start + BLOCK)
            frozen = features[rows], None if views is None else views[rows]
            points = self.encoder.embed(*frozen, None if tuned is None else tuned[rows])
            scores = self.head.scores(points)
            sure = self.calibration.confidence(points, scores, scores.argmax(1))
            blocks.append((scores.argmax(1), sure, self.detector.fit(*frozen) >= self.least_fit))
        likeliest, sure, fits = map(np.concatenate, zip(*blocks, strict=True))
        return likeliest, sure, fits


def fit_model(problem: Problem, encoder: Encoder) -> Model:
    """`problem.previous` holds the class of every image."""
    part = Sample.of(problem).problem
    assert part.previous is not None
    trained = self_train(part, encoder.encode(part), part.previous, rounds=0)
    frozen = replace(part, tuned=None)
    detector, least = Detector.learn(frozen), np.array([least_fit(frozen)], np.float32)
    return Model(encoder, trained.head, trained.calibration, detector, least)


def _flattened(part: Any, prefix: str = "") -> dict[str, np.ndarray]:
    tensors: dict[str, np.ndarray] = {}
    for name, value in vars(part).items():
        if is_dataclass(value):
            tensors |= _flattened(value, f"{prefix}{name}.")
        else:
            tensors[prefix + name] = np.ascontiguousarray(value)
    return tensors


def _built(kind: Any, tensors: Mapping[str, np.ndarray], prefix: str = "") -> Any:
    paths = [(each.type, prefix + each.name) for each in fields(kind)]
    return kind(*(_built(t, tensors, f"{p}.") if is_dataclass(t) else tensors[p] for t, p in paths))
