"""Erasing people and sessions so that nothing of them stays in the file."""

import json
import re
import sqlite3
from dataclasses import astuple, dataclass, replace

from cuedid_game.storage.catalogue import SessionInfo
from cuedid_game.storage.people import Person
from cuedid_game.storage.store import Store
from cuedid_game.storage.tombstones import WITHHELD, bury, without


@dataclass(frozen=True)
class Traces:
    """A person's sessions (ids) in the store, and the files outside it that are known to hold their data.

    ``scrubbed`` says that they have been erased and the store's file rewritten.
    """

    person: Person
    sessions: list[str]
    exports: list[str]
    scrubbed: bool = False


def possible_players(store: Store, info: SessionInfo) -> set[str]:
    """Whose movements a session may hold. With no label and no name in the verdict: whoever is more likely than not."""
    if known := {person for person in (info.person, info.truth, info.player) if person}:
        return known
    last = next((trial.posterior for trial in reversed(store.recordings.trials(info.id)) if trial.posterior), {})
    return {person for person, probability in last.items() if probability > 0.5}


def find_traces(store: Store, person_id: str) -> Traces:
    """What `forget` would erase, and what it could not reach."""
    with store.db.reading():
        person = store.people.get(person_id)
        sessions = [info.id for info in store.sessions.all() if person.id in possible_players(store, info)]
        subjects = {person.id, *sessions}
        exports = {path for subject, path in store.db.rows("SELECT subject, path FROM exports") if subject in subjects}
    return Traces(person, sessions, sorted(exports))


def forget(store: Store, person_id: str) -> Traces:
    """Erase a person, their sessions and every mention of them in one commit, and then rewrite the file.

    If the rewriting is cut short or finds no room, it is done when the store is next opened.
    """
    with store.db.writing() as db:
        traces = find_traces(store, person_id)
        ids = [traces.person.id, *traces.sessions]
        db.executemany("DELETE FROM sessions WHERE id = ?", zip(traces.sessions))
        db.executemany("DELETE FROM exports WHERE subject = ?", zip(ids))
        _erase_mentions(db, traces.person)
        db.execute("DELETE FROM people WHERE id = ?", [traces.person.id])
        bury(store.db, ids)
        db.execute("UPDATE state SET scrub_due = 1")
    return replace(traces, scrubbed=store.scrub())


def erase_session(store: Store, session_id: str) -> None:
    """Delete one session, and rewrite the file as `forget` does."""
    with store.db.writing() as db:
        store.sessions.delete(session_id)
        db.execute("UPDATE state SET scrub_due = 1")
    store.scrub()


def _erase_mentions(db: sqlite3.Connection, person: Person) -> None:
    rows = db.execute("SELECT rowid, posterior FROM trials WHERE instr(posterior, ?)", [person.id]).fetchall()
    posteriors = ((json.dumps(without(json.loads(posterior), [person.id])), row) for row, posterior in rows)
    db.executemany("UPDATE trials SET posterior = ? WHERE rowid = ?", posteriors)
    withhold = "UPDATE sessions SET outcome = ?, named = ?, probability = ? WHERE named = ?"
    db.execute(withhold, (*astuple(WITHHELD), person.id))
    db.execute("DELETE FROM settings WHERE instr(key || value, ?)", [person.id])
    _mask_name_in_paths(db, person.name)


def _mask_name_in_paths(db: sqlite3.Connection, name: str) -> None:
    """Other people's exports may have been given a name such as ada-and-bob.sqlite."""
    words = re.findall(r"[^\W_]+", name)
    spellings = [re.escape(name), r"[\W_]*".join(words), *(word for word in words if len(word) > 2)]
    whole_name = re.compile(rf"(?<![^\W_])({'|'.join(filter(None, spellings))})(?![^\W_])", re.IGNORECASE)
    for (path,) in db.execute("SELECT DISTINCT path FROM exports").fetchall():
        if whole_name.search(path):
            db.execute("UPDATE OR REPLACE exports SET path = ? WHERE path = ?", (whole_name.sub("*", path), path))
