"""`auto` has one set of defaults for every collection of images."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """There is nothing to set."""
