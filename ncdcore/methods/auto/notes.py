"""What the curator should know about a result, in plain sentences."""

import numpy as np

from ncdcore.methods.auto.naming import is_shifted
from ncdcore.methods.auto.space import Space
from ncdcore.methods.interface import Problem


def describe(problem: Problem, space: Space, assignment: np.ndarray) -> tuple[str, ...]:
    notes = (_likeness(problem, space, assignment), _missed_count(problem, assignment))
    return tuple(note for note in notes if note)


def _likeness(problem: Problem, space: Space, assignment: np.ndarray) -> str | None:
    if problem.only_new or problem.given.all() or not problem.given.any():
        return None
    if (shifted := is_shifted(problem, space, assignment)) is None:
        return "None of the unlabelled images look like the labelled categories."
    if shifted:
        return (
            "The unlabelled images look different from the labelled ones, as if taken with another "
            "camera or in another place. Check the known categories as well as the new ones."
        )
    return "The unlabelled images look like they come from the same source as the labelled ones."


def _missed_count(problem: Problem, assignment: np.ndarray) -> str | None:
    decided = problem.persistent - problem.known
    found = decided + len(np.unique(assignment[assignment >= problem.persistent]))
    if problem.new_classes in (None, found):
        return None
    asked = f"You asked for {problem.new_classes} new "
    asked += "category" if problem.new_classes == 1 else "categories"
    if found < (problem.new_classes or 0):
        return f"{asked}, but there are only enough different images for {found}."
    if found == decided:
        return f"{asked}, but have already made decisions about {decided}. Those are kept."
    return f"{asked}, but some images can be in none of the others, so one more was needed."
