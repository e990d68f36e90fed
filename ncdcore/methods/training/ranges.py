"""Checks for the fields of a method's options. Imports nothing heavy."""

from typing import Any, Literal, get_args, get_origin, get_type_hints

from ncdcore.errors import CuratorError


def check_range(options: Any, name: str, low: float, high: float) -> None:
    value = getattr(options, name)
    if value is not None and not low <= value <= high:
        raise CuratorError(f"{name} must be between {low:g} and {high:g}, but is {value}.")


def check_choices(options: Any) -> None:
    """Check every field whose type is a Literal, or a Literal or None."""
    for name, hint in get_type_hints(type(options)).items():
        value, arms = getattr(options, name), (hint, *get_args(hint))
        choices = [item for arm in arms if get_origin(arm) is Literal for item in get_args(arm)]
        if choices and value not in choices and not (value is None and type(None) in arms):
            raise CuratorError(f"{name} must be one of {', '.join(choices)}, but is {value!r}.")
