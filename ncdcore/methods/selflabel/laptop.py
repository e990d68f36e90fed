"""The paper's losses in the preset `laptop`. The proposal's classes take the place of k-means."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ncdcore.methods.interface import NONE
from ncdcore.methods.selflabel import losses
from ncdcore.methods.selflabel.options import Options
from ncdcore.methods.selflabel.prototypes import remembered
from ncdcore.methods.training.guidance import allowed
from ncdcore.methods.training.laptop.plan import STEPS_PER_PART
from ncdcore.methods.training.laptop.trainer import SMOOTHING, Lesson, Objective, Step

IMAGE_WEIGHT = 0.15  # in its class's memory, which thus holds about the last seven


class SelfLabelObjective(Objective):
    """An image comes up too seldom to have a memory of its own, so each class has one.

    The paper's diversity asks for classes of one size. Here it asks for the proposed sizes.
    """

    memory: Tensor  # (classes, d) Eqs. 1 to 4 in one
    running_prediction: Tensor  # (classes,) the moving average of Eq. 13
    prior: Tensor  # (classes,) their shares among the unlabelled images
    proposed: Tensor
    confidence: Tensor
    ruled_out: Tensor

    def __init__(self, options: Options, lesson: Lesson, width: int) -> None:
        super().__init__(lesson, width)
        self.pool, self._options = lesson.proposed != NONE, options
        classes = lesson.guidance.ruled_out.shape[1]
        self.register_buffer("memory", torch.zeros(classes, width))
        unlabelled = lesson.proposed[self.pool & (lesson.guidance.targets == NONE)]
        sizes = torch.tensor(unlabelled, dtype=torch.long).bincount(minlength=classes) + 1
        self.register_buffer("prior", sizes / sizes.sum(), False)
        self.register_buffer("running_prediction", self.prior.clone())
        self.register_buffer("proposed", torch.tensor(lesson.proposed, dtype=torch.long), False)
        self.register_buffer("confidence", torch.tensor(lesson.confidence), False)
        self.register_buffer("ruled_out", torch.tensor(lesson.guidance.ruled_out), False)

    def start(self, centres: Tensor) -> None:
        self.memory.copy_(centres)

    def forward(self, step: Step) -> dict[str, Tensor]:
        options, classes = self._options, self.proposed[step.rows]
        logits = losses.cosine_logits(step.features, self.memory, options.temperature)
        each = F.cross_entropy(logits, classes, reduction="none", label_smoothing=SMOOTHING)
        each = each * self.confidence[step.rows]
        source, target = (
            part.sum() / max(len(part), 1) for part in each.tensor_split([step.labelled])
        )
        sums = torch.zeros_like(self.memory).index_add_(0, classes, step.features.detach())
        self.memory = F.normalize(
            remembered(self.memory, IMAGE_WEIGHT * sums, options.memory_momentum)
        )

        # Where all images are labelled, they stand in for the target.
        rows = slice(step.labelled % len(step.rows), None)
        possible = allowed(step.logits[rows], self.ruled_out[step.rows[rows]])
        mean = losses.mean_prediction(possible)
        self.running_prediction = self.running_prediction.lerp(mean.detach(), 1 / STEPS_PER_PART)
        surplus = self.running_prediction / self.prior
        diversity = losses.diversity(mean, surplus, torch.ones_like(mean))
        entropy = losses.mean_entropy(possible)
        return losses.objective(source, target, diversity, entropy, options)
