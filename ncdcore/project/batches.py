"""Lock a batch as finished."""

from typing import Unpack

from ncdcore.curation import locks
from ncdcore.curation.ledger import Ledger
from ncdcore.curation.locks import BatchState
from ncdcore.curation.seen import Outcome
from ncdcore.project.editing import EditOptions


class Batches:
    """The part of `Project` that is about the batches in which its images came."""

    _ledger: Ledger

    def batches(self) -> list[BatchState]:
        return locks.batches(self._ledger.view(), self._ledger.collection().images)

    def lock(self, batch: int, **options: Unpack[EditOptions]) -> Outcome:
        """Its labels then change only by a check, a settlement, or a merge of their categories."""
        return self._set_lock(batch, True, options)

    def unlock(self, batch: int, **options: Unpack[EditOptions]) -> Outcome:
        return self._set_lock(batch, False, options)

    def _set_lock(self, batch: int, locked: bool, options: EditOptions) -> Outcome:
        collection = self._ledger.collection
        return self._ledger.edit(
            lambda view: locks.lock(view, collection().images, batch, locked), **options
        )
