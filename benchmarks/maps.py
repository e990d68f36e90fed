"""The map's UMAP beside umap-learn's: processor time, and how well each keeps the neighbours.

    python -m benchmarks.maps

It needs Debian's dataset-fashion-mnist, whose pixels are the vectors. umap-learn's times include
its import, and the compilation of whatever numba has not cached.
"""

import io
import time
import warnings

import numpy as np
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from benchmarks.tables import print_header, print_row
from benchmarks.tasks import read_fashion
from ncdcore.explore.maps import DIMENSIONS
from ncdcore.explore.umap import umap


def own(vectors: np.ndarray) -> np.ndarray:
    return umap(vectors, vectors[:, :2])


def umap_learn(vectors: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        from umap import UMAP

        return UMAP(min_dist=0.5, init="pca", random_state=0).fit_transform(vectors)


def fashion(count: int) -> tuple[np.ndarray, np.ndarray]:
    samples = list(read_fashion(count))
    pixels = [np.asarray(Image.open(io.BytesIO(each.content))).ravel() for each in samples]
    return np.array(pixels, np.float32), np.array([each.truth for each in samples])


def long_tail(count: int) -> tuple[np.ndarray, np.ndarray]:
    """100 Gaussian classes, whose sizes follow Zipf's law."""
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, 101)
    classes = rng.choice(100, count, p=shares / shares.sum())
    vectors = rng.normal(size=(100, DIMENSIONS))[classes] + rng.normal(size=(count, DIMENSIONS))
    return vectors.astype(np.float32), classes


def neighbours(points: np.ndarray) -> np.ndarray:
    return NearestNeighbors(n_neighbors=10).fit(points).kneighbors(return_distance=False)


def main() -> None:
    print_header(("data", "images", "layout", "seconds", "neighbours kept, %", "same class, %"))
    for read, count in ((fashion, 1200), (fashion, 10_000), (long_tail, 20_000)):
        vectors, classes = read(count)
        vectors = PCA(DIMENSIONS, random_state=0).fit_transform(vectors)
        true = neighbours(vectors)
        for lay_out in (own, umap_learn):
            started = time.process_time()
            positions = lay_out(vectors)
            seconds, near = time.process_time() - started, neighbours(positions)
            kept = (true[:, :, None] == near[:, None]).any(2).mean()
            alike = (classes[near] == classes[:, None]).mean()
            print_row((read.__name__, count, lay_out.__name__, seconds, 100 * kept, 100 * alike))


if __name__ == "__main__":
    main()
