"""The default backbone's name, apart from the modules that import torch."""

DEFAULT_BACKBONE = "facebook/dinov2-small"
