"""Keep one process's picture of a project in step with the database, and write to it."""

import uuid
from collections.abc import Callable

import numpy as np

from ncdcore.curation.decisions import UNSORTED, Decision, Proposal
from ncdcore.curation.history import History
from ncdcore.curation.state import State
from ncdcore.curation.view import View
from ncdcore.errors import CuratorError
from ncdcore.images.collection import Collection
from ncdcore.store import catalogue, log
from ncdcore.store.database import Database
from ncdcore.store.runs import Run, read_runs


class Ledger:
    def __init__(self, db: Database) -> None:
        self.db = db
        self._runs: list[Run] = []
        self._history: History | None = None  # kept once the first run has fixed the images
        self._collection: Collection | None = None
        self._view: View | None = None

    def runs(self) -> list[Run]:
        with self.db.locked():
            self._runs += read_runs(self.db, after=len(self._runs))
            return list(self._runs)

    def run_of(self, view: View) -> Run:
        if view.state.run is None:
            raise CuratorError("This project has no categories yet. Run discovery first.")
        return self.runs()[view.state.run - 1]

    def collection(self) -> Collection:
        if self._collection is None:
            if not self.runs():
                return catalogue.read_collection(self.db)
            self._collection = catalogue.read_collection(self.db)
        return self._collection

    def history(self) -> History:
        """The log as it is now, whoever wrote to it."""
        with self.db.locked():
            if self._history is None:
                if not self.runs():
                    return History(self._start(), self._proposal)
                self._history = History(self._start(), self._proposal)
            if entries := log.read_decisions(self.db, after=len(self._history.entries)):
                self._history.extend(entries)
            return self._history

    def view(self) -> View:
        with self.db.locked():
            history = self.history()
            if self._view is None or self._view.state is not history.state:
                self._view = self._view_of(history.state, history.undoable, history.redoable)
            return self._view

    def preview(self, decision: Decision, proposal: Proposal) -> View:
        """What a run's decision would lead to. Nothing is written."""
        state = self.view().state.copy()
        state.apply(decision, lambda _: proposal)
        return self._view_of(state, None, None)

    def record(self, decide: Callable[[View], Decision], decision_id: str | None = None) -> str:
        """Make a decision on the latest view, in one transaction, and return its summary.

        A decision whose id is in the log already is not made again; its summary is then empty.
        """
        with self.db.transaction():
            if decision_id and log.has_decision(self.db, decision_id):
                return ""
            decision = decide(self.view())
            log.append_decision(self.db, decision_id or uuid.uuid4().hex, decision)
            return decision.summary

    def add_categories(self, number: int) -> list[int]:
        return catalogue.add_categories(self.db, number)

    def _view_of(self, state: State, undoable: str | None, redoable: str | None) -> View:
        labels = {i: row.label for i, row in catalogue.read_categories(self.db).items()}
        return View(state, labels, undoable, redoable)

    def _start(self) -> State:
        known = {row.label: i for i, row in catalogue.read_categories(self.db).items() if row.given}
        given = [known[i.label] if i.label else UNSORTED for i in self.collection().images]
        return State.from_given(np.array(given), {i: label for label, i in known.items()})

    def _proposal(self, run: int) -> Proposal:
        return self.runs()[run - 1].proposal()
