"""Labelled images that the first stage of training never sees, and what they say of it."""

from dataclasses import dataclass, replace

import numpy as np

from ncdcore.methods.auto.encoder import learn_encoder
from ncdcore.methods.interface import NONE, Problem
from ncdcore.methods.training.advice import JUDGED, left_out_scores
from ncdcore.numerics.vectors import one_hot, unit
from ncdcore.validation import Trial, Validation

EVERY = 5  # One image in so many of each class is held out, and one class in so many.
FEWEST_CLASSES = 3  # To hide one of two would leave nothing to tell apart.
FEWEST_IMAGES = 10  # Fewer held-out images say nothing.
SHARES = (0.2, 0.35)  # of the tuned features; more draws the new classes into the labelled ones


@dataclass(frozen=True)
class HoldOut:
    judged: np.ndarray  # rows of labelled images, at most JUDGED
    labels: np.ndarray  # of those
    held: np.ndarray  # (N,) bool: some images of each class
    hidden: np.ndarray  # (N,) bool: all labelled images of some classes

    @classmethod
    def of(cls, labels: np.ndarray, rng: np.random.Generator) -> "HoldOut | None":
        """None if too few images are labelled."""
        shuffled = rng.permutation(np.flatnonzero(labels != NONE))
        sizes = np.bincount(labels[shuffled], minlength=1)
        classes = np.flatnonzero(sizes >= EVERY)
        count = -(-len(classes) // EVERY) if len(classes) >= FEWEST_CLASSES else 0
        # Of the smaller half, since one common class may hold most of the labels.
        smaller = classes[np.argsort(sizes[classes], kind="stable")][: (len(classes) + 1) // 2]
        hidden, held = (
            np.isin(labels, rng.permutation(smaller)[:count]),
            np.zeros(len(labels), bool),
        )
        for each in classes:
            held[shuffled[labels[shuffled] == each][EVERY - 1 :: EVERY]] = True
        judged = np.sort(shuffled[:JUDGED])
        if len(classes) < 2 or (held & ~hidden)[judged].sum() < FEWEST_IMAGES:
            return None
        return cls(judged, labels[judged], held & ~hidden, hidden)

    @property
    def withheld(self) -> np.ndarray:
        return self.held | self.hidden

    def frozen_embedding(self, problem: Problem) -> np.ndarray:
        """That of `auto` for the `judged` images, were the withheld ones without a label."""
        labels = np.where(self.withheld, NONE, problem.labels)
        blind = replace(problem, labels=labels, given=problem.given & ~self.withheld)
        encoder = learn_encoder(blind, np.random.default_rng(problem.seed))
        return encoder.encode(problem.among(self.judged))

    def judge(self, frozen: np.ndarray, tuned: np.ndarray) -> tuple[float, Validation]:
        """Choose the tuned features' share, given both kinds for the `judged` images.

        Each held-out or hidden image is classified from all the others, and the share with the
        least squared error on them is chosen. Training has lost if it spoils more of them than it
        mends, by more than the standard deviation of a sign test.
        """
        held, hidden = self.held[self.judged], self.hidden[self.judged]
        tuned, tested = unit(tuned - tuned.mean(0)), held | hidden
        truth = one_hot(self.labels, self.labels.max() + 1).toarray()
        scores = {
            share: left_out_scores(
                np.hstack([(1 - share) ** 0.5 * frozen, share**0.5 * tuned]), self.labels
            )
            for share in (0, *SHARES)
        }
        best = min(SHARES, key=lambda share: np.square(scores[share] - truth)[tested].sum())
        before, after = (scores[share].argmax(1) == self.labels for share in (0, best))
        spoiled, mended = (before & ~after)[tested].sum(), (after & ~before)[tested].sum()

        def trial(rows: np.ndarray) -> Trial:
            return Trial(int(rows.sum()), float(before[rows].mean()), float(after[rows].mean()))

        lost = bool(spoiled - mended > (spoiled + mended) ** 0.5)
        return best, Validation(trial(held), trial(hidden) if hidden.any() else None, lost)
