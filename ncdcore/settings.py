"""The choices behind one run. They are saved with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ncdcore.errors import CuratorError

DEFAULT_BACKBONE = "facebook/dinov2-small"


@dataclass(frozen=True)
class Settings:
    method: str = "auto"
    backbone: str = DEFAULT_BACKBONE
    new_classes: int | None = None
    only_new: bool = False
    device: str = "auto"
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)  # the method's own
    ray: str | None = None  # the address of a cluster to embed on

    def checked(self) -> "Settings":
        """Refuse what cannot work. Saved runs are never checked: they must always open."""
        if self.new_classes is not None and self.new_classes < int(self.only_new):
            raise CuratorError(
                f"The number of new categories must be {int(self.only_new)} or more, "
                f"not {self.new_classes}. Leave it out to have it estimated."
            )
        if not 0 <= self.seed < 2**32:
            raise CuratorError(f"The seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        if not self.backbone.strip():
            raise CuratorError(f"The backbone needs a name, such as {DEFAULT_BACKBONE}.")
        folder = Path(self.backbone).expanduser()
        backbone = str(folder.resolve()) if folder.is_dir() else self.backbone.strip()
        return replace(self, backbone=backbone, options=_typed_options(self.method, self.options))


def _typed_options(method: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Check the options against the method, and turn text from a command line into values."""
    from pydantic import TypeAdapter, ValidationError

    from ncdcore.methods.registry import find_method

    options_type = find_method(method).options_type
    names = [option.name for option in fields(options_type)]
    if unknown := [name for name in options if name not in names]:
        remedy = f"Its settings are: {', '.join(names)}." if names else "It has none."
        raise CuratorError(f"The method '{method}' has no setting '{unknown[0]}'. {remedy}")
    try:
        typed = TypeAdapter(options_type).validate_python(options)
    except ValidationError as error:
        fault = error.errors()[0]
        raise CuratorError(
            f"The setting '{fault['loc'][0]}' cannot be {fault['input']!r}. {fault['msg']}."
        ) from error
    return {name: getattr(typed, name) for name in options}
