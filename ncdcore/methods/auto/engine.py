"""The default method: the labels choose a representation, and the images are clustered in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ncdcore.methods.auto.confidence import novelty
from ncdcore.methods.auto.constants import ROUNDS, SAMPLE
from ncdcore.methods.auto.copies import originals
from ncdcore.methods.auto.encoder import learn_encoder
from ncdcore.methods.auto.notes import describe
from ncdcore.methods.auto.options import Options
from ncdcore.methods.auto.sampling import draw_sample
from ncdcore.methods.auto.self_training import Trained, best_allowed, preferences, self_train
from ncdcore.methods.auto.start import afresh, free_clusters, from_screen, recount, wanted_clusters
from ncdcore.methods.interface import NONE, Problem, Result, Workspace
from ncdcore.progress import Progress, Report, silent

BLOCK = 10_000  # images encoded and placed at a time, which bounds the memory


@dataclass(frozen=True)
class Sample:
    """The distinct images among those drawn from a problem."""

    problem: Problem
    drawn: np.ndarray  # rows of the whole problem
    original: np.ndarray  # for each of those, its row in `problem`

    @classmethod
    def of(cls, whole: Problem, size: int = SAMPLE) -> "Sample":
        drawn = draw_sample(whole, size)
        copied = originals(replace(whole, views=None, tuned=None).among(drawn))
        distinct, original = np.unique(copied, return_inverse=True)
        return cls(whole.among(drawn[distinct]), drawn, original)


def fit(problem: Problem, options: Options, workspace: Workspace, size: int = SAMPLE) -> Result:
    workspace.report(Progress("Comparing the images"))
    sample = Sample.of(problem, size)
    part = sample.problem
    encoder = part.encoder or learn_encoder(part, np.random.default_rng(part.seed))
    points = encoder.encode(part)

    workspace.report(Progress("Forming categories"))
    start, rounds = _start(part, points)
    notes = describe(part, encoder, points, start)

    workspace.report(Progress("Placing each image"))
    trained = self_train(part, points, start, rounds)
    result = _place_all(problem, sample, trained, encoder.encode, workspace.report)
    return replace(result, notes=notes, encoder=encoder)


def refit(problem: Problem) -> Result:
    """Self-training alone. `features` are a run's embedding, and `previous` is what is shown."""
    sample = Sample.of(replace(problem, new_classes=None))  # Answers may empty a cluster.
    part = sample.problem
    assert part.previous is not None
    start = np.where(part.misplaced(part.previous), NONE, part.previous)
    trained = self_train(part, _embedding(part), start)
    return _place_all(problem, sample, trained, _embedding, silent)


def _embedding(problem: Problem) -> np.ndarray:
    return problem.features.astype(np.float32)


def _start(problem: Problem, points: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the first assignment, and the rounds of self-training that it needs."""
    if problem.previous is None:
        return afresh(problem, points), ROUNDS
    start, wanted = from_screen(problem, points), wanted_clusters(problem)
    if wanted is None or wanted == len(free_clusters(problem, start)):
        return start, ROUNDS
    return recount(problem, points, start, wanted), 0  # A new count moves no other image.


def _place_all(
    problem: Problem,
    sample: Sample,
    trained: Trained,
    encode: Callable[[Problem], np.ndarray],
    report: Report,
) -> Result:
    """A copy follows its original. An image that was not drawn is scored by the head."""
    total, head = len(problem.labels), trained.head
    original = np.full(total, NONE)
    original[sample.drawn] = sample.original
    unused = ~np.isin(np.arange(trained.scores.shape[1]), trained.assignment)
    result = Result(
        np.empty(total, int),
        np.empty(total, np.float32),
        np.empty(total, np.float32),
        np.empty((total, head.landmarks.shape[1]), np.float32),
    )
    for first in range(0, total, BLOCK):
        if total > BLOCK:
            report(Progress("Placing the other images", first, total))
        rows = np.arange(first, min(first + BLOCK, total))
        block, other = problem.among(rows), original[rows] == NONE
        result.embedding[rows] = encode(block)
        scores, assignment = trained.scores[original[rows]], trained.assignment[original[rows]]
        scores[other] = head.scores(result.embedding[rows[other]])
        prior = np.where(unused, -np.inf, preferences(block, len(unused)))
        assignment[other] = best_allowed(scores + prior)[other]
        labelled = block.labels != NONE
        result.assignment[rows] = np.where(labelled, block.labels, assignment)
        sure = trained.calibration.confidence(result.embedding[rows], scores, assignment)
        result.confidence[rows] = np.where(labelled, 1, sure)
        new = novelty(scores, problem.known)
        result.novelty[rows] = np.where(labelled, block.labels >= problem.known, new)
    return result
