"""The preset `laptop`: tune a small backbone, test it, and run `auto` with its features added."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ncdcore.errors import CuratorError
from ncdcore.methods.auto.self_training import balanced_choice
from ncdcore.methods.interface import NONE, Problem, Result, Workspace
from ncdcore.methods.training import cost
from ncdcore.methods.training.applying import BATCH, saved, tuned_features
from ncdcore.methods.training.augment import to_floats
from ncdcore.methods.training.guidance import Guidance
from ncdcore.methods.training.hardware import Hardware
from ncdcore.methods.training.inputs import Framing, PixelInputs
from ncdcore.methods.training.laptop.choices import SIDES, input_side, symmetries
from ncdcore.methods.training.laptop.hold_out import SHARES, HoldOut
from ncdcore.methods.training.laptop.plan import STEPS_PER_ROUND, Chosen, Plan
from ncdcore.methods.training.laptop.small_backbone import SmallBackbone, patch_side, takes_side
from ncdcore.methods.training.laptop.trainer import LaptopTrainer, Lesson, Objective, Student
from ncdcore.methods.training.loop import diverged, train
from ncdcore.methods.training.network import Architecture
from ncdcore.methods.training.survey import all_alike, survey, untrained
from ncdcore.numerics.vectors import group_means, unit
from ncdcore.progress import Progress

OUT_OF_MEMORY = "Lower batch_size, or set network to adapter."
MEASURED = 32  # images whose detail is measured
PROBED = 128  # labelled images that are turned and mirrored
STARTERS = 256  # images whose features start the classifier
WORTH_A_NEW_START = 0.005  # in expected accuracy; less would move images for nothing
MakeObjective = Callable[[Lesson, int], Objective]  # also given the features' width


def fit(
    problem: Problem, options: Chosen, flip: bool, objective: MakeObjective, workspace: Workspace
) -> Result:
    surveyed = survey(problem, workspace)
    if all_alike(problem) or len(np.unique(surveyed.assignment[surveyed.assignment != NONE])) < 2:
        return untrained(surveyed, "There is nothing to tell apart")
    hardware, rng = Hardware.named(workspace.device), np.random.default_rng(problem.seed)
    hold_out = HoldOut.of(problem.labels, rng)
    withheld = hold_out.withheld if hold_out else np.zeros_like(problem.given)
    share, validation = SHARES[0], None
    with hardware.training(problem.seed, OUT_OF_MEMORY):
        trainer, plan = _prepare(problem, surveyed, withheld, options, flip, objective, workspace)
        if trainer is None:
            return untrained(surveyed, "No image has a label to learn from")
        small = trainer.model.network
        if hold_out:
            first = replace(workspace, checkpoints=_stage_folder(workspace))
            train(trainer, first, problem.seed, until=plan.first_rounds)
            workspace.report(Progress("Testing on the held-out images"))
            tuned = _encode(small.eval(), _pixels(workspace, hold_out.judged, small), hardware)
            share, validation = hold_out.judge(hold_out.frozen_embedding(problem), tuned)
            if validation.lost:
                note = "Training did not help on the held-out images. This is the result of auto."
                return replace(surveyed, notes=(*surveyed.notes, note), validation=validation)
        train(trainer, workspace, problem.seed, since=plan.first_rounds if hold_out else 0)
        network = saved(small, small.architecture)
        tuned = tuned_features(network, problem.features, workspace)
    if not np.isfinite(tuned).all():
        raise diverged("in its last step")
    result = sort_again(replace(problem, tuned=tuned, tuned_share=share), surveyed, workspace)
    notes = (*result.notes, _describe(small.architecture))
    return replace(result, notes=notes, network=network, tuned=tuned, validation=validation)


def sort_again(problem: Problem, surveyed: Result, workspace: Workspace) -> Result:
    """Go on from the proposal, unless starting afresh is expected to get more images right."""
    carried = survey(replace(problem, previous=surveyed.assignment), workspace)
    afresh = survey(replace(problem, previous=None, encoder=carried.encoder), workspace)
    if afresh.confidence.mean() > carried.confidence.mean() + WORTH_A_NEW_START:
        return replace(afresh, notes=carried.notes)
    return carried


def estimate_seconds(images: int, options: Chosen, device: str) -> float:
    """The number of steps falls as the input grows, so the smaller side stands for both."""
    plan = Plan.of(options, max(images, 1))
    learned = plan.rounds * STEPS_PER_ROUND * plan.batch_size
    looked_at = 2 * images + min(images, 2 * STARTERS + 3 * PROBED)
    share = (SIDES[0] / 224) ** 2
    return cost.small_backbone(share * (3 * learned + looked_at), images, Hardware.named(device))


def _prepare(
    problem: Problem,
    surveyed: Result,
    withheld: np.ndarray,
    options: Chosen,
    flip: bool,
    make_objective: MakeObjective,
    workspace: Workspace,
) -> tuple[LaptopTrainer | None, Plan]:
    hardware, count = Hardware.named(workspace.device), len(problem.labels)
    classes = max(int(surveyed.assignment.max()) + 1, problem.persistent)
    guidance = Guidance.of(problem, classes)
    proposed = np.where(guidance.targets != NONE, guidance.targets, surveyed.assignment)
    small = _small_backbone(count, problem.seed, workspace, hardware)

    workspace.report(Progress("Trying turns and mirrors"))
    usable = np.flatnonzero(~withheld & (proposed != NONE))
    starters = usable[balanced_choice(proposed[usable], STARTERS, problem.seed)]
    pixels = _pixels(workspace, starters, small)
    pooled = torch.from_numpy(_encode(small.pooled, pixels, hardware))
    small.standardise_like(hardware.send(pooled))
    features = small.standardised(hardware.send(pooled)).cpu()
    # The labels tell, or where there are too few of them, the proposal.
    sure = problem.labels[starters] != NONE
    probed = np.argsort(~sure, kind="stable")[:PROBED]
    turns, flips = symmetries(
        lambda images: _encode(small, images, hardware), pixels[probed], proposed[starters[probed]]
    )
    small.architecture = replace(small.architecture, turns=turns, flips=flips and flip)

    lesson = Lesson(guidance, proposed, surveyed.confidence, problem.known, turns)
    centres = torch.from_numpy(unit(group_means(features.numpy(), proposed[starters], classes)))
    objective = make_objective(lesson, features.shape[1])
    objective.start(centres)
    side = small.architecture.side
    plan = Plan.of(options, count, objective.views_an_image * (side / SIDES[0]) ** 2)
    if not (objective.pool | (guidance.targets != NONE))[~withheld].any():
        return None, plan
    inputs = PixelInputs(count, Framing(side, side, 0, flip=False), workspace, hardware)
    student = Student(small, centres, objective)
    return LaptopTrainer(student, inputs, lesson, withheld, plan, hardware), plan


def _small_backbone(
    images: int, seed: int, workspace: Workspace, hardware: Hardware
) -> SmallBackbone:
    if workspace.backbone is None or workspace.pixels is None:
        raise CuratorError("The preset laptop trains on the images. Without them, use the adapter.")
    workspace.report(Progress("Loading the model"))
    backbone, rows = workspace.backbone(), np.random.default_rng(seed).permutation(images)
    sample = torch.from_numpy(workspace.pixels(rows[:MEASURED], 2 * SIDES[-1]))
    side = min(input_side(sample, patch_side(backbone)), backbone.size)
    side = side if takes_side(backbone, side) else backbone.size
    small = SmallBackbone(backbone, Architecture("small-backbone", side))
    if hardware.device.type == "cpu":
        small.speed_up_on_cpu()
    return small.to(hardware.device)


def _pixels(workspace: Workspace, rows: np.ndarray, small: SmallBackbone) -> Tensor:
    assert workspace.pixels is not None
    return torch.from_numpy(workspace.pixels(rows, small.architecture.side))


@torch.no_grad()
def _encode(encode: Callable[[Tensor], Tensor], images: Tensor, hardware: Hardware) -> np.ndarray:
    with hardware.autocast():
        parts = [encode(to_floats(hardware.send(batch))) for batch in images.split(BATCH)]
    return torch.cat(parts).float().cpu().numpy()


def _stage_folder(workspace: Workspace) -> Path | None:
    """The first stage keeps its own checkpoint, so that a resumed run can be tested again."""
    return workspace.checkpoints and workspace.checkpoints / "first-stage"


def _describe(shape: Architecture) -> str:
    changes = "turned and mirrored" if shape.flips else "turned" if shape.turns else "kept upright"
    return f"The network was trained on images of {shape.side} pixels, {changes}."
