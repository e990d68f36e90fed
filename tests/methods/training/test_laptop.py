"""The preset `laptop`, with a real backbone, on images whose frozen features say little."""

import copy
import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch

from ncdcore.errors import CuratorError
from ncdcore.features.backbone import load_backbone
from ncdcore.methods.interface import NONE, Problem, Result, Workspace
from ncdcore.methods.registry import find_method
from ncdcore.methods.selflabel.laptop import SelfLabelObjective
from ncdcore.methods.training import loop
from ncdcore.methods.training.advice import likely_to_help
from ncdcore.methods.training.applying import tuned_features
from ncdcore.methods.training.augment import warped
from ncdcore.methods.training.guidance import Guidance
from ncdcore.methods.training.laptop import choices, engine, plan, trainer
from ncdcore.methods.training.network import Network
from ncdcore.numerics.vectors import unit

BOTH = pytest.mark.parametrize("method", ["auxssl", "selflabel"])
SHORT = {"preset": "laptop", "epochs": 1, "batch_size": 6, "learning_rate": 3e-4}


@pytest.fixture(scope="module")
def pretrained():
    """The default backbone with two of its blocks, which is quick."""
    backbone = load_backbone("facebook/dinov2-small")
    del backbone.model.encoder.layer[2:]
    return backbone


@pytest.fixture
def workspace(pretrained, toy, monkeypatch):
    monkeypatch.setattr(choices, "SIDES", (28,))
    return Workspace(pixels=toy.pixels, backbone=lambda: copy.deepcopy(pretrained))


@pytest.fixture
def blurred(toy):
    """Three images in four are labelled. The pixels show the class; the features hardly do."""
    noise = np.random.default_rng(1).normal(size=toy.features.shape).astype(np.float32)
    labels = np.where(np.arange(100) % 4, toy.truth, NONE)
    return Problem.from_labels(toy.features + 3 * noise, labels, 0)


def fit(method, problem, workspace, **options):
    return find_method(method).fit(problem, {**SHORT, **options}, workspace)


@BOTH
def test_it_beats_auto_and_its_saved_network_gives_the_same_embedding(
    method, blurred, workspace, toy, pretrained
):
    result, frozen = (
        fit(method, blurred, workspace),
        find_method("auto").fit(blurred, {}, workspace),
    )
    right = [(each.assignment == toy.truth).sum() for each in (result, frozen)]
    assert right[0] >= right[1] + 5

    network = Network.of(result.network.tensors())
    tuned = tuned_features(network, blurred.features, workspace)
    assert np.array_equal(result.encoder.embed(blurred.features, None, tuned), result.embedding)
    # This fails if the optimiser does not step.
    name = "model.encoder.layer.0.mlp.fc1.weight"
    assert (
        np.abs(network.weights[f"backbone.{name}"] - pretrained.state_dict()[name].numpy()).max()
        > 1e-3
    )


def test_a_run_resumes(blurred, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "WORK_PER_CHECKPOINT", 0)
    rounds, settings = [], {"batch_size": 3}

    def report(progress):
        if progress.losses:
            rounds.append(progress.done)
            if len(rounds) in (1, 3):
                raise KeyboardInterrupt

    resuming = replace(workspace, report=report, checkpoints=tmp_path)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            fit("selflabel", blurred, resuming, **settings)
    resumed, whole = (fit("selflabel", blurred, each, **settings) for each in (resuming, workspace))
    assert rounds == [1, 2, 3, 4]
    assert np.array_equal(resumed.tuned, whole.tuned)


def test_a_longer_time_is_spent_in_rounds_that_learn_from_each_other(
    blurred, workspace, tmp_path, monkeypatch
):
    ticks, teachers, reports, prepare = itertools.count(0, 60), [], [], engine.prepare
    monkeypatch.setattr(trainer, "clock", lambda: next(ticks))  # A step takes a minute.
    monkeypatch.setattr(plan, "MOST_PARTS", 2)
    monkeypatch.setattr(engine, "prepare", lambda *each: teachers.append(each[1]) or prepare(*each))
    watched = replace(workspace, report=reports.append, checkpoints=tmp_path)

    result = fit("selflabel", blurred, watched, epochs=None, minutes=10)

    assert next(ticks) == 60 * 2 * (1 + 5)  # Each round reads the clock before its five steps.
    assert [(each.done, each.total) for each in reports if each.losses] == [
        (part, 4) for part in (1, 2, 3, 4)
    ]
    assert [teacher.network is not None for teacher in teachers] == [False, True]
    assert not np.array_equal(result.tuned, teachers[1].tuned)
    reports.clear()
    resumed = fit("selflabel", blurred, watched, epochs=None, minutes=10)
    assert np.array_equal(resumed.tuned, result.tuned)
    assert not any(each.losses for each in reports)


@pytest.mark.parametrize(("taught", "clusters"), [([0, 1, 2, 2, 2], 1), ([0, 1, 2, 2, 0], 2)])
def test_sorting_again_adds_only_clusters_that_come_out_of_a_category(taught, clusters):
    truth = np.arange(400) % 5
    noise = 0.1 * np.random.default_rng(0).normal(size=(400, 16))
    labels = np.where((truth < 2) & (np.arange(400) < 120), truth, NONE)
    problem = Problem.from_labels((np.eye(16)[truth] + noise).astype(np.float32), labels)
    teacher = Result(np.array(taught)[truth], *[np.empty(0)] * 3)
    sorted_again = engine.sort_again(problem, teacher, Workspace()).assignment
    assert (sorted_again == truth)[truth < 2].all()
    assert (sorted_again[truth >= 2] >= 2).all()
    assert len(np.unique(sorted_again)) == 2 + clusters


