"""The measured accuracy of a dataset, as screens show it and exports carry it."""

from dataclasses import dataclass

from ncdcore.files.text import counted

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Accuracy:
    """The share of right labels among the images in named categories, given ones included."""

    estimate: float
    low: float
    high: float
    sampled: int
    changed_since: int  # labels that have changed after the check; the interval allows for them
    unnamed: int = 0  # images that are kept but have no named category, of which it says nothing

    def __str__(self) -> str:
        line = (
            f"An estimated {self.estimate:.1%} of the labels in named categories are right "
            f"({CONFIDENCE:.0%} interval {self.low:.1%} to {self.high:.1%}), "
            f"by a spot check of {counted(self.sampled, 'image')}"
        )
        if self.unnamed:
            line += f". That leaves out {counted(self.unnamed, 'image')} without a named category"
        return line
