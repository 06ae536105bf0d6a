"""Erasing people and sessions, on request or by age, so that nothing of them stays in the file or comes back to it."""

import glob
import json
import re
import sqlite3
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.storage.database import DRAFT_SUFFIX, UNDECODABLE, Database
from cuedid_game.storage.people import Person, utc_text
from cuedid_game.storage.schema import digest

if TYPE_CHECKING:
    from cuedid_game.storage.sessions import Ref, SessionInfo
    from cuedid_game.storage.store import Store

WITHHELD = Verdict(Outcome.UNDECIDED, None, 0.0)
"""Stands in for a wrong verdict that named someone who has been forgotten since."""

DRAFT = ""
"""The subject under which an export is logged while it is being written."""

SHORTEST_PART = 3
"""A name, or a word of one, that is at least this long is looked for inside other words too."""


class Removal(StrEnum):
    """How an id left the store. A deleted session may be asked back; what was forgotten stays out for good."""

    FORGOTTEN = "forgotten"
    DELETED = "deleted"


@dataclass(frozen=True)
class Traces:
    """Where a person's data is, or was until they were forgotten.

    Attributes
    ----------
    sessions : ids of their sessions in the store
    exports : files outside it that are known to hold their data
    possible_exports : files that hold a session, since deleted, of which it is not known whose it was
    unattributed : numbers of the sessions that stay although they could be theirs
    drafts : what interrupted exports had left, and forgetting has removed
    scrubbed : whether they have been erased and the store's file rewritten
    """

    person: Person
    sessions: list[str]
    exports: list[str]
    possible_exports: list[str]
    unattributed: list[int]
    drafts: list[str] = field(default_factory=list)
    scrubbed: bool = False


@dataclass(frozen=True)
class Expired:
    """The people who have not been seen for too long, and the numbers of the old sessions that are in no gallery.

    ``traces`` are those of the people, once they have been erased.
    """

    people: list[Person]
    sessions: list[int]
    traces: list[Traces] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.people or self.sessions)


def find_traces(store: "Store", person_id: str) -> Traces:
    """What `forget` would erase, and what it could not reach."""
    with store.db.reading():
        person, sessions, unattributed = store.people.get(person_id), [], []
        for info in store.sessions.all():
            if person.id in (players := possible_players(store, info)):
                sessions.append(info.id)
            elif _could_be(person, info, players):
                unattributed.append(info.number)
        exports = store.copies_of([person.id, *sessions])
        query = """
            SELECT DISTINCT path FROM exports
            WHERE subject != ? AND subject NOT IN (SELECT id FROM people UNION SELECT id FROM sessions)"""
        possible = sorted({path for (path,) in store.db.rows(query, DRAFT)} - set(exports))
    return Traces(person, sessions, exports, possible, unattributed)


def possible_players(store: "Store", info: "SessionInfo") -> set[str]:
    """Whose movements a session may hold. With no label and no name in the verdict: whoever is more likely than not."""
    if known := {person for person in (info.person, info.truth, info.player) if person}:
        return known
    query = "SELECT posterior FROM trials WHERE session = ? AND posterior != '{}' ORDER BY position DESC LIMIT 1"
    with suppress(*UNDECODABLE):
        last = json.loads(store.db.rows(query, info.number)[0][0])
        return {person for person, probability in last.items() if probability > 0.5} - {STRANGER}
    return set()


def forget(store: "Store", person_id: str) -> Traces:
    """Erase a person, their sessions and every mention of them in one commit, and then rewrite the file.

    If the rewriting is cut short or finds no room, it is done when the store is next opened.
    """
    with store.db.writing():
        traces = _erase_person(store, person_id)
    return replace(traces, scrubbed=store.scrub())


def erase_session(store: "Store", ref: "Ref") -> None:
    """Delete one session, and rewrite the file as `forget` does."""
    with store.db.writing() as db:
        store.sessions.delete(ref)
        db.execute("UPDATE state SET scrub_due = 1")
    store.scrub()


def find_expired(store: "Store", days: float) -> Expired:
    """What `expire` would erase now."""
    absent = """
        SELECT id FROM people WHERE max(added, coalesce(seen, '')) < ?1 AND id NOT IN (
            SELECT coalesce(truth, iif(held, NULL, person), named, '') FROM sessions WHERE started >= ?1)"""
    now = datetime.now(UTC)
    since = utc_text(now - timedelta(min(days, now.toordinal() - 1)))
    with store.db.reading():
        people = [store.people.get(person_id) for (person_id,) in store.db.rows(absent, since)]
        old = store.db.rows("SELECT number FROM sessions WHERE started < ? AND NOT in_gallery", since)
    return Expired(people, [number for (number,) in old])


def expire(store: "Store", days: float) -> Expired:
    """Forget whoever has not been seen for ``days``, and erase the sessions of that age that are in no gallery.

    Someone who keeps playing keeps their gallery. While nothing is due, nothing is written.
    """
    if not (expired := find_expired(store, days)):
        return expired
    with store.db.writing() as db:
        expired = find_expired(store, days)
        for number in expired.sessions:
            store.sessions.delete(number)
        erased = [_erase_person(store, person.id) for person in expired.people]
        db.execute("UPDATE state SET scrub_due = 1")
    scrubbed = store.scrub()
    return replace(expired, traces=[replace(traces, scrubbed=scrubbed) for traces in erased])


def bury(db: Database, removal: Removal, ids: Iterable[str]) -> None:
    with db.writing() as connection:
        connection.executemany("INSERT OR IGNORE INTO tombstones VALUES (?)", ([digest(removal, one)] for one in ids))


