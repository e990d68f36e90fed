import pytest
import torch
from torch.nn import functional as F

from ncdcore.features.views import View


@pytest.mark.parametrize("other_tokens", [0, 1, 5])
def test_a_plain_view_is_the_mean_or_deviation_of_the_patches_alone(other_tokens):
    tokens = torch.randn(2, other_tokens + 49, 8, generator=torch.Generator().manual_seed(0))
    patches = F.layer_norm(tokens[:, other_tokens:], (8,))
    assert torch.allclose(View(1, False).of(tokens), patches.mean(1), atol=1e-4)
    assert torch.allclose(View(1, True).of(tokens), patches.std(1, correction=0), atol=1e-4)


def test_a_central_view_ignores_the_surroundings():
    grids = torch.randn(2, 16, 16, 32, generator=torch.Generator().manual_seed(0))
    grids[1, 2:14, 2:14] = grids[0, 2:14, 2:14]

    def change(view):
        first, second = view.of(grids.flatten(1, 2))
        return (first - second).norm() / first.norm()

    assert change(View(1, False, reach=0.12)) < 0.02 < 0.5 < change(View(1, False))
