"""Replay the log."""

from collections.abc import Callable, Iterable

import numpy as np

from ncdcore.curation.decisions import Decision, Kind
from ncdcore.curation.state import State
from ncdcore.curation.tally import Tally, tally
from ncdcore.curation.undo_stack import UndoStack
from ncdcore.store.runs import Proposal

# Any other decision changes the category and standing of its own images alone.
SWEEPING = (Kind.MERGE, Kind.RUN, Kind.REFIT)


class History:
    """`state` changes in place unless it is frozen, so that an edit need not touch every image."""

    def __init__(self, start: State, proposal_of: Callable[[Decision], Proposal]) -> None:
        self._start = start
        self._proposal_of = proposal_of
        self.entries: list[Decision] = []
        self.effects: list[list[Decision]] = []  # what each entry put in force, or took out of it
        self.stack = UndoStack()
        self.state, self._frozen = start, True
        self._counts: Tally | None = None

    @property
    def in_force(self) -> list[Decision]:
        return self.stack.in_force

    @property
    def counts(self) -> Tally:
        if self._counts is None:
            self._counts = tally(self.state)
        return self._counts

    @property
    def steps(self) -> list[Decision]:
        """The first entry of each step in force."""
        # The first entry is the first run, and without it there is nothing to show.
        return [entry for entry in self.in_force[1:] if not entry.joined]

    @property
    def redoable(self) -> Decision | None:
        return self.stack.undone[-1][0] if self.stack.undone else None

    def freeze(self) -> None:
        """Keep the present state as it is: further entries change a copy."""
        self._frozen = True

    def extend(self, entries: list[Decision]) -> None:
        """Take in further entries. If that fails, this history is of no more use."""
        replayed = len(self.in_force)
        self.effects += [self.stack.take(entry) for entry in entries]
        self.entries += entries
        if any(entry.kind is Kind.UNDO for entry in entries):
            self.state, self._frozen, self._counts, replayed = self._start, True, None, 0
        self._replay(self.in_force[replayed:])

    def state_after(self, entries: list[Decision]) -> State:
        """The state that another log would lead to, from the same start."""
        other = History(self._start, self._proposal_of)
        other.extend(entries)
        return other.state

    def state_when_adopted(self, run: int) -> State:
        """The state just after the run first became current."""
        position = next(i for i, entry in enumerate(self.entries) if entry.run == run)
        return self.state_after(self.entries[: position + 1])

    def _replay(self, decisions: Iterable[Decision]) -> None:
        if self._frozen:
            self.state, self._frozen = self.state.copy(), False
        for decision in decisions:
            if self._counts is None or decision.kind in SWEEPING:
                self.state.apply(decision, self._proposal_of)
                self._counts = None
            else:
                images = np.unique(decision.images)
                others = self._counts - tally(self.state, images)
                self.state.apply(decision, self._proposal_of)
                self._counts = others + tally(self.state, images)
