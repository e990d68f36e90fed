"""The discovery methods by name.

Each is a package with two modules. `options` holds a frozen dataclass `Options`, and imports
nothing heavy. `engine` holds `fit(problem, options, workspace) -> Result`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ncdcore.errors import CuratorError
from ncdcore.methods.constraints import enforce
from ncdcore.methods.interface import Problem, Result, Workspace


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    trains: bool  # learns features of its own, so each run gets its own map

    @property
    def options_type(self) -> Any:
        return import_module(f"ncdcore.methods.{self.name}.options").Options

    def fit(self, problem: Problem, options: Mapping[str, Any], workspace: Workspace) -> Result:
        engine = import_module(f"ncdcore.methods.{self.name}.engine")
        return enforce(problem, engine.fit(problem, self.options_type(**options), workspace))

    def estimate_seconds(self, images: int, options: Mapping[str, Any], device: str) -> float:
        """How long a method that trains would take here."""
        engine = import_module(f"ncdcore.methods.{self.name}.engine")
        return float(engine.estimate_seconds(images, self.options_type(**options), device))


METHODS = {
    method.name: method
    for method in (
        Method("auto", "Takes seconds and needs no settings.", trains=False),
        Method(
            "selflabel",
            "Tunes the model to your labels and categories. The usual way to train.",
            trains=True,
        ),
        Method(
            "auxssl",
            "Learns from pairs of alike new images. It can also start from random weights.",
            trains=True,
        ),
    )
}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise CuratorError(f"There is no method '{name}'. Choose one of: {', '.join(METHODS)}.")
    return METHODS[name]
