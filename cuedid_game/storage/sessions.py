"""Finding sessions, saying whose they are, and holding those that may not be."""

import sqlite3
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import cache

from pydantic import TypeAdapter

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.database import UNDECODABLE, DamageError, Database
from cuedid_game.storage.erasure import Removal, bury
from cuedid_game.storage.people import SHORT_ID, Consent, People, clean_text
from cuedid_game.texts import N_

Ref = str | int
"""A session's id, the start of its id, or its sequence number."""

SHORTEST_PREFIX = 4

_INFO = """
    SELECT number, id, started, day, purpose, source, mode, condition, visit, claim, person, truth, confirmed,
        excluded, held, hold, retired_by, note, finished, in_gallery, outcome, named, probability, n_frames,
        coalesce(last_s - first_s, 0) AS duration_s,
        (SELECT count(*) FROM trials WHERE session = number) AS n_trials,
        (SELECT count(*) FROM trials WHERE session = number AND usable) AS n_responses
    FROM sessions"""


@dataclass(frozen=True)
class Hold:
    """Why a session waits for approval, and what waits with it.

    ``consent`` is its player's, and becomes the person's only on approval. With ``refresh``, approval also sets the
    person's earlier visits aside; that belongs on the first session of a visit alone.
    """

    reason: str
    consent: Consent | None = None
    refresh: bool = False


@dataclass(frozen=True, kw_only=True)
class SessionLabels:
    """What is known about a session apart from its recording.

    ``person`` is the id that it is filed under, which is only a claim while it is ``held``. ``truth`` is the id (or
    `STRANGER`) that an operator vouched for. ``day`` is the local date where it was recorded. ``hold`` stays after an
    approval, so that it can be undone. ``retired_by`` is the id of the fresh start that excluded this session.
    """

    day: str
    person: str | None
    truth: str | None
    confirmed: bool
    excluded: bool
    held: bool = False
    hold: Hold | None = None
    retired_by: str | None = None
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class SessionInfo(SessionLabels):
    """A session without its frames. ``n_responses`` counts the usable trials. For the rest, see `Header`."""

    id: str
    number: int
    started: datetime
    purpose: Purpose
    source: SourceKind
    mode: str
    condition: str | None
    visit: int | None
    claim: bool
    finished: bool
    in_gallery: bool
    verdict: Verdict | None
    n_frames: int
    n_trials: int
    n_responses: int
    duration_s: float

    @property
    def identity(self) -> str | None:
        """Who is known to have played: an id, `STRANGER` or None. Neither a verdict nor a held claim is that."""
        return self.truth or (None if self.held else self.person)

    @property
    def player(self) -> str | None:
        """The id of whoever played as far as anyone can tell: their identity, or else the verdict's word."""
        if self.identity:
            return None if self.identity == STRANGER else self.identity
        return self.verdict.person if self.verdict else None

    @property
    def approved(self) -> bool:
        return self.hold is not None and not self.held

    @property
    def hold_reason(self) -> str | None:
        return self.hold.reason if self.hold and self.held else None


