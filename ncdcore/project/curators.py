"""Who works on a project, and where they differ."""

from ncdcore.curation.ledger import Ledger
from ncdcore.files.text import clean_name
from ncdcore.store import log


class Curators:
    """The part of `Project` that is about people."""

    _ledger: Ledger

    @property
    def curator(self) -> str:
        """In whose name this object decides. Empty for an owner who has given no name."""
        return self._ledger.curator or self.owner

    @property
    def owner(self) -> str:
        """Whoever opens the project without giving a name."""
        return log.read_owner(self._ledger.db)

    def set_owner(self, name: str) -> None:
        """Name the owner. Their earlier decisions then carry the name too."""
        with self._ledger.db.transaction():
            log.write_owner(self._ledger.db, clean_name(name))
