"""How long and how fast each kind of network trains."""

import math
from dataclasses import dataclass

from ncdcore.methods.selflabel.options import Network, Options

# (steps, batch size, learning rate). The whole backbone's are the paper's.
DEFAULTS: dict[Network, tuple[int, int, float]] = {
    "adapter": (400, 128, 0.1),
    "last-blocks": (1000, 36, 0.01),
    "backbone": (10_000, 36, 0.01),
}
FEWEST_EPOCHS = 5  # The clusters are renewed only once an epoch.
MOST_EPOCHS = 200  # Keeps a run on a handful of images short.


@dataclass(frozen=True)
class Schedule:
    network: Network
    epochs: int
    steps_per_epoch: int
    batch_size: int
    learning_rate: float

    @classmethod
    def of(cls, options: Options, targets: int, device_type: str) -> "Schedule":
        """Plan a run on `targets` images without a given label."""
        network = options.network or ("last-blocks" if device_type == "cuda" else "adapter")
        steps, batch_size, rate = DEFAULTS[network]
        batch_size = min(options.batch_size or batch_size, targets)
        per_epoch = targets // batch_size
        epochs = math.ceil(steps / per_epoch)
        if network != "backbone":
            epochs = min(max(epochs, FEWEST_EPOCHS), MOST_EPOCHS)
        return cls(
            network, options.epochs or epochs, per_epoch, batch_size, options.learning_rate or rate
        )

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_per_epoch


def annealed(rate: float, done: float) -> float:
    """DANCE's decay, where `done` is the finished share of the run."""
    return float(rate * (1 + 10 * done) ** -0.75)
