"""Rebuild the demo's images from Debian's package dataset-fashion-mnist."""

import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

SOURCE = Path("/usr/share/datasets/fashion-mnist")
TARGET = Path(__file__).parents[1] / "assets" / "demo" / "fashion-sample.zip"
# Trousers, dresses, sneakers, bags and ankle boots are left to be found.
LABELLED = {0: "t-shirt", 2: "pullover", 4: "coat", 5: "sandal", 6: "shirt"}
IMAGES_A_CLASS = 120
LABELS_A_CLASS = 50


def read_idx(name: str, header: int) -> np.ndarray:
    return np.frombuffer(gzip.decompress((SOURCE / name).read_bytes()), np.uint8, offset=header)


def main() -> None:
    pixels = read_idx("train-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    classes = read_idx("train-labels-idx1-ubyte.gz", 8)
    chosen = [np.flatnonzero(classes == number)[:IMAGES_A_CLASS] for number in range(10)]
    labelled = sorted(i for number in LABELLED for i in chosen[number][:LABELS_A_CLASS])
    with zipfile.ZipFile(TARGET, "w") as archive:
        for i in np.sort(np.concatenate(chosen)):
            png = io.BytesIO()
            Image.fromarray(pixels[i]).save(png, "PNG", optimize=True)
            archive.writestr(zipfile.ZipInfo(f"images/{i:04}.png"), png.getvalue())
        rows = "".join(f"{i:04}.png,{LABELLED[classes[i]]}\n" for i in labelled)
        archive.writestr(zipfile.ZipInfo("labels.csv"), "path,label\n" + rows)


if __name__ == "__main__":
    main()
