import numpy as np

from ncdcore.numerics.rows import Vectors
from ncdcore.numerics.vectors import one_hot, unit
from ncdcore.review.centres import Centres

POINTS = unit(np.random.default_rng(0).normal(size=(5000, 8))).astype(np.float32)


class Counted(Vectors):
    read = 0

    def __getitem__(self, rows):
        self.read += len(found := super().__getitem__(rows))
        return found


def test_sums_follow_the_images_that_move_and_read_no_other():
    rng, vectors = np.random.default_rng(0), Counted(POINTS)
    centres, groups = Centres(vectors), rng.integers(0, 3, 5000)
    centres.sums(groups, 3)
    for moved, target, total in ((np.arange(40), 4, 5), (np.arange(30, 90), -1, 5), ([], 0, 5)):
        groups[moved], vectors.read = target, 0
        assert np.allclose(
            centres.sums(groups, total), one_hot(groups, total).T @ POINTS, atol=1e-3
        )
        assert vectors.read == len(moved)
    groups[groups >= 2] = 0
    assert not centres.sums(groups, 3)[2].any()


def test_cosines_are_taken_again_once_the_centre_or_the_category_has_changed():
    vectors, images = Counted(POINTS), np.arange(100)
    centres, (first, second) = Centres(vectors), POINTS[:2]
    centres.cosines(images[:60], 1, first)
    assert np.allclose(centres.cosines(images, 1, unit(first + second / 99)), POINTS[:100] @ first)
    assert vectors.read == 100
    assert np.allclose(centres.cosines(images[:50], 2, second), POINTS[:50] @ second)
    assert np.allclose(centres.cosines(images, 1, first), POINTS[:100] @ first)
    assert np.allclose(centres.cosines(images, 1, second), POINTS[:100] @ second)