def unbury(db: Database, session_id: str) -> None:
    db.change("DELETE FROM tombstones WHERE digest = ?", digest(Removal.DELETED, session_id))


def buried(db: Database, removal: Removal, ids: Iterable[str | None]) -> set[str]:
    """Those of ``ids`` that were removed in this way."""
    with db.reading() as connection:
        query = "SELECT 1 FROM tombstones WHERE digest = ?"
        return {one for one in set(ids) if one and connection.execute(query, [digest(removal, one)]).fetchone()}


def without(posterior: dict[str, float], forgotten: Collection[str]) -> dict[str, float]:
    """The posterior with the share of the forgotten moved to the stranger, which is what they now are."""
    kept = {person: share for person, share in posterior.items() if person not in forgotten}
    if len(kept) < len(posterior):
        kept[STRANGER] = kept.get(STRANGER, 0.0) + sum(posterior.get(person, 0.0) for person in forgotten)
    return kept


def mask_names(db: Database, names: Iterable[str]) -> None:
    """Put * for these names in the notes of sessions and in logged paths, such as ada-and-bob.sqlite."""
    spellings = {spelling for name in names for spelling in _spellings(name)}
    if not spellings:
        return
    longest_first = sorted(spellings, key=len, reverse=True)
    patterns = [r"[\W_]*".join(map(re.escape, spelling.split())) for spelling in longest_first]
    alone = [rf"(?<![^\W_]){pattern}(?![^\W_])" for pattern in patterns]
    anywhere = [a if len(s) < SHORTEST_PART else p for s, p, a in zip(longest_first, patterns, alone, strict=True)]
    with db.writing() as connection:
        for table, column, choices in (("exports", "path", anywhere), ("sessions", "note", alone)):
            name = re.compile("|".join(choices), re.IGNORECASE)
            for (text,) in connection.execute(f"SELECT DISTINCT {column} FROM {table}").fetchall():
                if text and name.search(text):
                    update = f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?"
                    connection.execute(update, (name.sub("*", text), text))


def _could_be(person: Person, info: "SessionInfo", players: set[str]) -> bool:
    """Whether a session that is not known to be theirs is not known to be anyone else's either."""
    if info.truth == STRANGER:
        return info.started < person.added
    return not players or (info.held and not info.truth)


def _spellings(name: str) -> set[str]:
    """A name as it may be typed into a file's name: whole or a word of it, in either Unicode form, or unaccented."""
    words = re.findall(r"[^\W_]+", name)
    parts = {name, " ".join(words), *(word for word in words if len(word) >= SHORTEST_PART)}
    apart = {unicodedata.normalize("NFD", part) for part in parts}
    bare = {"".join(letter for letter in part if not unicodedata.combining(letter)) for part in apart}
    return (parts | apart | bare) - {""}


def _erase_person(store: "Store", person_id: str) -> Traces:
    with store.db.writing() as db:
        traces = find_traces(store, person_id)
        person, (removed, stuck) = traces.person, _remove_drafts(store)
        ids = [person.id, *traces.sessions]
        db.execute("DELETE FROM sessions WHERE person = ?", [person.id])  # even one too damaged to be listed
        db.executemany("DELETE FROM sessions WHERE id = ?", zip(traces.sessions))
        db.executemany("DELETE FROM exports WHERE subject = ?", zip(ids))
        _erase_mentions(db, person.id)
        mask_names(store.db, [person.name, *store.people.former_names(person.id)])
        db.execute("DELETE FROM people WHERE id = ?", [person.id])
        bury(store.db, Removal.FORGOTTEN, ids)
        db.execute("UPDATE state SET scrub_due = 1")
    return replace(traces, drafts=removed, possible_exports=sorted({*traces.possible_exports, *stuck}))


def _erase_mentions(db: sqlite3.Connection, person_id: str) -> None:
    for (row,) in db.execute("SELECT rowid FROM trials WHERE instr(posterior, ?)", [person_id]).fetchall():
        (text,), posterior = db.execute("SELECT posterior FROM trials WHERE rowid = ?", [row]).fetchone(), None
        with suppress(*UNDECODABLE):  # a damaged one goes whole
            posterior = json.dumps(without(json.loads(text), [person_id]))
        db.execute("UPDATE trials SET posterior = ? WHERE rowid = ?", (posterior, row))
    withhold = "UPDATE sessions SET outcome = ?, named = ?, probability = ? WHERE named = ?"
    db.execute(withhold, (*astuple(WITHHELD), person_id))
    db.execute("DELETE FROM settings WHERE instr(key || value, ?)", [person_id])


def _remove_drafts(store: "Store") -> tuple[list[str], list[str]]:
    """Remove what killed exports left. Gives those, and the drafts that are out of reach or may not be this store's."""
    removed, stuck = [], []
    for draft in map(Path, store.copies_of([DRAFT])):
        try:
            if draft.name.endswith(DRAFT_SUFFIX) and draft.exists():
                draft.unlink()
                removed.append(str(draft))
            Path(f"{draft}-journal").unlink(missing_ok=True)
            if not draft.parent.is_dir():  # on a drive that is not plugged in, perhaps
                stuck.append(str(draft))
        except OSError:
            stuck.append(str(draft))
        else:
            store.db.change("DELETE FROM exports WHERE subject = ? AND path = ?", DRAFT, str(draft))
    stuck += map(str, store.path.parent.glob(f"*{DRAFT_SUFFIX}"))  # CuedId 0.1.0 logged no drafts
    for (path,) in store.db.rows("SELECT DISTINCT path FROM exports"):
        stuck += map(str, Path(path).parent.glob(f"{glob.escape(Path(path).name)}.*{DRAFT_SUFFIX}"))
    return removed, stuck
