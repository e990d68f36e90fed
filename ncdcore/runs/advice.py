"""Whether to offer the curator the training of a network."""

import math
from dataclasses import dataclass

import numpy as np

from ncdcore.curation.decisions import UNSORTED
from ncdcore.curation.ledger import Ledger
from ncdcore.curation.state import State
from ncdcore.files.text import counted
from ncdcore.methods.registry import find_method
from ncdcore.methods.training.advice import likely_to_help
from ncdcore.runs.problem import state_problem, without
from ncdcore.runs.trained_network import lost_weights
from ncdcore.store.choices import read_choice, write_choice
from ncdcore.store.runs import Run

RECOMMENDED_METHOD = "selflabel"
# Accuracy grows with the logarithm of the labels, so it takes a share more, not a number more.
MORE_LABELS = 1.5
DECLINED = "training declined"  # a choice


@dataclass(frozen=True)
class Advice:
    train: bool  # whether the recommended method is likely to be worth its time
    reason: str


def count_labels(state: State) -> int:
    return int((state.verified & ~state.discarded).sum())


def clearly_more(labels: int) -> int:
    return max(math.ceil(MORE_LABELS * labels), labels + 1)


def advise(ledger: Ledger) -> Advice:
    view = ledger.view()
    run, labels = ledger.run_of(view), count_labels(view.state)
    if ledger.waiting():
        return Advice(False, "Best left until all the images are in, so that it learns from them.")
    if not view.state.unchecked.any():
        return Advice(False, "Every image has a given or confirmed label, so none is left to sort.")
    if (last := _last_training(ledger, run)) and labels < clearly_more(last.labels):
        return Advice(
            False,
            f"Run {last.id} was trained on {counted(last.labels, 'given or confirmed image')}. "
            f"It is worth training again from {clearly_more(last.labels):,}; there are {labels:,}.",
        )
    embedding = ledger.embedding(view)
    seen = without(view.state, ~np.any(embedding, 1))  # Those that were restored after the run.
    seen = without(seen, view.state.unchecked & (view.category == UNSORTED))  # junk, above all
    stated = state_problem(seen, embedding, run.settings, warm=False)
    final_share = float(encoder["shares"][0]) if (encoder := run.part("encoder")) else 1
    if not likely_to_help(stated.problem, view.confidence[stated.rows], final_share):
        return Advice(False, "Unlikely to help now: it pays where many images are sorted wrongly.")
    if is_declined(ledger):
        return Advice(False, "It may help, but you have asked not to be reminded.")
    return Advice(True, "Likely to help: the present model's categories run into each other.")


def decline_advice(ledger: Ledger) -> str:
    with ledger.db.transaction():
        write_choice(ledger.db, DECLINED, True)
    return "Training will not be suggested again. You can still start it under Review > Retrain."


def is_declined(ledger: Ledger) -> bool:
    return bool(read_choice(ledger.db, DECLINED))


def _last_training(ledger: Ledger, current: Run) -> Run | None:
    """In the same space, in use or not; None if its weights are lost."""
    for run in reversed(ledger.runs()):
        if find_method(run.settings.method).trains and run.space == current.space:
            return None if lost_weights(ledger, run) else run
    return None
