"""Replay the log. Undo and redo are entries that take a decision out of force, or put it back."""

from collections.abc import Callable, Iterable

import numpy as np

from ncdcore.curation.decisions import Decision, Kind
from ncdcore.curation.state import State
from ncdcore.curation.tally import Tally, tally
from ncdcore.store.runs import Proposal

# Any other decision changes the category and standing of its own images alone.
SWEEPING = (Kind.MERGE, Kind.RUN, Kind.REFIT)


class History:
    """`state` changes in place unless it is frozen, so that an edit need not touch every image."""

    def __init__(self, start: State, proposal_of: Callable[[Decision], Proposal]) -> None:
        self._start = start
        self._proposal_of = proposal_of
        self._undone: list[list[Decision]] = []
        self.entries: list[Decision] = []
        self.in_force: list[Decision] = []
        self.state, self._frozen = start, True
        self._counts: Tally | None = None

    @property
    def counts(self) -> Tally:
        if self._counts is None:
            self._counts = tally(self.state)
        return self._counts

    @property
    def steps(self) -> list[str]:
        # The first entry is the first run, and without it there is nothing to show.
        return [entry.summary for entry in self.in_force[1:] if not entry.joined]

    @property
    def redoable(self) -> str | None:
        return self._undone[-1][0].summary if self._undone else None

    def freeze(self) -> None:
        """Keep the present state as it is: further entries change a copy."""
        self._frozen = True

    def extend(self, entries: list[Decision]) -> None:
        """Take in further entries. If that fails, this history is of no more use."""
        in_force, undone = list(self.in_force), list(self._undone)
        for entry in entries:
            if entry.kind is Kind.UNDO:
                start = next(i for i in reversed(range(len(in_force))) if not in_force[i].joined)
                undone.append(in_force[start:])
                del in_force[start:]
            elif entry.kind is Kind.REDO:
                in_force += undone.pop()
            else:
                in_force.append(entry)
                undone.clear()
        if any(entry.kind is Kind.UNDO for entry in entries):
            self.state, self._frozen, self._counts = self._start, True, None
            self._replay(in_force)
        else:
            self._replay(in_force[len(self.in_force) :])
        self.entries += entries
        self.in_force, self._undone = in_force, undone

    def state_when_adopted(self, run: int) -> State:
        """The state just after the run first became current."""
        position = next(i for i, entry in enumerate(self.entries) if entry.run == run)
        past = History(self._start, self._proposal_of)
        past.extend(self.entries[: position + 1])
        return past.state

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
