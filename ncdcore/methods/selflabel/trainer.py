"""Prototypical contrastive learning and self-labelling, step by step."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ncdcore.methods.interface import Problem
from ncdcore.methods.selflabel import losses
from ncdcore.methods.selflabel.one_vs_all import balanced_sample
from ncdcore.methods.selflabel.options import Options
from ncdcore.methods.selflabel.prototypes import k_means, prototypes, remembered
from ncdcore.methods.selflabel.schedule import Schedule, annealed
from ncdcore.methods.selflabel.start import Start
from ncdcore.methods.training.encoders import encode_all, parameter_groups, set_learning_rate
from ncdcore.methods.training.guidance import Guidance, allowed, rejection_loss, target_loss
from ncdcore.methods.training.hardware import Hardware
from ncdcore.methods.training.inputs import Inputs
from ncdcore.methods.training.sharing import shared
from ncdcore.progress import Report

WEIGHT_DECAY = 5e-4  # DANCE's
BACKBONE_RATE_SHARE = 0.1  # DANCE's: pretrained weights learn at a tenth of the rate.


class SelfLabelModel(nn.Module):
    """The extractor F, the extended classifier E, and all that training remembers."""

    memory: Tensor  # (N, d) Eq. 1, for both domains
    centres: Tensor  # (K, d) the target prototypes
    running_prediction: Tensor  # (classes,) the moving average of Eq. 13
    weights: Tensor  # (classes,) Eq. 17, and 1 for the new classes

    def __init__(
        self, encoder: nn.Module, vectors: np.ndarray, start: Start, weights: Tensor
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.classifier = nn.Parameter(torch.tensor(start.rows))
        self.register_buffer("memory", torch.tensor(vectors))
        self.register_buffer("centres", torch.tensor(start.centres))
        self.register_buffer("running_prediction", torch.ones(len(weights)) / len(weights))
        self.register_buffer("weights", weights)


class SelfLabelTrainer:
    """The source domain is the images with a given label; the target is all the others."""

    def __init__(
        self,
        model: SelfLabelModel,
        inputs: Inputs,
        problem: Problem,
        guidance: Guidance,
        pinned: np.ndarray,
        options: Options,
        schedule: Schedule,
        hardware: Hardware,
    ) -> None:
        self.model = hardware.place(model)
        groups = parameter_groups(model, BACKBONE_RATE_SHARE)
        self.optimiser = hardware.sgd(groups, WEIGHT_DECAY, nesterov=True)
        self.epochs, self.steps_per_epoch = schedule.epochs, schedule.steps_per_epoch
        self._inputs, self._options, self._schedule = inputs, options, schedule
        self._hardware, self._known = hardware, problem.known
        self._source = torch.from_numpy(np.flatnonzero(problem.given))
        self._target = torch.from_numpy(np.flatnonzero(~problem.given))
        self._source_labels = torch.from_numpy(guidance.targets[problem.given])
        self._targets = hardware.send(guidance.targets)
        self._ruled_out = hardware.send(guidance.ruled_out)
        self._pinned = hardware.send(pinned[~problem.given])
        self._pixels = schedule.network != "adapter"
        encode = hardware.compile_if_it_pays(self._features, self._pixels * schedule.steps)
        self._encode = shared(encode, model.encoder)

    def epoch(self, number: int) -> Iterator[dict[str, Tensor]]:
        self.model.train()
        source_prototypes, clusters = self._renew_prototypes()
        for step, (rows, batch) in enumerate(self._inputs.batches(self._order())):
            done = (number + step / self.steps_per_epoch) / self.epochs
            set_learning_rate(self.optimiser, annealed(self._schedule.learning_rate, done))
            features = self._encode(self._inputs.prepare(self._inputs.augment(batch)))
            terms = self._objective(features, rows, source_prototypes, clusters, step)
            self.optimiser.zero_grad()
            terms["total"].backward()
            if self._pixels:
                nn.utils.clip_grad_norm_(self.model.encoder.parameters(), 1.0)
            self.optimiser.step()
            memory = self.model.memory
            memory[rows] = remembered(memory[rows], features, self._options.memory_momentum)
            yield terms

    @torch.no_grad()
    def predict(self, report: Report) -> tuple[Tensor, Tensor]:
        """Return every image's features (N, d) and logits (N, classes)."""
        self.model.eval()
        features = encode_all(self._features, self._inputs, 2 * self._schedule.batch_size, report)
        logits = losses.cosine_logits(features, self.model.classifier, self._options.temperature)
        return features, allowed(logits, self._ruled_out)

    def _features(self, views: Tensor) -> Tensor:
        if not self._pixels:  # The adapter is too small to gain from a lower precision.
            return self.model.encoder(views)
        with self._hardware.autocast():
            return self.model.encoder(views).float()

    @torch.no_grad()
    def _renew_prototypes(self) -> tuple[Tensor, Tensor]:
        """Return the source prototypes (known, d) and each target image's cluster (N,)."""
        model = self.model
        source, target = self._hardware.send(self._source), self._hardware.send(self._target)
        by_class = prototypes(model.memory[source], self._targets[source], self._known)
        rows = model.classifier[: self._known]
        rows.copy_(torch.where(by_class.any(1, keepdim=True), by_class, rows))  # Eq. 10
        clusters = torch.zeros_like(self._targets)
        clusters[target], model.centres = k_means(model.memory[target], model.centres, self._pinned)
        return by_class, clusters

    def _order(self) -> list[Tensor]:
        """Each batch is shuffled target images, then as many class-balanced source images."""
        shape = (self.steps_per_epoch, self._schedule.batch_size)
        count = shape[0] * shape[1]
        domains = [self._target[torch.randperm(len(self._target))[:count]]]
        if len(self._source):
            domains.append(self._source[balanced_sample(self._source_labels, count)])
        return list(torch.cat([rows.view(shape) for rows in domains], 1))

    def _objective(
        self, features: Tensor, rows: Tensor, source_prototypes: Tensor, clusters: Tensor, step: int
    ) -> dict[str, Tensor]:
        model, size = self.model, self._schedule.batch_size
        temperature = self._options.temperature
        target, target_rows = features[:size], rows[:size]
        source, source_rows = features[size:], rows[size:]

        on_target = losses.prototype_loss(target, model.centres, clusters[target_rows], temperature)
        on_source = torch.zeros_like(on_target)
        if len(source):
            labels = self._targets[source_rows]
            on_source = losses.prototype_loss(source, source_prototypes, labels, temperature)

        logits = losses.cosine_logits(target, model.classifier, temperature)
        ruled_out = self._ruled_out[target_rows]
        possible = allowed(logits, ruled_out)
        mean = losses.mean_prediction(possible)
        model.running_prediction = losses.running_mean(model.running_prediction, mean, step)
        diversity = losses.diversity(mean, model.running_prediction, model.weights)
        entropy = losses.mean_entropy(possible)

        placed = target_loss(logits, self._targets[target_rows])
        decisions = (placed + rejection_loss(logits, ruled_out)) / size

        terms = losses.objective(on_source, on_target, diversity, entropy, self._options)
        return {**terms, "total": terms["total"] + decisions, "decisions": decisions}
