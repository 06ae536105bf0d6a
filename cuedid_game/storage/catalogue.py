"""Finding sessions, and saying whose they are."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.database import Database
from cuedid_game.storage.people import SHORT_ID, People

Ref = str | int
"""A session's id, the start of its id, or its sequence number."""

SHORTEST_PREFIX = 4

_INFO = """
    SELECT number, id, started, day, purpose, source, mode, person, truth, confirmed, excluded, finished, in_gallery,
        outcome, named, probability, n_frames, coalesce(last_s - first_s, 0) AS duration_s,
        (SELECT count(*) FROM trials WHERE session = number) AS n_trials,
        (SELECT count(*) FROM trials WHERE session = number AND usable) AS n_responses
    FROM sessions"""


@dataclass(frozen=True)
class Labels:
    """What is known about a session apart from its recording.

    ``person`` is the id that it is filed under, and ``truth`` the id (or `STRANGER`) that an operator vouched for.
    ``day`` is the local date where it was recorded.
    """

    day: str
    person: str | None
    truth: str | None
    confirmed: bool
    excluded: bool


@dataclass(frozen=True)
class SessionInfo(Labels):
    """A session without its frames. ``n_responses`` counts the usable trials."""

    id: str
    number: int
    started: datetime
    purpose: Purpose
    source: SourceKind
    mode: str
    finished: bool
    in_gallery: bool
    verdict: Verdict | None
    n_frames: int
    n_trials: int
    n_responses: int
    duration_s: float

    @property
    def identity(self) -> str | None:
        """Who is known to have played: an id, `STRANGER` or None. A verdict alone is never that."""
        return self.truth or self.person

    @property
    def player(self) -> str | None:
        """The id of whoever played as far as anyone can tell: their identity, or else the verdict's word."""
        if self.identity:
            return None if self.identity == STRANGER else self.identity
        return self.verdict.person if self.verdict else None


class Catalogue:
    """The part of the store that lists and labels sessions."""

    def __init__(self, db: Database, people: People) -> None:
        self._db, self._people = db, people

    def all(
        self, person_id: str | None = None, source: SourceKind | None = None, purpose: Purpose | None = None
    ) -> list[SessionInfo]:
        """The sessions by sequence number, or those of one player, source or purpose."""
        return [
            info
            for info in self._infos("ORDER BY number")
            if person_id in (None, info.person, info.player)
            and source in (None, info.source)
            and purpose in (None, info.purpose)
        ]

    def has(self, session_id: str) -> bool:
        return bool(self._db.rows("SELECT 1 FROM sessions WHERE id = ?", session_id))

    def info(self, ref: Ref) -> SessionInfo:
        text = str(ref).strip()
        if text.isdecimal() and len(text) < SHORT_ID:  # never taken for the start of an id
            matches = self._infos("WHERE number = ?", int(text))
        elif not text.isascii():
            matches = []
        elif not (matches := self._infos("WHERE id = ?", text)) and len(text) >= SHORTEST_PREFIX:
            matches = self._infos("WHERE instr(id, ?) = 1", text.lower())
        if not matches:
            raise CuedIdError(
                f"There is no session {text!r} in {self._db.path.parent}. `cuedid sessions list` shows them."
            )
        if len(matches) > 1:
            raise CuedIdError(f"The ids of {len(matches)} sessions start with {text!r}. Give more of it.")
        return matches[0]

    def confirm(self, session_id: Ref, person_id: str) -> None:
        """Add an identification to a person's gallery as a new visit, unless its recorded truth says otherwise."""
        with self._db.writing():
            self.label(session_id, person=self._people.get(person_id).id, confirmed=True)

    def unconfirm(self, session_id: Ref) -> None:
        """Undo `confirm`."""
        with self._db.writing():
            if self.info(session_id).confirmed:
                self.label(session_id, person=None, confirmed=False)

    def set_truth(self, session_id: Ref, truth: str | None) -> None:
        """Record who really played (an id or `STRANGER`), for evaluation. This adds nothing to the gallery."""
        with self._db.writing():
            self.label(session_id, truth=truth if truth is None or truth == STRANGER else self._people.get(truth).id)

    def relabel(self, session_id: Ref, person_id: str) -> None:
        """File a session under the right person. An identification joins their gallery only if it was confirmed."""
        with self._db.writing():
            info, person_id = self.info(session_id), self._people.get(person_id).id
            if info.purpose == Purpose.IDENTIFICATION:
                self.label(info.id, person=info.person and person_id, truth=person_id)
            else:
                self.label(info.id, person=person_id, truth=None)

    def set_excluded(self, session_id: Ref, excluded: bool) -> None:
        self.label(session_id, excluded=excluded)

    def retire_visits(self, person_id: str, source: SourceKind, keep_session_id: Ref) -> int:
        """Exclude a person's earlier sessions from the gallery that the kept one belongs to, and count them."""
        with self._db.writing():
            kept = self.info(keep_session_id)
            older = [
                info
                for info in self.all(person_id, source)
                if info.in_gallery
                and (info.purpose == Purpose.WALK) == (kept.purpose == Purpose.WALK)
                and (info.number < kept.number or info.started < kept.started)
            ]
            for info in older:
                self.set_excluded(info.id, True)
        return len(older)

    def delete(self, session_id: Ref) -> None:
        with self._db.writing():
            self._db.change("DELETE FROM sessions WHERE id = ?", self.info(session_id).id)

    def label(self, ref: Ref, **columns: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        with self._db.writing():
            self._db.change(f"UPDATE sessions SET {assignments} WHERE id = ?", *columns.values(), self.info(ref).id)

    def _infos(self, clause: str, *values: object) -> list[SessionInfo]:
        rows = self._db.rows(f"{_INFO} {clause}", *values)
        with self._db.decoding():
            return [_as_info(row) for row in rows]


def _as_info(row: sqlite3.Row) -> SessionInfo:
    values = dict(row)
    outcome, named, probability = (values.pop(column) for column in ("outcome", "named", "probability"))
    values |= {flag: bool(row[flag]) for flag in ("confirmed", "excluded", "finished", "in_gallery")}
    values |= {
        "started": datetime.fromisoformat(row["started"]),
        "purpose": Purpose(row["purpose"]),
        "source": SourceKind(row["source"]),
        "verdict": Verdict(Outcome(outcome), named, probability) if outcome else None,
    }
    return SessionInfo(**values)
