"""A field of all images at once, in the form in which it is sorted, filtered and coloured."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

MISSING = frozenset({"", "na", "n/a", "nan", "null"})
DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Field:
    name: str
    values: list[str]  # the distinct ones in their order, with the missing ones last
    codes: np.ndarray  # (N,) each image's place in `values`
    present: int  # how many of the values are not missing
    numbers: list[float] | None  # what those stand for, if all are numbers

    @classmethod
    def of(cls, name: str, texts: Sequence[str]) -> Self:
        distinct = set(texts)
        present = [text for text in distinct if text.lower() not in MISSING]
        numbers = {text: number for text in present if (number := _number(text)) is not None}
        numeric = 0 < len(numbers) == len(present)
        present.sort(key=lambda text: (numbers[text] if numeric else _natural(text), text))
        values = present + sorted(distinct.difference(present))
        places = {text: place for place, text in enumerate(values)}
        codes = np.array([places[text] for text in texts], np.int32)
        return cls(name, values, codes, len(present), sorted(numbers.values()) if numeric else None)

    @property
    def dated(self) -> bool:
        return self.present > 0 and all(map(DATE.match, self.values[: self.present]))

    @property
    def ordered(self) -> bool:
        """Whether one value is more than another, as numbers and dates are."""
        return self.numbers is not None or self.dated

    def by_day(self) -> "Field":
        return Field.of(
            self.name, np.array([text[:10] for text in self.values])[self.codes].tolist()
        )


def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", ".").replace("_", " "))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _natural(text: str) -> list[str]:
    """So that S2 comes before S10."""
    return [
        part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", text.casefold())
    ]
