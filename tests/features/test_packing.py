import numpy as np
import pytest
import torch

from ncdcore.features.packing import compact, expanded, pack, unpack
from ncdcore.features.views import stacked
from ncdcore.numerics.vectors import unit


@pytest.mark.parametrize(
    ("width", "least"),
    [(384, 0.99999), (1534, 0.99999), (1535, 0.9999), (2048, 0.9999), (4096, 0.99), (7392, 0.9)],
)
def test_features_of_any_width_fit_in_4_kb_with_their_views(width, least):
    random = np.random.default_rng(0)
    features = random.laplace(size=(3, width)).astype(np.float32)
    views = stacked(list(torch.rand(4, 3, width)), width).half().numpy()

    blobs = list(map(pack, features, views))
    final, further = unpack(blobs)

    assert len(blobs[0]) <= 4096
    assert np.array_equal(further, views)
    assert (unit(final) * unit(features)).sum(1).min() > least
    saved = compact(final)  # the project's copy
    assert saved[0].nbytes + views[0].nbytes <= 4096
    assert np.allclose(expanded(saved), final, rtol=0.01, atol=0.01)
