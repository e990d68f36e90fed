"""Links that let named curators work on one project from other machines.

They are kept in the user's data folder and not in the project, which may be copied and passed on.
"""

import hashlib
import json
import secrets
from dataclasses import dataclass
from pathlib import Path

from ncdcore.errors import CuratorError
from ncdcore.files.atomic import replacing
from ncdcore.files.locations import data_folder
from ncdcore.files.text import clean_name
from ncdcore.store import log
from ncdcore.store.database import Database


@dataclass(frozen=True)
class Guest:
    name: str
    token: str  # the secret in their link
    project: Path


class Guests:
    """`project.guests`: those of one project."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @staticmethod
    def find(token: str) -> Guest | None:
        """Whose token this is, in any project; None if it is nobody's, or has been revoked."""
        return _read(_file(token))

    def all(self) -> list[Guest]:
        saved = filter(None, map(_read, (data_folder() / "guests").glob("*.json")))
        own = [guest for guest in saved if guest.project == self._db.folder]
        return sorted(own, key=lambda guest: guest.name.casefold())

    def invite(self, name: str) -> Guest:
        """A guest who has a link already keeps it."""
        if not (name := clean_name(name)):
            raise CuratorError("A guest needs a name, under which their decisions are recorded.")
        if name.casefold() == log.read_owner(self._db).casefold():
            raise CuratorError(f"'{name}' is the owner's name. Give the guest another.")
        if known := self.named(name):
            return known
        guest = Guest(name, secrets.token_urlsafe(24), self._db.folder)
        _file(guest.token).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(_file(guest.token)) as file:
            file.write(json.dumps([guest.name, guest.token, str(guest.project)]).encode())
        return guest

    def revoke(self, name: str) -> None:
        """The link stops working at once, in open tabs too. The guest's decisions stay."""
        if not (guest := self.named(name)):
            raise CuratorError(f"There is no guest '{name}'.")
        _file(guest.token).unlink(missing_ok=True)

    def named(self, name: str) -> Guest | None:
        folded = clean_name(name).casefold()
        return next((each for each in self.all() if each.name.casefold() == folded), None)


def _file(token: str) -> Path:
    return data_folder() / "guests" / f"{hashlib.sha256(token.encode()).hexdigest()}.json"


def _read(path: Path) -> Guest | None:
    try:
        name, token, project = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    return Guest(name, token, Path(project))
