"""The images and categories of a project."""

from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from ncdcore.images.collection import Collection, SourceImage
from ncdcore.images.scan import Skipped
from ncdcore.store.database import Database


@dataclass(frozen=True)
class CategoryRow:
    label: str  # the given label, or the placeholder
    given: bool


def write_collection(db: Database, collection: Collection) -> None:
    """Replace the images and known categories. Only for a project that has no run yet."""
    for table in ("images", "roots", "skipped", "warnings", "categories"):
        db.execute(f"DELETE FROM {table}")
    append_collection(db, collection)
    db.execute_many(
        "INSERT INTO categories VALUES (?, ?, 1)", enumerate(sorted(collection.class_sizes), 1)
    )


def append_collection(db: Database, collection: Collection) -> None:
    roots = {}
    for root in dict.fromkeys(image.root for image in collection.images):
        db.execute("INSERT OR IGNORE INTO roots (path) VALUES (?)", _portable(root, db))
        roots[root] = db.execute("SELECT id FROM roots WHERE path = ?", _portable(root, db))[0][0]
    first = db.execute("SELECT count(*) FROM images")[0][0]
    db.execute_many(
        "INSERT INTO images VALUES (?, ?, ?, ?, ?)",
        (
            (i, roots[image.root], image.path, image.label, image.hash)
            for i, image in enumerate(collection.images, first)
        ),
    )
    skipped = [(each.path, each.reason) for each in collection.skipped]
    db.execute_many("INSERT OR REPLACE INTO skipped VALUES (?, ?)", skipped)
    db.execute_many("INSERT INTO warnings VALUES (?)", [(text,) for text in collection.warnings])


def collection_stamp(db: Database) -> object:
    """Changes when images are added, or found in another place."""
    return db.execute("SELECT max(id) FROM images"), db.execute("SELECT * FROM roots")


def read_collection(db: Database) -> Collection:
    roots = {i: db.folder / path for i, path in db.execute("SELECT id, path FROM roots")}
    images = db.execute("SELECT root, path, label, hash FROM images ORDER BY id")
    return Collection(
        [SourceImage(roots[root], *rest) for root, *rest in images],
        [Skipped(*row) for row in db.execute("SELECT path, reason FROM skipped ORDER BY path")],
        [text for (text,) in db.execute("SELECT text FROM warnings ORDER BY rowid")],
    )


def read_categories(db: Database) -> dict[int, CategoryRow]:
    rows = db.execute("SELECT id, label, given FROM categories ORDER BY id")
    return {i: CategoryRow(label, bool(given)) for i, label, given in rows}


def add_categories(db: Database, number: int) -> list[int]:
    """Make unnamed categories. Neither an id nor a placeholder is ever used twice."""
    existing = read_categories(db)
    taken = {row.label.casefold() for row in existing.values()}
    free = (label for n in count(1) if (label := f"new-{n:02}") not in taken)
    rows = list(enumerate(islice(free, number), len(existing) + 1))
    db.execute_many("INSERT INTO categories VALUES (?, ?, 0)", rows)
    return [i for i, _ in rows]


def _portable(root: Path, db: Database) -> str:
    """Images kept inside the project move with it."""
    return root.relative_to(db.folder).as_posix() if root.is_relative_to(db.folder) else str(root)
