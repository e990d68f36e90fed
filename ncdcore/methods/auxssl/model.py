"""One feature extractor under three linear heads."""

import torch
from torch import Tensor, nn

# Pretrained encoders give features of length 1; at this length a linear head can become confident.
PRETRAINED_LENGTH = 4.0
STARTING_TEMPERATURE = 0.1


class ThreeHeads(nn.Module):
    def __init__(
        self, encoder: nn.Module, dimensions: int, known: int, new: int, scale: float = 1.0
    ) -> None:
        super().__init__()
        self.encoder, self.known, self.new, self.scale = encoder, known, new, scale
        self.clusters = nn.Linear(dimensions, new)  # fc1
        self.mixed = nn.Linear(dimensions, known + new)  # fc2
        self.rotation = nn.Linear(dimensions, 4)  # fc3

    def forward(self, inputs: Tensor) -> Tensor:
        return self.scale * self.encoder(inputs).float()

    @torch.no_grad()
    def start_from(self, centres: Tensor) -> None:
        """Make the heads nearest-centre classifiers. A class with a centre of 0 stays random."""
        weights = centres / (self.scale * STARTING_TEMPERATURE)
        for head, rows in ((self.mixed, weights), (self.clusters, weights[self.known :])):
            head.weight.copy_(torch.where(rows.any(1, keepdim=True), rows, head.weight))
            head.bias.zero_()
