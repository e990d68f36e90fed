"""Compare a project's ONNX export, run by onnxruntime, with its own `predict`.

python -m benchmarks.onnx_check PROJECT IMAGES
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

from ncdcore import Project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("images", type=Path)
    args = parser.parse_args()
    with Project(args.project) as project, tempfile.TemporaryDirectory() as folder:
        classifier, start = project.classifier(), time.process_time()
        project.export(out := Path(folder, "model.onnx"), "onnx")
        print(f"{out.stat().st_size / 1e6:.0f} MB in {time.process_time() - start:.0f} core-s")
        session = onnxruntime.InferenceSession(out)
    rows = classifier.predict(args.images).rows
    pixels = (np.asarray(Image.open(args.images / row.path).convert("RGB")) for row in rows)
    answers = (session.run(None, {"images": each[None]}) for each in pixels)
    numbers, confidence, unknown = map(np.concatenate, zip(*answers, strict=True))
    same_class = np.array(classifier.classes)[numbers] == [row.nearest for row in rows]
    same_verdict = unknown == [row.label == "unknown" for row in rows]
    both = same_class & same_verdict & ~unknown
    gaps = np.abs(confidence - [row.confidence for row in rows])[both]
    print(f"{len(rows)} images in {classifier.precision}, {unknown.sum()} unknown")
    print(f"same class {same_class.sum()}, same on unknown {same_verdict.sum()}")
    print(f"same label {(same_verdict & (same_class | unknown)).sum()}")
    print(f"confidence differs by {np.median(gaps):.4f} in the median, {gaps.max():.4f} at most")


if __name__ == "__main__":
    main()
