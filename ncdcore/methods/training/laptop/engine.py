"""The preset `laptop`: tune a small backbone, and run `auto` with its features added.

A long run does so in rounds, each of which learns from the clusters of the one before.
"""

from dataclasses import replace

import numpy as np

from ncdcore.methods.auto.start import free_clusters
from ncdcore.methods.interface import NONE, Problem, Result, Workspace
from ncdcore.methods.training import cost
from ncdcore.methods.training.applying import saved, tuned_features
from ncdcore.methods.training.hardware import Hardware
from ncdcore.methods.training.laptop.choices import SIDES
from ncdcore.methods.training.laptop.plan import Chosen, Plan
from ncdcore.methods.training.laptop.preparation import (
    PROBED,
    STARTERS,
    MakeObjective,
    prepare,
    pretrained,
)
from ncdcore.methods.training.loop import diverged, train
from ncdcore.methods.training.network import Architecture
from ncdcore.methods.training.survey import all_alike, survey, untrained
from ncdcore.progress import Progress

OUT_OF_MEMORY = "Lower batch_size, or set preset to paper."
SHARE = 0.35  # of the tuned features; more draws the new classes into the labelled ones


def fit(
    problem: Problem, options: Chosen, flip: bool, objective: MakeObjective, workspace: Workspace
) -> Result:
    surveyed = survey(problem, workspace)
    if all_alike(problem) or len(np.unique(surveyed.assignment[surveyed.assignment != NONE])) < 2:
        return untrained(surveyed, "There is nothing to tell apart")
    plan, result = Plan.of(options, len(problem.labels)), surveyed
    with Hardware.named(workspace.device).training(problem.seed, OUT_OF_MEMORY):
        small = pretrained(problem, surveyed, flip, workspace)
        for number in range(plan.rounds):
            if (trainer := prepare(problem, result, small, plan, objective, workspace)) is None:
                break
            train(trainer, _of_round(workspace, number, plan), problem.seed + number)
            network = saved(small, small.architecture)
            tuned = tuned_features(network, problem.features, workspace)
            if not np.isfinite(tuned).all():
                raise diverged("in its last step")
            result = sort_again(replace(problem, tuned=tuned, tuned_share=SHARE), result, workspace)
            result = replace(result, network=network, tuned=tuned)
    if result.network is None:
        return untrained(surveyed, "No image has a label to learn from")
    return replace(result, notes=(*result.notes, _describe(small.architecture)))


def sort_again(problem: Problem, teacher: Result, workspace: Workspace) -> Result:
    """Start afresh, since the teacher's mistakes would hold each other in place.

    A network also widens the gaps inside a class. So unless a count is given, the clusters are
    merged back to the teacher's number, plus those that have come out of other categories.
    """
    result = survey(replace(problem, previous=None), workspace)
    clusters = free_clusters(problem, result.assignment)
    was_free = teacher.assignment >= problem.persistent
    freed = sum(int(was_free[result.assignment == each].mean() < 0.5) for each in clusters)
    most = len(free_clusters(problem, teacher.assignment)) + freed
    if problem.new_classes is not None or len(clusters) <= most:
        return result
    count = problem.persistent - problem.known + most
    fewer = replace(problem, previous=result.assignment, encoder=result.encoder, new_classes=count)
    return replace(survey(fewer, workspace), notes=result.notes)


def estimate_seconds(images: int, options: Chosen, device: str) -> float:
    """The training itself, and the sorting of all the images after each round."""
    plan, hardware = Plan.of(options, max(images, 1)), Hardware.named(device)
    share = 1 if hardware.is_cuda else (SIDES[0] / 224) ** 2
    step = cost.pretrained_step(share * plan.batch_size, "backbone", hardware)
    looked_at = 2 * images + min(images, STARTERS + 4 * PROBED)
    around = cost.small_backbone(share * looked_at, images, hardware)
    return plan.rounds * (plan.parts * min(plan.steps * step, plan.seconds) + around)


def _of_round(workspace: Workspace, number: int, plan: Plan) -> Workspace:
    """Each round has its own checkpoint, from which a resumed run gets the next one's clusters."""

    def report(progress: Progress) -> None:
        done = number * plan.parts + progress.done
        workspace.report(replace(progress, done=done, total=plan.rounds * plan.parts))

    folder = workspace.checkpoints and workspace.checkpoints / f"round-{number + 1}"
    return replace(workspace, report=report, checkpoints=folder)


def _describe(shape: Architecture) -> str:
    changes = "turned and mirrored" if shape.flips else "turned" if shape.turns else "kept upright"
    return f"The network was trained on images of {shape.side} pixels, {changes}."
