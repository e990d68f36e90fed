"""Tiny models with random weights, each against its own library's way of calling it."""

import json
import threading

import numpy as np
import pytest
import timm
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file

from ncdcore import CuratorError, Settings, check_settings
from ncdcore.features.backbone import load_backbone

PIXELS = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
IMAGES = torch.from_numpy(PIXELS).permute(2, 0, 1)[None] / 255
TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 1,
    "intermediate_size": 16,
}
VIT, SQUARE = {**TINY, "image_size": 32, "patch_size": 8}, {"height": 32, "width": 32}


def saved(folder, model, processor):
    """Return the model, and what its processor makes of the image."""
    model.eval().save_pretrained(folder)
    processor.save_pretrained(folder)
    return model, processor(Image.fromarray(PIXELS), return_tensors="pt")


def agrees(folder, expected):
    backbone = load_backbone(str(folder))
    features, views = backbone.with_views(IMAGES)
    assert views.numel() and torch.equal(views, backbone.with_views(IMAGES)[1])
    for ours in (features, backbone(IMAGES)):
        assert (ours - expected).norm() < 1e-3 * expected.norm()


def test_a_masked_autoencoder_sees_every_patch(tmp_path):
    config, processor = (
        transformers.ViTMAEConfig(**VIT),
        transformers.ViTImageProcessor(size=SQUARE),
    )
    model, inputs = saved(tmp_path, transformers.ViTMAEModel(config), processor)
    model.config.mask_ratio = 0.0
    agrees(tmp_path, model(**inputs).last_hidden_state[:, 0])


def test_mobilevit_gets_blue_first(tmp_path):
    config = transformers.MobileViTConfig(
        hidden_sizes=[8] * 3, neck_hidden_sizes=[8] * 7, image_size=32, initializer_range=0.3
    )
    processor = transformers.MobileViTImageProcessor(size={"shortest_edge": 32}, crop_size=SQUARE)
    model, inputs = saved(tmp_path, transformers.MobileViTModel(config), processor)
    agrees(tmp_path, model(**inputs).pooler_output)


def test_siglip_2_naflex_gets_patches(tmp_path):
    config = transformers.Siglip2Config(
        text_config={**TINY, "vocab_size": 9},
        vision_config={**TINY, "patch_size": 8, "num_patches": 16},
    )
    processor = transformers.Siglip2ImageProcessor(patch_size=8, max_num_patches=16)
    model, inputs = saved(tmp_path, transformers.Siglip2Model(config), processor)
    agrees(tmp_path, model.get_image_features(**inputs).pooler_output)


@pytest.mark.parametrize("safe", [False, True])
def test_a_folder_that_timm_saved(safe, tmp_path):
    model = timm.create_model("test_resnet").eval()
    model.pretrained_cfg = {**model.pretrained_cfg, "input_size": (3, 32, 32)}
    timm.models.save_for_hf(model, tmp_path, safe_serialization=safe)
    mean, std = (torch.tensor(model.pretrained_cfg[key]).view(3, 1, 1) for key in ("mean", "std"))
    features = model.forward_features((IMAGES - mean) / std)
    agrees(tmp_path, model.forward_head(features, pre_logits=True))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Where the hub's cache has the files of example/model. Any request fails the test."""
    folder = tmp_path / "models--example--model"
    (folder / "refs").mkdir(parents=True)
    (folder / "refs/main").write_text(commit := "0" * 40)
    (files := folder / "snapshots" / commit).mkdir(parents=True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    attempts = []

    def refuse(*address, **_):
        attempts.append(address)
        raise OSError("no network")

    monkeypatch.setattr("socket.getaddrinfo", refuse)
    yield files
    for thread in threading.enumerate():
        if "conversion" in thread.name:
            attempts.append(thread.name)
    assert attempts == []


def test_an_open_clip_model_by_the_name_on_its_card(hub):
    import open_clip

    vision = {"layers": 2, "width": 16, "head_width": 8, "patch_size": 8, "image_size": 32}
    text = {"layers": 1, "width": 8, "heads": 1, "vocab_size": 9, "context_length": 4}
    config = {"embed_dim": 8, "vision_cfg": vision, "text_cfg": text}
    model, scale = open_clip.CLIP(**config).eval(), {"mean": [0.2, 0.4, 0.6], "std": [0.3] * 3}
    about = {"model_cfg": config, "preprocess_cfg": scale}
    (hub / "open_clip_config.json").write_text(json.dumps(about))
    with pytest.raises(CuratorError, match=r"no open_clip_model\.safetensors"):
        load_backbone(str(hub))
    save_file(model.state_dict(), hub / "open_clip_model.safetensors")
    pixels = open_clip.image_transform(32, False, **scale)(Image.fromarray(PIXELS))

    agrees("hf-hub:example/model", model.encode_image(pixels[None]))
    assert check_settings(Settings(backbone="hf-hub:example/model")).backbone == "example/model"


def test_bin_weights_on_disk_need_no_network(hub, monkeypatch):
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    model = transformers.ViTModel(transformers.ViTConfig(**VIT))
    _, inputs = saved(hub, model, transformers.ViTImageProcessor(size=SQUARE))
    torch.save(load_file(hub / "model.safetensors"), hub / "pytorch_model.bin")
    (hub / "model.safetensors").unlink()
    agrees("example/model", model(**inputs).pooler_output)


@pytest.mark.parametrize(
    ("lost", "cause"),
    [("preprocessor_config.json", "has no preprocessor"), ("model.safetensors", "safetensors")],
)
def test_a_folder_that_lacks_a_file_is_not_blamed_on_the_connection(lost, cause, tmp_path):
    model = transformers.ViTModel(transformers.ViTConfig(**VIT))
    saved(tmp_path, model, transformers.ViTImageProcessor(size=SQUARE))
    (tmp_path / lost).unlink()
    with pytest.raises(CuratorError, match=cause) as refusal:
        load_backbone(str(tmp_path))
    assert "connection" not in str(refusal.value)
