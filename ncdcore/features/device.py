"""Where a model runs, and in which precision."""

import torch

from ncdcore.errors import CuratorError
from ncdcore.features.defaults import DEFAULT_BACKBONE
from ncdcore.features.int8 import has_fast_int8


def choose_device(name: str = "auto") -> torch.device:
    """Return the named device; `auto` is the first of CUDA, MPS and the CPU that is present."""
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if present:
        present.insert(0, "cuda")
    if torch.backends.mps.is_available():
        present.append("mps")
    present.append("cpu")
    if name == "auto":
        return torch.device(present[0])
    if name not in present:
        raise CuratorError(
            f"This machine has no device '{name}'. Choose one of: auto, {', '.join(present)}."
        )
    return torch.device(name)


def choose_precision(device: torch.device) -> torch.dtype:
    """Return bfloat16 where the hardware computes in it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    elif device.type == "mps":
        native = torch.backends.mps.is_macos_or_newer(14, 0)
    else:
        native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.bfloat16 if native else torch.float32


def embedding_precision(backbone: str, device: torch.device) -> torch.dtype:
    """int8 stands in for bfloat16, with the one backbone whose scores were measured in it."""
    precision = choose_precision(device)
    if precision == torch.float32 and backbone == DEFAULT_BACKBONE and has_fast_int8(device):
        return torch.int8
    return precision
