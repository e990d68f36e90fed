"""Algorithm 1."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ncdcore.methods.auxssl import losses, pairs
from ncdcore.methods.auxssl.model import ThreeHeads
from ncdcore.methods.auxssl.settings import Phase, Settings
from ncdcore.methods.interface import NONE
from ncdcore.methods.training.augment import rotations
from ncdcore.methods.training.encoders import encode_all, parameter_groups, set_learning_rate
from ncdcore.methods.training.guidance import Guidance, allowed, rejection_loss, target_loss
from ncdcore.methods.training.hardware import Hardware
from ncdcore.methods.training.inputs import Inputs
from ncdcore.methods.training.resnet import ResNet18
from ncdcore.methods.training.sharing import shared
from ncdcore.progress import Report

WEIGHT_DECAY = 1e-4  # AutoNovel's
RESTART_BATCHES = 64  # enough images for k-means
BACKBONE_RATE_SHARE = 0.02  # Pretrained weights only need a nudge.


class AuxTrainer:
    """Trains on `rows`. Those whose target is no known class are the paper's unlabelled images."""

    def __init__(
        self,
        model: ThreeHeads,
        inputs: Inputs,
        rows: np.ndarray,
        guidance: Guidance,
        settings: Settings,
        phases: Sequence[Phase],
        hardware: Hardware,
    ) -> None:
        self.model = hardware.place(model)
        self.optimiser = hardware.sgd(parameter_groups(model, BACKBONE_RATE_SHARE), WEIGHT_DECAY)
        self._inputs, self.settings, self._hardware = inputs, settings, hardware
        self._rows = torch.from_numpy(rows)
        self._targets = hardware.send(guidance.targets)
        self._ruled_out = hardware.send(guidance.ruled_out[:, model.known :].copy())
        self._schedule = [(phase, epoch) for phase in phases for epoch in range(phase.epochs)]
        self.batch_size = min(settings.batch_size, len(rows))
        self.epochs, self.steps_per_epoch = len(self._schedule), len(rows) // self.batch_size
        steps = 0 if settings.network == "adapter" else self.epochs * self.steps_per_epoch
        self._learn = shared(self._encode, model.encoder)
        self.objective = hardware.compile_if_it_pays(self._objective, steps)

    def epoch(self, number: int) -> Iterator[dict[str, Tensor]]:
        phase, epoch = self._schedule[number]
        self._enter(phase)
        ramp = losses.ramp(epoch, self.settings.ramp_share * phase.epochs)
        ramp_on_device = torch.full((), ramp, device=self._hardware.device)
        shuffled = self._rows[torch.randperm(len(self._rows))]
        order = shuffled.split(self.batch_size)[: self.steps_per_epoch]
        if epoch and epoch in (round(share * phase.epochs) for share in self.settings.restarts):
            self._restart_clusters(order[:RESTART_BATCHES])
        for step, (rows, batch) in enumerate(self._inputs.batches(order)):
            done = (epoch + step / self.steps_per_epoch) / phase.epochs
            rate = self.settings.learning_rate * (1 + math.cos(math.pi * done)) / 2
            set_learning_rate(self.optimiser, rate)
            terms = self.objective(self._views(batch, phase), rows, phase, ramp_on_device)
            self.optimiser.zero_grad()
            terms["total"].backward()
            if self.settings.network in ("last-blocks", "backbone"):
                nn.utils.clip_grad_norm_(self.model.encoder.parameters(), 1.0)
            self.optimiser.step()
            yield terms

    def features(self, inputs: Inputs, report: Report) -> Tensor:
        self.model.eval()
        return encode_all(self._encode, inputs, 2 * self.settings.batch_size, report)

    @torch.no_grad()
    def _restart_clusters(self, order: Sequence[Tensor]) -> None:
        new = (self._targets == NONE) | (self._targets >= self.model.known)
        batches = self._inputs.batches(order)
        features = torch.cat(
            [
                self._learn(self._inputs.prepare(self._inputs.augment(batch)))[new[rows]]
                for rows, batch in batches
            ]
        )
        if len(features) >= self.model.new:
            self.model.restart_clusters(features)

    def _enter(self, phase: Phase) -> None:
        self.model.train()
        if isinstance(self.model.encoder, ResNet18):
            self.model.encoder.early.requires_grad_(phase.early_layers_learn)

    def _views(self, batch: Tensor, phase: Phase) -> Tensor:
        """Stack, for one forward pass: a second view, the first, and the first's rotations."""
        first = self._inputs.augment(batch)
        views = [self._inputs.augment(batch), first] if phase.consistency else [first]
        if phase.rotation:  # The rotations by 0 degrees are the end of the first view.
            views.append(rotations(first[-self.settings.rotated(len(batch)) :]))
        return self._inputs.prepare(torch.cat(views))

    def _encode(self, views: Tensor) -> Tensor:
        if self.settings.network == "adapter":  # Too small to gain from a lower precision.
            return self.model(views)
        with self._hardware.autocast():
            return self.model(views)

    def _objective(
        self, views: Tensor, rows: Tensor, phase: Phase, ramp: Tensor
    ) -> dict[str, Tensor]:
        model, count = self.model, len(rows)
        targets, ruled_out = self._targets[rows], self._ruled_out[rows]
        new = (targets == NONE) | (targets >= model.known)
        features = self._learn(views)
        second = features[:count]
        first = features[count : 2 * count] if phase.consistency else second
        clusters, mixed = model.clusters(first), model.mixed(first)

        both_new = new[:, None] & new
        pair_labels = pairs.pair_labels(first.detach(), both_new, model.new, self.settings, phase)
        pair_labels = pairs.with_decisions(pair_labels, targets)
        pair = losses.pair_loss(clusters, pair_labels, both_new)

        labelled = losses.cross_entropy(mixed, targets)
        guesses = losses.pseudo_labels(allowed(clusters, ruled_out), model.known, targets == NONE)
        pseudo = losses.cross_entropy(mixed, guesses)

        consistency = losses.consistency_loss(mixed, model.mixed(second), ~new)
        consistency = consistency + losses.consistency_loss(clusters, model.clusters(second), new)

        placed = torch.where(targets >= model.known, targets - model.known, NONE)
        decisions = target_loss(clusters, placed) + rejection_loss(clusters, ruled_out)
        decisions = decisions / new.sum().clamp(min=1)

        rotation = torch.zeros_like(pair)
        if phase.rotation:
            turned = features[-4 * self.settings.rotated(count) :]
            rotation = losses.rotation_loss(model.rotation(turned))

        discovery = (
            phase.pairs * pair
            + phase.labelled * labelled
            + ramp * (phase.pseudo_labels * pseudo + phase.consistency * consistency)
            + decisions
        )
        return {
            "total": losses.total_loss(discovery, rotation, phase.rotation),
            "pairs": pair,
            "labels": labelled,
            "pseudo-labels": pseudo,
            "consistency": consistency,
            "rotation": rotation,
            "decisions": decisions,
            "share of positive pairs": losses.masked_mean((pair_labels == 1).float(), both_new),
        }