def test_diversity_does_not_push_the_images_out_of_a_class_that_holds_most_of_them():
    proposed = np.repeat([0, 1], [899, 99])
    guidance = Guidance(np.full(998, NONE), np.zeros((998, 2), bool))
    lesson = trainer.Lesson(guidance, proposed, np.ones(998, np.float32), 0, False)
    objective = SelfLabelObjective(find_method("selflabel").options_type(), lesson, 2)
    logits = torch.tensor([0.9, 0.1]).log().repeat(4, 1).requires_grad_()
    features = torch.eye(2).repeat(2, 1)
    step = trainer.Step(torch.arange(4), 0, 0.0, features, features[:0], logits, logits[:0])
    objective(step)["diversity"].backward()
    assert logits.grad.abs().max() < 1e-4


@pytest.mark.parametrize(
    ("options", "images", "rounds", "minutes"),
    [({}, 1500, 1, 5), ({"minutes": 20}, 1500, 4, 20), ({"minutes": 20}, 10**5, 1, 20)],
)
def test_the_time_does_not_depend_on_the_number_of_images(options, images, rounds, minutes):
    made = plan.Plan.of(find_method("selflabel").options_type(**options), images)
    assert (made.rounds, made.rounds * made.parts * made.seconds) == (rounds, 60 * minutes)


@BOTH
@pytest.mark.parametrize("labels", [[NONE] * 3, [0, 1, NONE], [0, 1, 1]])
def test_a_handful_of_images_gives_a_result(method, labels, toy, workspace):
    problem = Problem.from_labels(toy.features[::20][:3], np.array(labels), 2)
    result = find_method(method).fit(problem, {"epochs": 2}, workspace)
    assert (result.assignment != NONE).all()


def test_a_convolutional_backbone_trains_too(toy, workspace):
    resnet = replace(workspace, backbone=lambda: load_backbone("timm/resnet18.a1_in1k"))
    network = fit("selflabel", toy.problem().among(np.arange(0, 100, 10)), resnet).network
    assert network.architecture.side == 28
    assert not any("running_mean" in name for name in network.weights)


def test_the_labels_tell_whether_a_turn_or_a_mirror_keeps_the_class():
    def encode(images):
        return unit(images.flatten(1).float().numpy() - 60)

    def found(patterns, turned):
        classes = np.arange(64) % 2
        images = [np.rot90(patterns[each], turned * (i // 2)) for i, each in enumerate(classes)]
        noise = np.random.default_rng(0).integers(0, 20, (64, 4, 4, 3))
        pixels = torch.tensor(200 * np.stack(images)[..., None] + noise)
        return choices.symmetries(encode, pixels, classes)

    bar, hook, dot = np.zeros((3, 4, 4), int)
    bar[1], hook[0, :3], hook[1, 0], dot[1:3, 1:3] = 1, 1, 1, 1
    assert found([bar, bar.T], turned=False) == (False, False)
    assert found([bar, dot], turned=True) == (True, True)
    assert found([hook, hook[:, ::-1]], turned=True) == (True, False)


def test_only_images_with_fine_detail_get_the_larger_input():
    fine = torch.randint(256, (4, 224, 224, 3), dtype=torch.uint8)
    smooth = torch.arange(224, dtype=torch.uint8).view(1, -1, 1, 1).expand(4, -1, 224, 3)
    assert [choices.input_side(each, 14) for each in (smooth, fine)] == [84, 112]
    assert choices.input_side(smooth, 16) == 80


@pytest.mark.parametrize(("turns", "flips", "corners"), [(False, False, 1), (True, True, 4)])
def test_augmentation_turns_only_where_it_may(turns, flips, corners):
    images = torch.zeros(64, 16, 16, 3, dtype=torch.uint8)
    images[:, 2:6, 2:6] = 255
    torch.manual_seed(0)
    quarters = torch.nn.functional.avg_pool2d(warped(images, turns, flips)[:, 0], 8).flatten(1)
    assert len(quarters.argmax(1).unique()) == corners


@BOTH
def test_a_setting_changes_only_itself(method, toy, workspace):
    problem = toy.problem().among(np.arange(0, 100, 10))
    result = find_method(method).fit(problem, {"epochs": 1, "temperature": 0.2}, workspace)
    assert result.network.architecture.kind == "small-backbone"


@BOTH
def test_a_setting_of_another_preset_is_refused(method):
    with pytest.raises(CuratorError, match=r"laptop has no network.*set preset to paper"):
        find_method(method).options_type(network="adapter")


def test_training_is_advised_if_the_labels_are_confused_or_the_clusters_in_doubt():
    rng, truth = np.random.default_rng(0), np.arange(600) % 6

    def advised(labelled, noise, confidence=0.95, final_share=1):
        points = unit(np.eye(16)[truth] + noise * rng.normal(size=(600, 16)))
        problem = Problem.from_labels(points, np.where(labelled, truth, NONE))
        return likely_to_help(problem, np.where(labelled, 1, confidence), final_share)

    assert advised(np.arange(600) < 200, noise=0.7)
    assert not advised(np.arange(600) < 200, noise=0.05)
    assert not advised(np.arange(600) < 30, noise=0.7)
    assert advised(truth < 2, noise=0.05, confidence=0.7)
    assert advised(truth < 0, noise=0.05, confidence=0.7)
    assert advised(truth < 2, noise=0.05, confidence=0.85, final_share=0.5)
    assert not advised(truth < 2, noise=0.05, confidence=0.85)
