"""What a network is fed: cached features or pixels, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from ncdcore.errors import CuratorError
from ncdcore.methods.interface import Workspace
from ncdcore.methods.training.augment import random_crops, to_floats
from ncdcore.methods.training.hardware import Hardware
from ncdcore.progress import Progress

FEATURE_DROPOUT = 0.2  # Stands in for augmentation where there are no pixels.
RESIDENT_SHARE = 0.25  # of a GPU's free memory; the rest is for activations
HOST_BYTES = 2 * 2**30  # Beyond this, images are decoded again for every batch.
READ_CHUNK = 512  # images decoded between two reports of progress


class Inputs(Protocol):
    def __len__(self) -> int: ...

    def batches(self, order: Sequence[Tensor]) -> Iterator[tuple[Tensor, Tensor]]:
        """For each tensor of rows on the host, yield the rows and their data on the device."""

    def augment(self, batch: Tensor) -> Tensor:
        """Return a random view of each sample."""

    def prepare(self, batch: Tensor) -> Tensor:
        """Turn samples or their views into the network's input."""


class FeatureInputs:
    def __init__(self, features: np.ndarray, centre: np.ndarray, hardware: Hardware) -> None:
        self._features = hardware.send(features.astype(np.float32))
        self._centre, self._hardware = hardware.send(centre), hardware

    def __len__(self) -> int:
        return len(self._features)

    def batches(self, order: Sequence[Tensor]) -> Iterator[tuple[Tensor, Tensor]]:
        return _resident_batches(self._features, order, self._hardware)

    def augment(self, batch: Tensor) -> Tensor:
        return torch.where(torch.rand_like(batch) >= FEATURE_DROPOUT, batch, self._centre)

    def prepare(self, batch: Tensor) -> Tensor:
        return batch


@dataclass(frozen=True)
class Framing:
    """Images are kept at `side`; a view is a crop of `size` after mirroring `padding` pixels."""

    side: int
    size: int
    padding: int
    flip: bool

    @classmethod
    def shifted(cls, size: int, flip: bool) -> "Framing":
        """A shift of up to 4 pixels in 32."""
        return cls(size, size, size // 8, flip)

    @classmethod
    def cropped(cls, size: int, flip: bool) -> "Framing":
        """A crop of 224 pixels from 256."""
        return cls(size * 8 // 7, size, 0, flip)


class PixelInputs:
    """Images as bytes: on the device if they fit, else in memory, else read for each batch."""

    def __init__(
        self, count: int, framing: Framing, workspace: Workspace, hardware: Hardware
    ) -> None:
        if workspace.pixels is None:
            raise CuratorError("This network trains on the images. Without them, use the adapter.")
        read = workspace.pixels
        self._count, self._framing, self._hardware = count, framing, hardware
        self._read: Callable[[np.ndarray], np.ndarray] = lambda rows: read(rows, framing.side)
        self._resident: Tensor | None = None
        size = count * framing.side**2 * 3
        if size <= _device_bytes(hardware):
            self._resident = self._read_all(hardware.device, workspace)
        elif size <= HOST_BYTES:
            self._read = self._read_all(torch.device("cpu"), workspace).numpy().__getitem__

    def __len__(self) -> int:
        return self._count

    def batches(self, order: Sequence[Tensor]) -> Iterator[tuple[Tensor, Tensor]]:
        if self._resident is not None:
            return _resident_batches(self._resident, order, self._hardware)
        return self._streamed_batches(order)

    def augment(self, batch: Tensor) -> Tensor:
        return random_crops(batch, self._framing.size, self._framing.padding, self._framing.flip)

    def prepare(self, batch: Tensor) -> Tensor:
        return to_floats(batch)

    def _read_all(self, device: torch.device, workspace: Workspace) -> Tensor:
        side = self._framing.side
        images = torch.empty(self._count, side, side, 3, dtype=torch.uint8, device=device)
        for start in range(0, self._count, READ_CHUNK):
            workspace.report(Progress("Reading the images", start, self._count))
            stop = min(start + READ_CHUNK, self._count)
            images[start:stop] = torch.from_numpy(self._read(np.arange(start, stop)))
        return images

    def _streamed_batches(self, order: Sequence[Tensor]) -> Iterator[tuple[Tensor, Tensor]]:
        """Read the next batch while the caller works on this one."""
        with ThreadPoolExecutor(1) as pool:
            upcoming = pool.submit(self._read, order[0].numpy())
            for number, rows in enumerate(order, 1):
                images = upcoming.result()
                if number < len(order):
                    upcoming = pool.submit(self._read, order[number].numpy())
                yield self._hardware.send(rows), self._hardware.send(images)


def _resident_batches(
    data: Tensor, order: Sequence[Tensor], hardware: Hardware
) -> Iterator[tuple[Tensor, Tensor]]:
    for rows in hardware.send(torch.cat(list(order))).split([len(rows) for rows in order]):
        yield rows, data[rows]


def _device_bytes(hardware: Hardware) -> float:
    if hardware.is_cuda:
        return RESIDENT_SHARE * torch.cuda.mem_get_info(hardware.device)[0]
    return HOST_BYTES
