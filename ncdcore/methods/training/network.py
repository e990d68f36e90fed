"""What a run learned: how to build its network, and the weights that training changed."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np

Kind = Literal["adapter", "last-blocks", "backbone", "resnet18", "small-backbone"]
_ARCHITECTURE = "architecture"


@dataclass(frozen=True)
class Architecture:
    kind: Kind
    side: int = 0  # at which images are read; 0 if it takes the frozen features instead
    width: int = 0  # of a ResNet-18
    stem_stride: int = 0
    turns: bool = False  # whether a quarter turn keeps an image's class
    flips: bool = False  # and whether a mirror does


@dataclass(frozen=True)
class Network:
    """`applying.tuned_features` runs it. This module needs no torch."""

    architecture: Architecture
    weights: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, tensors: Mapping[str, np.ndarray]) -> "Network":
        """The reverse of `tensors`."""
        weights = dict(tensors)
        return cls(Architecture(**json.loads(weights.pop(_ARCHITECTURE).tobytes())), weights)

    def tensors(self) -> dict[str, np.ndarray]:
        described = json.dumps(asdict(self.architecture)).encode()
        return {**self.weights, _ARCHITECTURE: np.frombuffer(described, np.uint8)}
