"""The fitted weights of `auto`. `python -m benchmarks.discovery.fit` writes weights.json."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

Terms = dict[str, np.ndarray]  # the inputs of a linear model, by name


@dataclass(frozen=True)
class Weights:
    merge: Mapping[str, float]  # two clusters are one category
    match: Mapping[str, float]  # a cluster is a known class
    confidence: Mapping[str, float]  # an image is in the right category


def weighted_sum(weights: Mapping[str, float], terms: Terms) -> np.ndarray:
    return sum((weights[name] * value for name, value in terms.items()), np.array(weights["bias"]))


FITTED = Weights(**json.loads((files(__package__) / "weights.json").read_bytes()))