class Sessions:
    """The part of the store that lists and labels sessions."""

    def __init__(self, db: Database, people: People) -> None:
        self._db, self._people = db, people

    def all(
        self, person_id: str | None = None, source: SourceKind | None = None, purpose: Purpose | None = None
    ) -> list[SessionInfo]:
        """The sessions by sequence number, or those of one player, source or purpose."""
        clause = """
            WHERE (?1 IS NULL OR ?1 IN (person, truth, named)) AND source = coalesce(?2, source)
            AND purpose = coalesce(?3, purpose)"""
        infos = self._select(clause, person_id, source, purpose)
        return [info for info in infos if person_id in (None, info.person, info.player)]

    def held(self) -> list[SessionInfo]:
        """The sessions that wait for an operator's approval."""
        return self._select("WHERE held")

    def count(self) -> int:
        return self._db.rows("SELECT count(*) FROM sessions")[0][0]

    def has(self, session_id: str) -> bool:
        return bool(self._db.rows("SELECT 1 FROM sessions WHERE id = ?", session_id))

    def number(self, ref: Ref) -> int:
        """A session's sequence number, which is found even if the rest of it is damaged."""
        text, query = str(ref).strip(), "SELECT number FROM sessions WHERE "
        if text.isdecimal() and len(text) < SHORT_ID:  # never taken for the start of an id
            matches = self._db.rows(query + "number = ?", int(text))
        elif not text.isascii():
            matches = []
        elif not (matches := self._db.rows(query + "id = ?", text)) and len(text) >= SHORTEST_PREFIX:
            matches = self._db.rows(query + "instr(id, ?) = 1", text.lower())
        if not matches:
            folder = self._db.path.parent
            raise CuedIdError(f"There is no session {text!r} in {folder}. `cuedid sessions list` shows them.")
        if len(matches) > 1:
            raise CuedIdError(f"The ids of {len(matches)} sessions start with {text!r}. Give more of it.")
        return matches[0][0]

    def info(self, ref: Ref) -> SessionInfo:
        with self._db.reading():
            number = self.number(ref)
            try:
                return _as_info(self._db.rows(f"{_INFO} WHERE number = ?", number)[0])
            except (DamageError, *UNDECODABLE) as error:
                raise self.damaged(number) from error

    def damaged(self, *numbers: int) -> DamageError:
        """The fault and its cure. A number means something in one store only, so the command says which."""
        listed, many = ", ".join(map(str, numbers)), len(numbers) > 1
        fault = f"Session{'s' * many} {listed} in {self._db.path} {'are' if many else 'is'} damaged."
        if self._db.foreign:
            return DamageError(fault)
        data = f'--data "{self._db.path.parent}"'
        return DamageError(
            f"{fault} The other sessions can still be used. Mend {'them' if many else 'it'} from a good backup with "
            f"`cuedid import BACKUP {data}`, or remove {'each, as' if many else 'it'} with "
            f"`cuedid sessions delete {numbers[0]} {data}`."
        )

    def confirm(self, ref: Ref, person_id: str) -> None:
        """Add an identification to a person's gallery as a new visit, unless its recorded truth says otherwise."""
        with self._db.writing():
            self.label(ref, person=self._people.get(person_id).id, confirmed=True)

    def unconfirm(self, ref: Ref) -> None:
        """Undo `confirm`, or drop the claim to an identification that is held."""
        with self._db.writing():
            if (info := self.info(ref)).confirmed:
                self._undo_approval(info)
                self.label(ref, person=None, confirmed=False, held=False, hold=None)

    def set_truth(self, ref: Ref, truth: str | None) -> None:
        """Record who really played (an id or `STRANGER`), for evaluation. This adds nothing to the gallery."""
        with self._db.writing():
            self.label(ref, truth=truth if truth is None or truth == STRANGER else self._people.get(truth).id)

    def relabel(self, ref: Ref, person_id: str) -> None:
        """File a session under the right person. An identification joins their gallery only if it was confirmed."""
        with self._db.writing():
            info, person_id = self.info(ref), self._people.get(person_id).id
            if info.purpose == Purpose.IDENTIFICATION:
                self.label(ref, person=info.person and person_id, truth=person_id)
            else:
                self.label(ref, person=person_id, truth=None)
            if info.hold and info.person != person_id:  # the consent goes along; the fresh start was someone else's
                self._undo_approval(info)
                self.label(ref, held=True, hold=replace(info.hold, refresh=False))
                if info.approved:
                    self.approve(ref)

    def set_excluded(self, ref: Ref, excluded: bool) -> None:
        self.label(ref, excluded=excluded, retired_by=None)

    def set_note(self, ref: Ref, note: str | None) -> None:
        self.label(ref, note=clean_text(note or "", "note") or None)

    def hold(self, ref: Ref, hold: Hold, person_id: str | None = None) -> None:
        """Keep a session out of the gallery until it is approved, as a claim to be ``person_id`` if that is given."""
        with self._db.writing():
            info = self.info(ref)
            claim = self._people.get(person_id).id if person_id else info.person
            if claim is None:
                raise CuedIdError(f"Session {info.number} is filed under nobody, so it is in no gallery.")
            self._undo_approval(info)
            if info.hold and not hold.consent:  # whatever it is held for now, its player's consent stays with it
                hold = replace(hold, consent=info.hold.consent)
            self.label(ref, person=claim, confirmed=info.purpose == Purpose.IDENTIFICATION, held=True, hold=hold)

    def approve(self, ref: Ref) -> None:
        """Let a held session into the gallery of the person whom it claims to be."""
        with self._db.writing():
            info = self.info(ref)
            if not (info.held and info.hold and info.person):
                raise CuedIdError(f"Session {info.number} is not held. `cuedid sessions held` shows those that are.")
            self.label(ref, held=False)
            if info.hold.consent:
                self._people.record_consent(info.person, info.hold.consent)
            if info.hold.refresh and self.info(ref).in_gallery:
                self.retire_visits(info.person, info.source, ref)

    def unapprove(self, ref: Ref) -> None:
        """Hold an approved session again, and bring back the visits that its approval set aside."""
        with self._db.writing():
            info = self.info(ref)
            if not (info.approved and info.hold):
                raise CuedIdError(
                    f"Session {info.number} has no approval to undo. `cuedid sessions exclude` sets any session aside."
                )
            self.hold(ref, replace(info.hold, reason=N_("its approval was undone")))

    def retire_visits(self, person_id: str, source: SourceKind, keep: Ref) -> int:
        """Exclude a person's earlier sessions from the gallery that the kept one belongs to, and count them."""
        with self._db.writing():
            kept = self.info(keep)
            older = [
                info
                for info in self.all(person_id, source)
                if info.in_gallery
                and (info.purpose == Purpose.WALK) == (kept.purpose == Purpose.WALK)
                and (info.number < kept.number or info.started < kept.started)
            ]
            for info in older:
                self.label(info.number, excluded=True, retired_by=kept.id)
        return len(older)

    def delete(self, ref: Ref) -> None:
        """Remove a session, so that no merge brings it back. Its copies outside are noted as its player's from now."""
        with self._db.writing() as db:
            number = self.number(ref)
            row = db.execute("SELECT id, person, truth, named FROM sessions WHERE number = ?", [number]).fetchone()
            to_players = """
                INSERT OR IGNORE INTO exports SELECT id, path FROM exports JOIN people ON id IN (?2, ?3, ?4)
                WHERE subject = ?1"""
            db.execute(to_players, tuple(row))
            if row["person"] or row["named"] or row["truth"] not in (None, STRANGER):
                db.execute("DELETE FROM exports WHERE subject = ?", [row["id"]])
            db.execute("UPDATE sessions SET retired_by = NULL WHERE retired_by = ?", [row["id"]])
            db.execute("DELETE FROM sessions WHERE number = ?", [number])
            bury(self._db, Removal.DELETED, [row["id"]])

    def set_labels(self, ref: Ref, labels: SessionLabels) -> None:
        self.label(ref, **{field.name: getattr(labels, field.name) for field in fields(SessionLabels)})

    def label(self, ref: Ref, **columns: object) -> None:
        """Set columns of a session's row, with no check. This is for the store's own parts."""
        if isinstance(hold := columns.get("hold"), Hold):
            columns["hold"] = _holds().dump_json(hold).decode()
        assignments = ", ".join(f"{column} = ?" for column in columns)
        with self._db.writing():
            self._db.change(f"UPDATE sessions SET {assignments} WHERE number = ?", *columns.values(), self.number(ref))

    def _undo_approval(self, info: SessionInfo) -> None:
        if not (info.approved and info.hold and info.person):
            return
        self._db.change("UPDATE sessions SET excluded = 0, retired_by = NULL WHERE retired_by = ?", info.id)
        others = [other.hold for other in self.all(info.person) if other.approved and other.id != info.id]
        if info.hold.consent and not any(hold and hold.consent == info.hold.consent for hold in others):
            self._people.retract_consent(info.person, info.hold.consent)

    def _select(self, clause: str, *values: object) -> list[SessionInfo]:
        return self._db.sound(self._db.rows(f"{_INFO} {clause} ORDER BY number", *values), _as_info, "A session")


@cache
def _holds() -> TypeAdapter[Hold]:
    return TypeAdapter(Hold)


def _as_info(row: sqlite3.Row) -> SessionInfo:
    values = dict(zip(row.keys(), row, strict=True))
    outcome, named, probability = values.pop("outcome"), values.pop("named"), values.pop("probability")
    for flag in ("claim", "confirmed", "excluded", "held", "finished", "in_gallery"):
        values[flag] = bool(values[flag])
    values.update(
        started=datetime.fromisoformat(values["started"]),
        day=datetime.fromisoformat(values["day"]).date().isoformat(),
        purpose=Purpose(values["purpose"]),
        source=SourceKind(values["source"]),
        hold=_holds().validate_json(values["hold"]) if values["hold"] else None,
        verdict=Verdict(Outcome(outcome), named, float(probability)) if outcome else None,
    )
    return SessionInfo(**values)
