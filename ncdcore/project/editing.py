"""The decisions that a curator can make about categories and images."""

from collections.abc import Iterable, Mapping, Sequence

from ncdcore.curation import edits
from ncdcore.curation.decisions import Kind
from ncdcore.curation.ledger import Ledger


class Editing:
    """The part of `Project` that writes decisions."""

    _ledger: Ledger

    def name(self, category: int | str, name: str, *, decision_id: str | None = None) -> str:
        """Name or rename a category. Retraining then keeps it; its images are not confirmed."""
        return self._ledger.edit(lambda view: edits.name(view, category, name), decision_id)

    def merge(
        self,
        categories: Iterable[int | str],
        into: int | str | None = None,
        *,
        decision_id: str | None = None,
    ) -> str:
        """Without `into`, a known category takes the others; then a named one; then the largest."""
        return self._ledger.edit(lambda view: edits.merge(view, categories, into), decision_id)

    def split(
        self,
        category: int | str,
        groups: Sequence[Iterable[int]],
        *,
        decision_id: str | None = None,
    ) -> str:
        """The first group stays; each other one becomes a new, unconfirmed category."""
        create = self._ledger.add_categories
        return self._ledger.edit(
            lambda view: edits.split(view, category, groups, create), decision_id
        )

    def move(
        self, images: Iterable[int], to: int | str | None, *, decision_id: str | None = None
    ) -> str:
        """Confirm images in a category. An unused name, or None, makes a new one."""
        create = self._ledger.add_categories
        return self._ledger.edit(lambda view: edits.move(view, images, to, create), decision_id)

    def relabel(self, targets: Mapping[int, int], *, decision_id: str | None = None) -> str:
        """Confirm each image in a category of its own, in one step: image id -> category id."""
        return self._ledger.edit(lambda view: edits.relabel(view, targets), decision_id)

    def confirm(
        self,
        images: Iterable[int],
        *,
        seen_in: Sequence[int] | None = None,
        decision_id: str | None = None,
    ) -> str:
        """Confirm images where they are, or in `seen_in`: their category ids when shown."""
        return self._ledger.edit(
            lambda v: edits.judge(v, Kind.CONFIRM, images, seen_in), decision_id
        )

    def reject(
        self,
        images: Iterable[int],
        *,
        seen_in: Sequence[int] | None = None,
        decision_id: str | None = None,
    ) -> str:
        """Say "not this category". The images are unsorted until the next run places them."""
        return self._ledger.edit(
            lambda v: edits.judge(v, Kind.REJECT, images, seen_in), decision_id
        )

    def discard(self, images: Iterable[int], *, decision_id: str | None = None) -> str:
        """Leave images out of training and exports. The files are not touched."""
        return self._ledger.edit(lambda view: edits.discard(view, images), decision_id)

    def restore(self, images: Iterable[int], *, decision_id: str | None = None) -> str:
        return self._ledger.edit(lambda view: edits.restore(view, images), decision_id)

    def undo(self, *, decision_id: str | None = None) -> str:
        """Take back the last decision or retraining."""
        return self._ledger.edit(edits.undo, decision_id)

    def redo(self, *, decision_id: str | None = None) -> str:
        return self._ledger.edit(edits.redo, decision_id)
