import pytest
import timm
import torch
import transformers

from ncdcore.methods.training.encoders import Adapter, blocks


@pytest.mark.parametrize(
    ("name", "count", "last"),
    [
        ("resnet18", 8, "layer4.1"),
        ("resnet50", 16, "layer4.2"),
        ("vit_tiny_patch16_224", 12, "blocks.11"),
        ("convnext_atto", 12, "stages.3.blocks.1"),
        ("efficientnet_b0", 16, "blocks.6.0"),
    ],
)
def test_finds_the_blocks_of_timm_models(name, count, last):
    with torch.device("meta"):
        model = timm.create_model(name, num_classes=0)
    assert len(blocks(model)) == count
    assert blocks(model)[-1] is model.get_submodule(last)


def test_finds_the_blocks_of_the_default_architecture():
    with torch.device("meta"):
        model = transformers.Dinov2Model(transformers.Dinov2Config())
    assert [type(block).__name__ for block in blocks(model)] == ["Dinov2Layer"] * 12


def test_the_adapter_starts_as_the_features_at_length_1():
    features = torch.tensor([[3.0, 4.0], [0.0, -2.0]])
    assert torch.allclose(Adapter(2)(features), torch.tensor([[0.6, 0.8], [0, -1]]))
