"""Find the categories whose images are nearly all of one station, camera or day."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from ncdcore.curation.decisions import UNSORTED
from ncdcore.curation.state import Source
from ncdcore.curation.view import View
from ncdcore.explore.fields import DATE, Field
from ncdcore.images.tables.columns import LABEL_HEADERS, plain
from ncdcore.images.tables.lineage import RANKS

NEARLY_ALL = 0.9
USUAL = 0.5  # A value that most other images have too says little.
CHANCE = 0.01  # of one warning or more in a project where the fields have no bearing
# These describe the object or its label, so that a category is meant to agree in them.
NOT_CIRCUMSTANCES = "|".join(
    (*LABEL_HEADERS, *RANKS, "objectannotation.*", "(object)?(width|height)", "curator|nearest")
)


@dataclass(frozen=True)
class Confound:
    field: str
    value: str
    share: float  # of the category's images
    elsewhere: float  # of all other images

    def __str__(self) -> str:
        return (
            f"{self.share:.0%} of these images have {self.field} {self.value}, against "
            f"{self.elsewhere:.0%} of the others. Check that they are alike in more than that."
        )


def circumstances(sample: Sequence[Mapping[str, str]]) -> list[str]:
    """The fields that may say where, when or with what: dates, and those whose values repeat."""
    names = {name: None for fields in sample for name in fields}
    values = {name: {fields.get(name, "") for fields in sample} - {""} for name in names}
    return [
        name
        for name, distinct in values.items()
        if distinct
        and not re.fullmatch(NOT_CIRCUMSTANCES, plain(name))
        and (2 * len(distinct) <= len(sample) or all(map(DATE.match, distinct)))
    ]


def confounds(view: View, fields: Iterable[Field]) -> dict[int, Confound]:
    """The most telling one of each category. Given labels were not the model's doing."""
    judged = ~view.discarded & (view.source != Source.GIVEN)
    category, fields = view.category[judged], [f for f in fields if len(f.values) > 1]
    sizes = np.bincount(category)
    tests = len(view.categories) * sum(field.present for field in fields)
    found: list[tuple[float, int, Confound]] = []
    for field in fields:
        codes, width = field.codes[: len(judged)][judged], len(field.values)
        totals = np.bincount(codes, minlength=width)
        pairs, counts = np.unique(category.astype(np.int64) * width + codes, return_counts=True)
        for i in np.flatnonzero(counts >= NEARLY_ALL * sizes[pairs // width]).tolist():
            (owner, code), count = divmod(int(pairs[i]), width), int(counts[i])
            size, others = int(sizes[owner]), len(codes) - int(sizes[owner])
            if owner == UNSORTED or code >= field.present or not others:
                continue
            elsewhere = float(totals[code] - count) / others
            chance = bdtrc(count - 1, size, totals[code] / len(codes))  # of so many or more
            if elsewhere <= USUAL and chance * tests < CHANCE:
                confound = Confound(field.name, field.values[code], count / size, elsewhere)
                found.append((chance, owner, confound))
    ranked = sorted(found, key=lambda each: each[0])
    return {owner: confound for _, owner, confound in reversed(ranked)}
