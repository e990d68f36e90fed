import torch
from torch.nn import functional as F

from ncdcore.features.token_merging import Tokens


def merge(tokens, count):
    return tokens.merged(count, tokens.values, torch.ones(tokens.values.shape[:2]))


def test_merging_copies_changes_neither_the_patches_nor_the_attention():
    torch.manual_seed(0)
    values = torch.randn(2, 13, 8)
    values[0, 1:7], values[1, 7:] = values[0, 1], values[1, 7]

    merged = merge(merge(Tokens(values), 3), 1)

    assert merged.values.shape == (2, 9, 8)
    assert torch.allclose(merged.unmerged(), values, atol=1e-6)
    whole, short = values[:, None], merged.values[:, None]
    expected = F.scaled_dot_product_attention(whole[:, :, :1], whole, whole)
    found = F.scaled_dot_product_attention(short[:, :, :1], short, short, merged.attention_bias())
    assert torch.allclose(found, expected, atol=1e-5)


def test_a_token_that_gets_attention_is_spared():
    values = torch.tensor([[[5, 5], [1, 0.1], [1, 0], [0.2, 1], [0, 1]]])
    for attention, sizes in (([1, 1, 1, 1, 1], [1, 2, 1, 1]), ([1, 99, 99, 1, 1], [1, 1, 1, 2])):
        merged = Tokens(values).merged(1, values, torch.tensor([attention], dtype=torch.float))
        assert merged.sizes.tolist() == [sizes]
