"""auxssl as it is usually written, to compare speeds: a DataLoader, float32, one pass a view."""

import os
from collections.abc import Generator

import torch
from PIL import Image
from torch import Tensor
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

from benchmarks.papers.auxssl import Split
from ncdcore.methods.auxssl import losses, pairs
from ncdcore.methods.auxssl.model import ThreeHeads
from ncdcore.methods.auxssl.settings import Settings
from ncdcore.methods.interface import NONE
from ncdcore.methods.training.resnet import ResNet18

WORKERS = min(os.cpu_count() or 1, 8)


class TwoViews(Dataset[tuple[Tensor, Tensor, int]]):
    def __init__(self, split: Split) -> None:
        self._split = split
        self._augment = transforms.Compose(
            [
                transforms.RandomCrop(32, padding=4, padding_mode="reflect"),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
            ]
        )

    def __len__(self) -> int:
        return len(self._split.train.classes)

    def __getitem__(self, row: int) -> tuple[Tensor, Tensor, int]:
        image, kind = Image.fromarray(self._split.train.pixels[row]), self._split.train.classes[row]
        label = int(kind) if kind < self._split.known else NONE
        return self._augment(image), self._augment(image), label


def plain_steps(
    split: Split, settings: Settings, device: torch.device
) -> Generator[float, None, None]:
    """Train without end, and yield each step's loss."""
    resnet = ResNet18(settings.width, settings.stem_stride)
    model = ThreeHeads(resnet, resnet.dimensions, split.known, split.new).to(device)
    optimiser = torch.optim.SGD(model.parameters(), settings.learning_rate, 0.9, weight_decay=1e-4)
    loader = DataLoader(
        TwoViews(split),
        settings.batch_size,
        shuffle=True,
        drop_last=True,
        num_workers=WORKERS,
        pin_memory=device.type == "cuda",
    )
    while True:
        for batch in loader:
            loss = _loss(model, settings, *(part.to(device) for part in batch))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            yield loss.item()


def _loss(
    model: ThreeHeads, settings: Settings, images: Tensor, others: Tensor, labels: Tensor
) -> Tensor:
    turned = [model(images.rot90(turns, (2, 3)).contiguous()) for turns in range(4)]
    first, second, new = turned[0], model(others), labels == NONE
    clusters, mixed, both_new = model.clusters(first), model.mixed(first), new[:, None] & new
    distances = pairs.squared_distances(first.detach())
    likeness = pairs.neighbour_probabilities(distances, both_new, settings.temperature)
    pair_labels = pairs.pair_targets(pairs.symmetric_similarity(likeness), settings.threshold)
    guesses = losses.pseudo_labels(clusters, model.known, new)
    discovery = (
        losses.pair_loss(clusters, pair_labels, both_new)
        + losses.cross_entropy(mixed, labels)
        + settings.pseudo_label_weight * losses.cross_entropy(mixed, guesses)
        + settings.consistency_weight * losses.consistency_loss(mixed, model.mixed(second), ~new)
        + settings.consistency_weight
        * losses.consistency_loss(clusters, model.clusters(second), new)
    )
    rotation = losses.rotation_loss(model.rotation(torch.cat(turned)))
    return losses.total_loss(discovery, rotation, settings.rotation_weight)
