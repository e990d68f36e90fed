"""The names of backbones, apart from the modules that import torch."""

import re

DEFAULT_BACKBONE = "facebook/dinov2-small"


def plain_name(backbone: str) -> str:
    """Without the prefix that timm's and open_clip's model cards put before it."""
    return re.sub(r"^(hf[-_]hub|local-dir):", "", backbone.strip())
