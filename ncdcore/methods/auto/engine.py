"""The default method: cluster frozen features in a metric that the classes themselves set."""

from dataclasses import replace

import numpy as np

from ncdcore.methods.auto.budding import with_buds
from ncdcore.methods.auto.confidence import probabilities
from ncdcore.methods.auto.discovery import discover
from ncdcore.methods.auto.feedback import group_rejected, seed_fresh_classes
from ncdcore.methods.auto.learner import relearn
from ncdcore.methods.auto.notes import describe
from ncdcore.methods.auto.options import Options
from ncdcore.methods.auto.recount import free_clusters, recount, wanted_clusters
from ncdcore.methods.auto.sampling import solve_on_sample
from ncdcore.methods.auto.settling import Settled, keep_clusters, settle
from ncdcore.methods.auto.space import Space, build_space
from ncdcore.methods.interface import NONE, Problem, Result, Workspace
from ncdcore.numerics.vectors import unit
from ncdcore.progress import Progress

BUDDING_ROUNDS = 2  # A class may hide more than one other.
TRUSTED = 0.75  # From this confidence on, the refit is right more often than the centres are.


def fit(problem: Problem, options: Options, workspace: Workspace) -> Result:
    return solve_on_sample(problem, lambda part: solve(part, workspace), workspace.report)


def solve(problem: Problem, workspace: Workspace) -> Result:
    rng = np.random.default_rng(problem.seed)
    workspace.report(Progress("Comparing the images"))
    space = build_space(problem.features, np.where(problem.given, problem.labels, NONE), rng)

    workspace.report(Progress("Forming categories"))
    start, movable = _start(problem, space, rng)

    workspace.report(Progress("Placing each image"))
    settled = settle(problem, space, start, movable)
    if problem.previous is None and problem.new_classes is None:
        settled = _bud(problem, space, settled)
    confidence, novelty = probabilities(problem, settled)
    result = Result(settled.assignment, confidence, novelty, unit(settled.points + space.smooth))
    if movable is None and ((problem.labels != NONE) & ~problem.given).any():
        result = _follow_corrections(problem, result)
    return replace(result, notes=describe(problem, space, result.assignment))


def _bud(problem: Problem, space: Space, settled: Settled) -> Settled:
    for _ in range(BUDDING_ROUNDS):
        budded = with_buds(problem, space, settled.points + space.smooth, settled.assignment)
        if (budded == settled.assignment).all():
            break
        settled = settle(problem, space, budded)
    return settled


def _follow_corrections(problem: Problem, settled: Result) -> Result:
    """Centres give smooth borders. Bend them around the images that the curator has judged."""
    bent = relearn(replace(problem, features=settled.embedding, previous=settled.assignment))
    # Alone, the refit would draw unjudged categories into those with many confirmed images.
    trusted = (bent.confidence >= TRUSTED) | (bent.assignment == problem.previous)
    assignment = np.where(trusted, bent.assignment, settled.assignment)
    assignment = np.where(problem.labels != NONE, problem.labels, assignment)
    keep_clusters(problem, settled.assignment, assignment)
    return replace(bent, assignment=assignment)


def _start(
    problem: Problem, space: Space, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the assignment to settle from and, if only the count changes, who may move."""
    wanted = wanted_clusters(problem)
    if wanted == 0 and problem.persistent == (problem.known if problem.only_new else 0):
        wanted = 1  # The images have nowhere else to go.
    if problem.previous is None:
        start = _allowed(problem, discover(problem, space, rng))
    else:
        start = _allowed(
            problem, np.where(problem.labels != NONE, problem.labels, problem.previous)
        )
        if wanted is not None and wanted != len(free_clusters(problem, start)):
            changed = recount(problem, space, _gather(problem, start, wanted), wanted)
            touched = np.concatenate([start[changed != start], changed[changed != start]])
            return changed, np.isin(changed, touched[touched >= problem.persistent])
    start = _allowed(problem, seed_fresh_classes(problem, space, start))
    if wanted is None:
        return _gather(
            problem, group_rejected(problem, space, start, rng), 1 - problem.persistent
        ), None
    return recount(problem, space, _gather(problem, start, wanted), wanted), None


def _allowed(problem: Problem, assignment: np.ndarray) -> np.ndarray:
    """Return the assignment with NONE for each image in a class that it cannot have."""
    return np.where(problem.misplaced(assignment), NONE, assignment)


def _gather(problem: Problem, assignment: np.ndarray, wanted: int) -> np.ndarray:
    """Where free clusters are lacking, start one from the images that have no class."""
    if len(free_clusters(problem, assignment)) >= wanted:
        return assignment
    return np.where(assignment == NONE, max(assignment.max() + 1, problem.persistent), assignment)
