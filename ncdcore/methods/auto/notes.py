"""What the curator should know about a result, in plain sentences."""

from collections.abc import Iterable

import numpy as np

from ncdcore.methods.auto.constants import SHIFTED, SHRINKAGES
from ncdcore.methods.auto.encoder import Encoder, can_validate
from ncdcore.methods.auto.evidence import mixing_of
from ncdcore.methods.interface import NONE, Problem

# What the final layer and each view respond to, roughly. See `ncdcore.features.views`.
VIEW_WORDS = (
    "the whole",
    "large parts",
    "the variety of parts",
    "small shapes",
    "fine texture",
    "detail at the very centre",
    "detail around the centre",
)
DAMPING_WORDS = dict(zip(SHRINKAGES, ("strongly", "moderately", "slightly"), strict=True))
UNLIKE = "None of the unlabelled images look like the labelled categories."
OTHER_SOURCE = (
    "The unlabelled images look different from the labelled ones, as if taken with another "
    "camera or in another place. Check the known categories as well as the new ones."
)
ASKED = "You asked for"


def cautions(notes: Iterable[str]) -> list[str]:
    """Those that the curator may have to act on. The others say how the result was reached."""
    return [note for note in notes if note.startswith((UNLIKE, OTHER_SOURCE, ASKED))]


def describe(
    problem: Problem, encoder: Encoder, points: np.ndarray, assignment: np.ndarray
) -> tuple[str, ...]:
    notes = (
        _likeness(problem, points, assignment),
        _missed_count(problem, assignment),
        _representation(problem, encoder),
    )
    return tuple(note for note in notes if note)


def _representation(problem: Problem, encoder: Encoder) -> str | None:
    if problem.encoder:
        return None
    if encoder.uses_tuned:
        share = encoder.tuned_share[0]
        return f"The trained network has a share of {share:.0%} in how the images are compared."
    ranked = sorted(zip(encoder.shares, VIEW_WORDS, strict=False), reverse=True)
    *most, last = (f"{words} ({share:.0%})" for share, words in ranked if share >= 0.1)
    views = f"{', '.join(most)}{' and ' * bool(most)}{last}"
    if not can_validate(problem.decided):
        return f"With too few labels to choose by, the images were compared by {views}."
    return (
        f"Your labels chose to compare the images by {views}, "
        f"with differences within a class damped {DAMPING_WORDS[encoder.shrinkage[0]]}."
    )


def _likeness(problem: Problem, points: np.ndarray, assignment: np.ndarray) -> str | None:
    if problem.only_new or problem.given.all() or not problem.given.any():
        return None
    given = np.where(problem.given, problem.labels, NONE)
    found = np.unique(assignment[~problem.given & (assignment != NONE)])
    if not (present := np.isin(given, found)).any():
        return UNLIKE
    if mixing_of(points[~problem.given], points[present]) < SHIFTED:
        return OTHER_SOURCE
    return "The unlabelled images look like they come from the same source as the labelled ones."


def _missed_count(problem: Problem, assignment: np.ndarray) -> str | None:
    decided = problem.persistent - problem.known
    found = decided + len(np.unique(assignment[assignment >= problem.persistent]))
    if problem.new_classes in (None, found):
        return None
    asked = f"{ASKED} {problem.new_classes} new "
    asked += "category" if problem.new_classes == 1 else "categories"
    if found < (problem.new_classes or 0):
        return f"{asked}, but there are only enough different images for {found}."
    if found == decided:
        return f"{asked}, but have already made decisions about {decided}. Those are kept."
    return f"{asked}, but some images can be in none of the others, so one more was needed."
