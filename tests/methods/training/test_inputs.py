import numpy as np
import pytest
import torch

from ncdcore.errors import CuratorError
from ncdcore.methods.interface import Workspace
from ncdcore.methods.training import inputs
from ncdcore.methods.training.augment import random_crops, rotations, to_floats
from ncdcore.methods.training.hardware import Hardware
from ncdcore.methods.training.inputs import Framing, PixelInputs

IMAGE = np.arange(6 * 6 * 3, dtype=np.uint8).reshape(6, 6, 3)


@pytest.mark.parametrize(("size", "padding"), [(6, 2), (4, 0)])
@pytest.mark.parametrize("flip", [False, True])
def test_the_crops_are_exactly_the_windows_of_the_padded_image(size, padding, flip):
    torch.manual_seed(0)
    padded = np.pad(IMAGE, ((padding, padding), (padding, padding), (0, 0)), "reflect")
    corners = range(len(padded) - size + 1)
    windows = [padded[y : y + size, x : x + size] for y in corners for x in corners]
    windows += [window[:, ::-1] for window in windows] * flip
    crops = random_crops(torch.from_numpy(IMAGE).expand(1000, 6, 6, 3), size, padding, flip)
    assert {crop.tobytes() for crop in crops.numpy()} == {window.tobytes() for window in windows}


def test_rotations_come_in_blocks():
    images = np.stack([IMAGE, 255 - IMAGE])
    expected = [np.rot90(image, turns) for turns in (1, 2, 3) for image in images]
    assert np.array_equal(rotations(torch.from_numpy(images)), expected)


def test_floats_are_channels_last():
    floats = to_floats(torch.from_numpy(np.stack([IMAGE, IMAGE])))
    assert floats.is_contiguous(memory_format=torch.channels_last)
    assert floats[0, 2, 0, 1] == pytest.approx(IMAGE[0, 1, 2] / 255)


@pytest.mark.parametrize(
    ("device_bytes", "host_bytes", "rows_read"),
    [(10**9, 10**9, 100), (0, 10**9, 100), (0, 0, 5)],
    ids=["on the device", "in memory", "streamed"],
)
def test_batches_are_the_same_wherever_images_are_kept(
    device_bytes, host_bytes, rows_read, toy, monkeypatch
):
    monkeypatch.setattr(inputs, "_device_bytes", lambda _: device_bytes)
    monkeypatch.setattr(inputs, "HOST_BYTES", host_bytes)
    read = []
    workspace = Workspace(pixels=lambda rows, side: read.extend(rows) or toy.pixels(rows, side))
    pixels = PixelInputs(100, Framing.shifted(16, True), workspace, Hardware.named("cpu"))
    order = [torch.tensor([99, 3, 40]), torch.tensor([7, 3])]
    for wanted, (rows, batch) in zip(order, pixels.batches(order), strict=True):
        assert torch.equal(rows, wanted)
        assert np.array_equal(batch, toy.images[wanted])
    assert len(read) == rows_read


def test_training_on_pixels_needs_them():
    with pytest.raises(CuratorError, match="use the adapter"):
        PixelInputs(1, Framing.shifted(16, True), Workspace(), Hardware.named("cpu"))
