"""Replay the log. Undo and redo are entries that take a decision out of force, or put it back."""

from collections.abc import Callable, Iterable

from ncdcore.curation.decisions import Decision, Kind, Proposal
from ncdcore.curation.state import State


class History:
    def __init__(self, start: State, proposal_of: Callable[[Decision], Proposal]) -> None:
        self._start = start
        self._proposal_of = proposal_of
        self._undone: list[list[Decision]] = []
        self.entries: list[Decision] = []
        self.in_force: list[Decision] = []
        self.state = start

    @property
    def steps(self) -> list[str]:
        # The first entry is the first run, and without it there is nothing to show.
        return [entry.summary for entry in self.in_force[1:] if not entry.joined]

    @property
    def redoable(self) -> str | None:
        return self._undone[-1][0].summary if self._undone else None

    def extend(self, entries: list[Decision]) -> None:
        """Take in further entries. A state that was handed out earlier does not change."""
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
            self.state = self._replay(self._start, in_force)
        else:
            self.state = self._replay(self.state, in_force[len(self.in_force) :])
        self.entries += entries
        self.in_force, self._undone = in_force, undone

    def state_when_adopted(self, run: int) -> State:
        """The state just after the run first became current."""
        position = next(i for i, entry in enumerate(self.entries) if entry.run == run)
        past = History(self._start, self._proposal_of)
        past.extend(self.entries[: position + 1])
        return past.state

    def _replay(self, state: State, decisions: Iterable[Decision]) -> State:
        state = state.copy()
        for decision in decisions:
            state.apply(decision, self._proposal_of)
        return state
