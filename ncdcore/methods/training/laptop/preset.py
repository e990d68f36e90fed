"""When a method's options mean the preset `laptop`. This module needs no torch."""

from dataclasses import fields
from typing import Any

from ncdcore.errors import CuratorError

PRESET_HELP = (
    "'laptop' tunes the backbone on small images in minutes. It is the default while no setting "
    "but flip is changed."
)


def on_laptop(options: Any) -> bool:
    """Other settings, without the preset's name, are of the networks that follow the paper."""
    return options.preset == "laptop" or _changed(options) <= {"flip"}


def check_laptop(options: Any, unused: tuple[str, ...], variants: tuple[str, ...]) -> None:
    """Refuse the settings and the variants that the preset would ignore."""
    if options.preset != "laptop":
        return
    ignored = [name for name in unused if name in _changed(options)]
    ignored += [f"variant {options.variant}"] * (options.variant in variants)
    if ignored:
        raise CuratorError(f"The preset laptop has no {ignored[0]}. Leave one of the two out.")


def _changed(options: Any) -> set[str]:
    return {each.name for each in fields(options) if getattr(options, each.name) != each.default}
