"""Merge alike tokens of a transformer, so that its later blocks have fewer (Bolya et al. 2023)."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F


@dataclass(frozen=True)
class Tokens:
    """The class token comes first, and is never merged."""

    values: Tensor  # (B, T, D)
    sizes: Tensor | None = None  # (B, T) how many patches each stands for; None before any merge
    owners: Tensor | None = None  # (B, T at first) the token that each first one has become

    def unmerged(self) -> Tensor:
        """A token for each patch again."""
        if self.owners is None:
            return self.values
        return self.values.gather(1, self.owners[..., None].expand(-1, -1, self.values.shape[2]))

    def attention_bias(self) -> Tensor | None:
        """With it, a token gets the attention that all its patches would."""
        return None if self.sizes is None else self.sizes.log()[:, None, None]

    def merged(self, count: int, normalised: Tensor, attention: Tensor) -> "Tokens":
        """Average `count` tokens at odd places into tokens at even ones.

        The cheapest pairs go. The cost is Ward's, on the directions of the `normalised` values
        (B, T, D), and rises with the class token's `attention` (B, T), which spares the subject.
        """
        images, length, width = self.values.shape
        sizes = attention.new_ones(images, length) if self.sizes is None else self.sizes
        (size, other_size), (weight, other_weight) = (
            _pairs(sizes),
            _pairs((attention / sizes).sqrt()),
        )
        directions = F.normalize(normalised, dim=2)
        distance = 1 - directions[:, 1::2] @ directions[:, 2::2].mT
        costs = distance * size * other_size / (size + other_size) * (weight + other_weight)
        least, partners = costs.min(2)
        chosen = least.topk(count, largest=False).indices
        sources, targets = 1 + 2 * chosen, 2 + 2 * partners.gather(1, chosen)

        places = torch.ones_like(sizes, dtype=torch.long).scatter_(1, sources, 0).cumsum(1) - 1
        places.scatter_(1, sources, places.gather(1, targets))
        totals = sizes.new_zeros(images, length - count).scatter_add_(1, places, sizes)
        shares = self.values * (sizes / totals.gather(1, places))[..., None]
        values = shares.new_zeros(images, length - count, width)
        values.scatter_add_(1, places[..., None].expand_as(shares), shares)
        return Tokens(
            values, totals, places if self.owners is None else places.gather(1, self.owners)
        )


def _pairs(each: Tensor) -> tuple[Tensor, Tensor]:
    """(B, T) -> those at odd places (B, T/2, 1), and those at even ones (B, 1, T/2)"""
    return each[:, 1::2, None], each[:, None, 2::2]
