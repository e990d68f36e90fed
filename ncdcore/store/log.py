"""The append-only log of decisions."""

import json
from datetime import UTC, datetime

import numpy as np

from ncdcore.curation.decisions import Decision, Kind
from ncdcore.store.database import Database

_IDS = np.dtype("<i4")


def has_decision(db: Database, decision_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM log WHERE id = ?", decision_id))


def append_decision(db: Database, decision_id: str, decision: Decision) -> None:
    db.execute(
        "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        decision_id,
        datetime.now(UTC).isoformat(timespec="seconds"),
        decision.kind.value,
        decision.summary,
        decision.images.astype(_IDS).tobytes(),
        decision.targets.astype(_IDS).tobytes(),
        decision.category,
        decision.name,
        decision.run,
        json.dumps(decision.details),
        decision.joined,
    )


def read_decisions(db: Database, after: int) -> list[Decision]:
    """Return the entries that follow the first `after`."""
    rows = db.execute(
        "SELECT kind, summary, images, targets, category, name, run, details, joined FROM log "
        "WHERE position > ? ORDER BY position",
        after,
    )
    return [
        Decision(
            Kind(kind),
            text,
            _ids(images),
            _ids(targets),
            category,
            name,
            run,
            json.loads(details),
            bool(joined),
        )
        for kind, text, images, targets, category, name, run, details, joined in rows
    ]


def _ids(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, _IDS)
