"""What a training method learns from `auto`: how many classes are new, and which images."""

from dataclasses import replace

import numpy as np

from ncdcore.methods.auto.encoder import learn_encoder
from ncdcore.methods.interface import NONE, Problem, Result, Workspace
from ncdcore.methods.registry import find_method
from ncdcore.methods.training.network import Network


def survey(problem: Problem, workspace: Workspace) -> Result:
    """Run `auto`. The free clusters of its result are numbered without gaps."""
    result = find_method("auto").fit(problem, {}, replace(workspace, checkpoints=None))
    return replace(result, assignment=without_gaps(result.assignment, problem.persistent))


def count_classes(problem: Problem, surveyed: Result | None) -> int:
    """Count the known and new classes: as stated, or else as surveyed; no more than can be used."""
    if problem.new_classes is not None:
        classes = problem.known + problem.new_classes
    else:
        assert surveyed is not None
        classes = int(surveyed.assignment.max()) + 1
    most = problem.persistent + int((problem.labels == NONE).sum())
    return max(problem.persistent, min(classes, most))


def count_note(problem: Problem, classes: int) -> tuple[str, ...]:
    if problem.new_classes is not None:
        return ()
    return (f"The number of new categories, {classes - problem.known}, is an estimate.",)


def all_alike(problem: Problem) -> bool:
    return bool((problem.features == problem.features[0]).all())


def untrained(surveyed: Result, reason: str) -> Result:
    note = f"{reason}, so nothing was trained. This is the result of the method auto."
    return replace(surveyed, notes=(*surveyed.notes, note))


def keeping(problem: Problem, result: Result, network: Network) -> Result:
    """Add what places further images. The result's `embedding` is this network's features."""
    tuned = replace(problem, tuned=result.embedding, tuned_share=1.0)
    encoder = learn_encoder(tuned, np.random.default_rng(problem.seed))
    embedding = encoder.encode(tuned)
    return replace(
        result, embedding=embedding, encoder=encoder, network=network, tuned=result.embedding
    )


def without_gaps(assignment: np.ndarray, persistent: int) -> np.ndarray:
    free = assignment >= persistent
    renumbered = assignment.copy()
    renumbered[free] = persistent + np.unique(assignment[free], return_inverse=True)[1]
    return renumbered
