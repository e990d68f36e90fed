"""Other ways to embed files with the default backbone. Each returns images a second."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic
from PIL import Image

from ncdcore.features.backbone import load_backbone
from ncdcore.features.defaults import DEFAULT_BACKBONE
from ncdcore.images.decode import load_image, square_pixels

PLAIN_BATCH = 32
SIDE = 224


def plain_rate(paths: list[Path], device: torch.device) -> float:
    processor = transformers.AutoImageProcessor.from_pretrained(DEFAULT_BACKBONE)
    model = transformers.AutoModel.from_pretrained(DEFAULT_BACKBONE).to(device).eval()
    started = time.perf_counter()
    with torch.inference_mode():
        for start in range(0, len(paths), PLAIN_BATCH):
            images = [Image.open(path).convert("RGB") for path in paths[start:][:PLAIN_BATCH]]
            model(**processor(images, return_tensors="pt").to(device)).pooler_output.cpu()
    return len(paths) / (time.perf_counter() - started)


def onnx_sessions() -> dict[str, onnxruntime.InferenceSession]:
    """In float32 and dynamic int8. A call takes one image, so no image affects another's scale."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        whole, rounded = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        image = torch.zeros(1, 3, SIDE, SIDE)
        torch.onnx.export(
            load_backbone(DEFAULT_BACKBONE), (image,), whole, external_data=False, verbose=False
        )
        quantize_dynamic(whole, rounded, ["MatMul"], per_channel=True, reduce_range=True)
        return {path.stem: onnxruntime.InferenceSession(path, options) for path in (whole, rounded)}


def onnx_features(session: onnxruntime.InferenceSession, path: Path) -> np.ndarray:
    pixels = square_pixels(load_image(path, SIDE), SIDE).transpose(2, 0, 1)[None]
    return session.run(None, {session.get_inputs()[0].name: pixels / np.float32(255)})[0][0]


def onnx_rate(session: onnxruntime.InferenceSession, paths: list[Path]) -> float:
    """Each core takes its own images, as in the product."""
    started = time.perf_counter()
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        list(pool.map(lambda path: onnx_features(session, path), paths))
    return len(paths) / (time.perf_counter() - started)
