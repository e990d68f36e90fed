"""Whom a dataset is by, and under which licence."""

from dataclasses import asdict, dataclass, field

from ncdcore.store.choices import read_choice, write_choice
from ncdcore.store.database import Database


@dataclass(frozen=True)
class Credits:
    licence: str = ""
    authors: list[str] = field(default_factory=list)


def read_credits(db: Database) -> Credits:
    return Credits(**read_choice(db, "credits", {}))


def write_credits(db: Database, credits: Credits) -> None:
    with db.transaction():
        write_choice(db, "credits", asdict(credits))
