"""Where a model runs, and in which precision."""

import logging

import torch

from ncdcore.errors import CuratorError
from ncdcore.features.defaults import DEFAULT_BACKBONE
from ncdcore.features.instructions import has_amx, has_fast_int8, has_fast_uint8


def choose_device(name: str = "auto") -> torch.device:
    """Return the named device; `auto` is the first of CUDA, MPS and the CPU that works."""
    present = present_devices()
    if name != "auto" and name not in present:
        raise CuratorError(
            f"This machine has no device '{name}'. Choose one of: auto, {', '.join(present)}."
        )
    chosen = present[0] if name == "auto" else name
    if not (fault := _fault(chosen)):
        return torch.device(chosen)
    if name != "auto":
        raise CuratorError(
            f"The device '{name}' cannot start ({fault}). Check its driver, or choose the CPU."
        )
    logging.getLogger(__name__).warning("The CPU is used: %s cannot start (%s).", chosen, fault)
    return torch.device("cpu")


def present_devices() -> list[str]:
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if present:
        present.insert(0, "cuda")
    if torch.backends.mps.is_available():
        present.append("mps")
    return [*present, "cpu"]


def _fault(device: str) -> str:
    """A GPU is counted even if its driver is too old, or this torch has no kernels for it."""
    try:
        torch.zeros(1, device=device).add_(1).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0]
    return ""


def choose_precision(device: torch.device) -> torch.dtype:
    """Return bfloat16 where the hardware computes in it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    elif device.type == "mps":
        native = torch.backends.mps.is_macos_or_newer(14, 0)
    else:
        native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
        native &= torch.backends.cpu.get_cpu_capability() == "AVX512"  # A user can turn it off.
    return torch.bfloat16 if native else torch.float32


def embedding_precision(backbone: str, device: torch.device) -> torch.dtype:
    """Integers on a CPU, with the one backbone whose scores were measured in them.

    uint8 also merges tokens. A CPU with AMX keeps bfloat16, for which it has a matrix unit.
    """
    precision = choose_precision(device)
    if backbone != DEFAULT_BACKBONE or has_amx(device):
        return precision
    if precision == torch.float32 and has_fast_int8(device):
        return torch.int8
    return torch.uint8 if has_fast_uint8(device) else precision
