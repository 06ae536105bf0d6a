"""What stays of a forgotten person or session: a digest of the id, which recognises it and gives nothing away."""

import hashlib
from collections.abc import Collection, Iterable

from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.storage.database import Database

WITHHELD = Verdict(Outcome.UNDECIDED, None, 0.0)
"""Stands in for a wrong verdict that named someone who has been forgotten since."""


def digest(some_id: str) -> str:
    return hashlib.sha256(f"forgotten {some_id}".encode()).hexdigest()


def bury(store: Database, ids: Iterable[str]) -> None:
    with store.writing() as db:
        db.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", ([digest(some_id)] for some_id in ids))


def buried(store: Database, ids: Iterable[str | None]) -> set[str]:
    """Those of ``ids`` that have been forgotten."""
    with store.reading() as db:
        query = "SELECT 1 FROM tombstones WHERE digest = ?"
        return {some_id for some_id in set(ids) if some_id and db.execute(query, [digest(some_id)]).fetchone()}


def without(posterior: dict[str, float], forgotten: Collection[str]) -> dict[str, float]:
    """The posterior with the share of the forgotten moved to the stranger, which is what they now are."""
    kept = {person: share for person, share in posterior.items() if person not in forgotten}
    if len(kept) < len(posterior):
        kept[STRANGER] = kept.get(STRANGER, 0.0) + sum(posterior.get(person, 0.0) for person in forgotten)
    return kept
