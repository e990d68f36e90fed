"""How a training step runs on a device: precision, memory layout and compilation."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ncdcore.errors import CuratorError
from ncdcore.features.device import choose_device, choose_precision

# Compiling takes about a minute, and can save only a few milliseconds a step.
STEPS_WORTH_COMPILING = 10_000

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
WIDEST_CHANNEL_BLOCK = 16  # oneDNN works on 8 channels at a time with AVX2, and 16 with AVX-512.
Model = TypeVar("Model", bound=nn.Module)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: torch.dtype  # of convolutions and matrix products; weights and losses are float32

    @classmethod
    def named(cls, name: str) -> "Hardware":
        device = choose_device(name)
        return cls(device, choose_precision(device))

    @property
    def is_cuda(self) -> bool:
        return self.device.type == "cuda"

    @property
    def memory(self) -> float:
        """Of a CUDA device, in bytes. Others share the machine's, and are given no limit."""
        if self.is_cuda:
            return torch.cuda.get_device_properties(self.device).total_memory
        return math.inf

    def autocast(self) -> AbstractContextManager[Any]:
        if self.precision == torch.float32:
            return nullcontext()
        return torch.autocast(self.device.type, self.precision)

    def place(self, model: Model) -> Model:
        """Move a model to the device, with its convolutions channels-last.

        Not on MPS, where BatchNorm's backward pass fails on such inputs, or gives wrong gradients
        (pytorch issue 175189). On a CPU, not for a strided 1x1 convolution of few channels, whose
        backward pass then writes beyond its memory (oneDNN issue 6035).
        """
        for layer in model.modules():
            if self._needs_channels_first(layer):
                layer.register_forward_pre_hook(lambda _, inputs: inputs[0].contiguous())
            elif isinstance(layer, nn.Conv2d) and self.device.type != "mps":
                layer.weight.data = layer.weight.data.to(memory_format=torch.channels_last)
        return model.to(self.device)

    def _needs_channels_first(self, layer: nn.Module) -> bool:
        if self.device.type == "cpu" and isinstance(layer, nn.Conv2d):
            strided = layer.kernel_size == (1, 1) and layer.stride != (1, 1)
            return strided and layer.in_channels < WIDEST_CHANNEL_BLOCK
        return self.device.type == "mps" and isinstance(layer, nn.BatchNorm2d)

    def send(self, values: np.ndarray | Tensor) -> Tensor:
        """Copy to the device without waiting for the work that is queued there."""
        tensor = torch.as_tensor(values)
        if self.is_cuda:
            return tensor.contiguous().pin_memory().to(self.device, non_blocking=True)
        return tensor.to(self.device)

    def sgd(self, groups: Any, weight_decay: float, nesterov: bool = False) -> torch.optim.SGD:
        return torch.optim.SGD(
            groups,
            momentum=0.9,
            weight_decay=weight_decay,
            nesterov=nesterov,
            foreach=self.device.type != "mps",
        )

    def compile_if_it_pays(
        self, function: Callable[Arguments, Returned], steps: int
    ) -> Callable[Arguments, Returned]:
        if self.is_cuda and steps >= STEPS_WORTH_COMPILING:
            return compiled(function)
        return function

    def wait(self) -> None:
        """Return when the queued work is done."""
        if self.device.type != "cpu":
            torch.accelerator.synchronize(self.device)

    @contextmanager
    def training(self, seed: int, remedy: str) -> Iterator[None]:
        """Seed the random numbers, and turn a lack of memory into advice."""
        try:
            with (
                torch.random.fork_rng([self.device] if self.is_cuda else []),
                deterministic_cuda() if self.is_cuda else nullcontext(),
            ):
                reseed(seed)
                yield
        except (RuntimeError, MemoryError) as error:
            if not _is_out_of_memory(error):
                raise
            place = "computer" if self.device.type == "cpu" else "GPU"
            raise CuratorError(f"The {place} ran out of memory in training. {remedy}") from error


@contextmanager
def deterministic_cuda() -> Iterator[None]:
    """Kernels that add up in a fixed order, as PyTorch's notes on reproducibility prescribe.

    An operation that has no such kernel warns, and runs.
    """
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    mode, tuning = torch.get_deterministic_debug_mode(), torch.backends.cudnn.benchmark
    torch.set_deterministic_debug_mode("warn")
    torch.backends.cudnn.benchmark = False  # Timing picks other kernels from run to run.
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(mode)
        torch.backends.cudnn.benchmark = tuning


def reseed(*key: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence([n % 2**32 for n in key]).generate_state(1)[0]))


def compiled(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Compile a function; it runs as it is on a machine without Triton or a C compiler."""
    from torch._dynamo.exc import TorchDynamoException  # Takes a second to import.

    current = torch.compile(function, dynamic=False)

    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        nonlocal current
        try:
            return current(*args, **kwargs)
        except TorchDynamoException:
            current = function
            return function(*args, **kwargs)

    return call


def _is_out_of_memory(error: Exception) -> bool:
    """Only CUDA's allocator has an error type; the CPU's and Apple's are known by their words."""
    words = ("out of memory", "can't allocate memory", "not enough memory")
    typed = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return typed or any(phrase in str(error) for phrase in words)
