"""Find the categories nobody has named yet in a folder of images."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ncdcore.errors import CuratorError
    from ncdcore.project import Project

__all__ = ["CuratorError", "Project"]

_HOMES = {"CuratorError": "ncdcore.errors", "Project": "ncdcore.project"}


def __getattr__(name: str) -> object:
    """Import on first use, so that `ncdcore.methods` runs with only its own dependencies."""
    if name not in _HOMES:
        raise AttributeError(f"module 'ncdcore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
