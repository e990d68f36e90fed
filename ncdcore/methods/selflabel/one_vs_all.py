"""Which known classes occur among the unlabelled images: OVANet, and Eqs. 16 and 17."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ncdcore.methods.interface import NONE
from ncdcore.methods.selflabel.prototypes import prototypes
from ncdcore.methods.selflabel.schedule import annealed
from ncdcore.methods.training.encoders import Adapter, parameter_groups, set_learning_rate
from ncdcore.methods.training.hardware import Hardware

STEPS = 200  # The class shares settle long before the classifiers do.
BATCH_SIZE = 128
LEARNING_RATE = 0.05
WEIGHT_DECAY = 5e-4
FEATURE_LENGTH = 10.0  # about that of the ResNet features for which OVANet's weights were set
ONE_VS_ALL_WEIGHT = 0.5
ENTROPY_WEIGHT = 0.1
# On Office-31, nearly all common classes score above 0.78 and nearly all absent ones below 0.6.
COMMON_LIKENESS = 0.7


class OneVsAll(nn.Module):
    """An adapter under a closed-set classifier and one binary classifier for each class."""

    def __init__(self, dimensions: int, classes: int) -> None:
        super().__init__()
        self.adapter = Adapter(dimensions)
        self.closed = nn.Linear(dimensions, classes, bias=False)
        self.inlier = nn.Linear(dimensions, classes, bias=False)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """(B, D) -> the closed-set logits and the logits of being an inlier, (B, known) each."""
        features = FEATURE_LENGTH * self.adapter(features)
        return self.closed(features), self.inlier(features)


def one_vs_all_loss(inlier_logits: Tensor, labels: Tensor) -> Tensor:
    """The true class must accept an image, and the hardest wrong class must reject it."""
    own = inlier_logits.gather(1, labels[:, None])
    hardest = inlier_logits.scatter(1, labels[:, None], -torch.inf).amax(1)
    return -F.logsigmoid(own).mean() - F.logsigmoid(-hardest).mean()


def binary_entropy(inlier_logits: Tensor) -> Tensor:
    """The mean entropy of all the binary classifiers."""
    accept, reject = F.logsigmoid(inlier_logits), F.logsigmoid(-inlier_logits)
    return -(accept.exp() * accept + reject.exp() * reject).mean()


def accepted_classes(closed_logits: Tensor, inlier_logits: Tensor) -> Tensor:
    """Each image's best class, or NONE if that class's binary classifier rejects it."""
    best = closed_logits.argmax(1)
    return torch.where(inlier_logits.gather(1, best[:, None])[:, 0] >= 0, best, NONE)


def class_shares(closed_logits: Tensor, accepted: Tensor) -> Tensor:
    """Eq. 16: the mean prediction over the accepted images; 0 with none."""
    selected = accepted != NONE
    return closed_logits[selected].softmax(1).sum(0) / selected.sum().clamp(min=1)


def common_by_share(shares: Tensor) -> Tensor:
    """The test of Eq. 17. It fails about half of the classes even when all are common."""
    return shares > 1 / len(shares)


def common_by_likeness(
    source_prototypes: Tensor, target: Tensor, accepted: Tensor, shares: Tensor
) -> Tensor:
    """Whether a class's accepted images resemble it about as well as those of the main classes."""
    selected = accepted != NONE
    found = prototypes(target[selected], accepted[selected], len(shares))
    likeness = (found * source_prototypes).sum(1)
    typical = likeness[shares >= shares.median()].median()
    return likeness > COMMON_LIKENESS * typical.clamp(min=0)


def class_weights(common: Tensor, absent_weight: float) -> Tensor:
    """Eq. 17."""
    return torch.where(common, 1.0, absent_weight)


def balanced_sample(labels: Tensor, count: int) -> Tensor:
    """Draw `count` positions, each class as often as any other."""
    return torch.multinomial(1 / labels.bincount()[labels].double(), count, replacement=True)


def fit_one_vs_all(
    source: Tensor, labels: Tensor, target: Tensor, known: int, hardware: Hardware
) -> tuple[Tensor, Tensor]:
    """Train on features (n, D) and (m, D); return the target's two logits, on the host."""
    model = hardware.place(OneVsAll(source.shape[1], known))
    optimiser = hardware.sgd(parameter_groups(model, 1), WEIGHT_DECAY, nesterov=True)
    sources = hardware.send(balanced_sample(labels, STEPS * BATCH_SIZE)).view(STEPS, BATCH_SIZE)
    targets = hardware.send(torch.randint(len(target), (STEPS, BATCH_SIZE)))
    source, labels, target = hardware.send(source), hardware.send(labels), hardware.send(target)
    for step, (drawn, others) in enumerate(zip(sources, targets, strict=True)):
        set_learning_rate(optimiser, annealed(LEARNING_RATE, step / STEPS))
        closed, inlier = model(torch.cat([source[drawn], target[others]]))
        loss = (
            F.cross_entropy(closed[:BATCH_SIZE], labels[drawn])
            + ONE_VS_ALL_WEIGHT * one_vs_all_loss(inlier[:BATCH_SIZE], labels[drawn])
            + ENTROPY_WEIGHT * binary_entropy(inlier[BATCH_SIZE:])
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    with torch.no_grad():
        closed, inlier = model(target)
    return closed.cpu(), inlier.cpu()
