"""CIFAR-10, CIFAR-100 and SVHN as arrays, split into known and new classes as in the paper."""

import io
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from torchvision import datasets

# name -> (known classes, new classes, preset); the known classes are the first ones
PROTOCOLS = {
    "cifar10": (5, 5, "cifar10"),
    "cifar10-jpeg": (5, 5, "cifar10"),
    "cifar100": (80, 20, "cifar100"),
    "svhn": (5, 5, "svhn"),
}


@dataclass(frozen=True)
class Images:
    pixels: np.ndarray  # (N, 32, 32, 3) uint8
    classes: np.ndarray  # (N,)

    def sample(self, count: int | None) -> "Images":
        """A random subset, the same for every run."""
        rows = np.random.default_rng(0).permutation(len(self.classes))[:count]
        return Images(self.pixels[rows], self.classes[rows])

    def read(self, rows: np.ndarray, side: int) -> np.ndarray:
        if side == self.pixels.shape[1]:
            return self.pixels[rows]
        return np.stack(
            [np.asarray(Image.fromarray(image).resize((side, side))) for image in self.pixels[rows]]
        )


def load(name: str, data: Path) -> tuple[Images, Images]:
    """Return the training and the test set. torchvision downloads into `data` what is missing."""
    if name == "cifar10-jpeg":
        return _jpeg_copy(data)
    return _torchvision(name, data, "train"), _torchvision(name, data, "test")


def _torchvision(name: str, root: Path, part: str) -> Images:
    if name == "svhn":
        digits = datasets.SVHN(root, part, download=True)
        return Images(digits.data.transpose(0, 2, 3, 1), digits.labels)
    kind = datasets.CIFAR10 if name == "cifar10" else datasets.CIFAR100
    cifar = kind(root, train=part == "train", download=True)
    return Images(cifar.data, np.array(cifar.targets))


def _jpeg_copy(data: Path) -> tuple[Images, Images]:
    """Read PART/CLASS/FILE from an archive or a folder."""
    files = sorted(_members(data))
    parts, names = np.array([path[-3:-1] for path, _ in files]).T
    images = (Image.open(io.BytesIO(content)).convert("RGB") for _, content in files)
    pixels = np.stack([np.asarray(image) for image in images])
    classes = np.unique(names, return_inverse=True)[1]
    train, test = parts == "train", parts == "test"
    return Images(pixels[train], classes[train]), Images(pixels[test], classes[test])


def _members(data: Path) -> Iterator[tuple[tuple[str, ...], bytes]]:
    if data.is_dir():
        yield from ((path.parts, path.read_bytes()) for path in data.glob("*/*/*.jp*g"))
        return
    with tarfile.open(data, "r|*") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                yield Path(member.name).parts, file.read()
