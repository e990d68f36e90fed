"""Which kinds of matrix product a CPU has fast instructions for."""

import torch


def has_fast_int8(device: torch.device) -> bool:
    """AVX-512 VNNI, the only kind on which torch's signed product is fast."""
    return _vectors(device) == "AVX512" and torch.cpu._is_vnni_supported()


def has_fast_uint8(device: torch.device) -> bool:
    return _vectors(device) in ("AVX2", "AVX512") and torch.backends.mkldnn.is_available()


def has_amx(device: torch.device) -> bool:
    """ONEDNN_MAX_CPU_ISA can turn it off too."""
    return (
        _vectors(device) == "AVX512"
        and torch.cpu._is_amx_tile_supported()
        and torch.backends.mkldnn.is_available()
        and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


def _vectors(device: torch.device) -> str:
    """The instructions that torch uses, which ATEN_CPU_CAPABILITY can limit."""
    return torch.backends.cpu.get_cpu_capability() if device.type == "cpu" else ""
