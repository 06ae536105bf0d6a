"""Writing sessions as they are played, and reading them back bit for bit."""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Header, Input, Purpose, Session, Trial
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.skeleton import KINECT_V1, LAYOUTS, Clip, SourceKind, Track
from cuedid_game.storage.database import UNDECODABLE, DamageError, Database, StoreError
from cuedid_game.storage.erasure import WITHHELD, Removal, buried, unbury, without
from cuedid_game.storage.people import People, utc_text
from cuedid_game.storage.sessions import Hold, Ref, SessionInfo, SessionLabels, Sessions

if TYPE_CHECKING:
    from cuedid_game.storage.store import Store

CHUNK_FRAMES = 1000
SPOT_CHECKED = 40
"""How many sessions a spot check reads: all of a family's, and a different few of a large store's each time."""

# Copies of one recording differ by rounding, at most to millimetres. Two recordings differ by far more.
SAME_WITHIN_M = 0.002
COMPARED_FRAMES = 16

_IN_A_RESPONSE = """
    AND EXISTS (SELECT 1 FROM trials WHERE trials.session = chunks.session AND usable = 1
        AND start_s <= last_s AND end_s >= first_s)"""


class Recordings:
    """The part of the store that holds headers, frames, trials and inputs. What it reads, it checks."""

    def __init__(self, db: Database, people: People, sessions: Sessions) -> None:
        self._db, self._people, self._sessions = db, people, sessions

    def begin(self, header: Header, person_id: str | None = None, hold: Hold | None = None) -> int:
        """Open a session, and give its sequence number. With a ``hold``, it is held from its first frame."""
        with self._db.writing():
            number = self._insert(header, person_id and self._people.get(person_id).id)
            if hold:
                self._sessions.hold(number, hold)
            return number

    def append(self, session_id: str, track: Track, trials: Sequence[Trial] = (), inputs: Sequence[Input] = ()) -> None:
        """Add new frames, trials and inputs in one durable commit. A trial replaces the one with its index."""
        with self._db.writing() as db:
            number = self._sessions.number(session_id)
            self._write_frames(db, number, track, trials)
            self._write_trials(db, number, trials)
            db.executemany("INSERT INTO inputs VALUES (?, ?, ?)", [(number, i.time_s, i.command) for i in inputs])
            db.execute("DELETE FROM derived WHERE session = ?", [number])

    def finish(self, session_id: str, verdict: Verdict | None = None) -> None:
        """Close a session. One whose player has been forgotten in the meantime is deleted instead."""
        with self._db.writing():
            if verdict and buried(self._db, Removal.FORGOTTEN, [verdict.person]):
                if not self._sessions.info(session_id).identity:
                    self._sessions.delete(session_id)
                    return
                verdict = WITHHELD
            self._sessions.label(session_id, finished=True)
            if verdict:
                probability = float(verdict.probability)
                self._sessions.label(session_id, outcome=verdict.outcome, named=verdict.person, probability=probability)

    def save(self, session: Session, person_id: str | None = None, hold: Hold | None = None) -> int:
        """Store a whole session in one commit, and give its sequence number."""
        with self._db.writing():
            number = self.begin(session.header, person_id, hold)
            self._fill(session)
        return number

    def adopt(self, session: Session, labels: SessionLabels, number: int | None = None) -> None:
        """Store a session from elsewhere, in place of any copy that is here, under ``number`` or the next one."""
        with self._db.writing() as db:
            db.execute("DELETE FROM sessions WHERE id = ?", [session.header.id])
            self._insert(session.header, None, number)
            self._sessions.set_labels(session.header.id, labels)
            self._fill(session)

    def header(self, ref: Ref) -> Header:
        with self._reading(ref) as number:
            ((crc, text),) = self._db.rows("SELECT crc, header FROM headers WHERE session = ?", number)
            _check_sum(text.encode(), crc)
            return Header.model_validate_json(text)

    def trials(self, ref: Ref) -> tuple[Trial, ...]:
        with self._reading(ref) as number:
            rows = self._db.rows("SELECT * FROM trials WHERE session = ? ORDER BY position", number)
            return tuple(_as_trial(row, json.loads(row["posterior"] or "null")) for row in rows)

    def load(self, ref: Ref) -> Session:
        with self._reading(ref) as number:
            info, header, track = self._sessions.info(number), self.header(number), self._track(number)
            trials = self.trials(number)
            if (len(track), header.id, len(trials)) != (info.n_frames, info.id, info.n_trials):
                raise ValueError("its parts do not agree")
            rows = self._db.rows("SELECT time_s, command FROM inputs WHERE session = ? ORDER BY rowid", number)
            return Session(header, track, trials, tuple(Input(**row) for row in rows), info.verdict, info.finished)

    def responses(self, ref: Ref) -> list[tuple[str, Clip]]:
        """Each usable response with its cue's key, read without the waits in between. A walk may be one whole clip."""
        with self._reading(ref) as number:
            info = self._sessions.info(number)
            if info.purpose == Purpose.WALK and not info.n_trials:
                return [("", self._track(number).clip())]
            track = self._track(number, _IN_A_RESPONSE)
            query = """
                SELECT key, usable, start_s, end_s, record, crc FROM trials
                WHERE session = ? AND usable ORDER BY position"""
            return [
                (trial.key, track.clip(trial.start_s, trial.end_s, trial.hit, info.mode))
                for trial in map(_as_trial, self._db.rows(query, number))
                if ((trial.start_s <= track.times) & (track.times <= trial.end_s)).any()
            ]

    def unfinished_enrolment(self, person_id: str, source: SourceKind) -> Session | None:
        """The latest enrolment under a person's name, if it was cut short. It may be held."""
        with self._db.reading():
            for info in self._sessions.all(person_id, source, Purpose.ENROLMENT)[-1:]:
                if not (info.finished or info.excluded or self.damaged([info.number])):
                    return self.load(info.number)
        return None

    def damaged(self, numbers: Iterable[int] | None = None) -> list[int]:
        """Read these sessions, or all, to the last frame, and give the numbers of those that are not as written."""
        if numbers is None:
            numbers = [number for (number,) in self._db.rows("SELECT number FROM sessions NOT INDEXED")]
        found = []
        for number in numbers:
            with self._db.reading():
                try:
                    if self._db.rows("SELECT 1 FROM sessions WHERE number = ?", number):  # not deleted meanwhile
                        self.load(number)
                except DamageError:
                    found.append(number)
        return found

    def spot_check(self) -> None:
        """Warn of damage among a few of the galleries' sessions. A model that starts from `Derived` would meet none."""
        chosen = self._db.rows("SELECT number FROM sessions WHERE in_gallery ORDER BY random() LIMIT ?", SPOT_CHECKED)
        for number in self.damaged(sorted(number for (number,) in chosen)):
            self._db.warn(self._sessions.damaged(number))

    @contextmanager
    def _reading(self, ref: Ref) -> Iterator[int]:
        """Give a session's number. Whatever then fails to decode is that session's damage, and not the store's."""
        with self._db.reading():
            number = self._sessions.number(ref)
            try:
                yield number
            except UNDECODABLE as error:
                if isinstance(error, StoreError) and not isinstance(error, DamageError):
                    raise
                raise self._sessions.damaged(number) from error

    def _insert(self, header: Header, person_id: str | None, number: int | None = None) -> int:
        if not re.fullmatch(r"[\w-]{8,64}", header.id, re.ASCII):  # a shorter one could pass for a sequence number
            raise CuedIdError(f"A session's id is 8 to 64 letters and digits, not {header.id!r}.")
        with self._db.writing() as db:
            if self._sessions.has(header.id):
                raise CuedIdError(f"The session {header.id} is already in the store.")
            columns = {
                "number": number,
                "id": header.id,
                "started": utc_text(header.started),
                "day": header.started.astimezone().date().isoformat(),
                "purpose": header.purpose,
                "source": header.source,
                "mode": header.mode.key,
                "condition": header.condition,
                "visit": header.visit,
                "claim": header.claim,
                "person": person_id,
            }
            db.execute(f"INSERT INTO sessions ({', '.join(columns)}) VALUES (:{', :'.join(columns)})", columns)
            number, text = self._sessions.number(header.id), header.model_dump_json()
            db.execute("INSERT INTO headers VALUES (?, ?, ?)", (number, zlib.crc32(text.encode()), text))
            unbury(self._db, header.id)
            return number

    def _track(self, number: int, only: str = "") -> Track:
        ((layout,),) = self._db.rows("SELECT layout FROM sessions WHERE number = ?", number)
        chunks = self._db.rows(f"SELECT crc, frames FROM chunks WHERE session = ? {only} ORDER BY first_frame", number)
        for crc, frames in chunks:
            _check_sum(frames, crc)
        return from_bytes(b"".join(frames for _, frames in chunks), layout)

    def _fill(self, session: Session) -> None:
        self.append(session.header.id, session.track, session.trials, session.inputs)
        if session.finished or session.verdict:
            self.finish(session.header.id, session.verdict)

    def _write_frames(self, db: sqlite3.Connection, number: int, track: Track, trials: Sequence[Trial]) -> None:
        query = "SELECT layout, n_frames, last_s FROM sessions WHERE number = ?"
        layout, n_frames, last_s = db.execute(query, [number]).fetchone()
        if not n_frames:
            db.execute("UPDATE sessions SET layout = ? WHERE number = ?", (track.layout, number))
        if not len(track):
            return
        if n_frames and layout != track.layout:
            raise CuedIdError(f"A session of {layout} skeletons cannot go on with {track.layout} ones.")
        _check_times(track.times, last_s)
        records, times = to_records(track), track.times
        for start, stop in pairwise(_chunk_edges(times, trials)):
            frames = records[start:stop].tobytes()
            values = number, n_frames + start, times[start], times[stop - 1], zlib.crc32(frames), frames
            db.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)", values)
        db.execute(
            "UPDATE sessions SET n_frames = ?, first_s = coalesce(first_s, ?), last_s = ? WHERE number = ?",
            (n_frames + len(track), times[0], times[-1], number),
        )

    def _write_trials(self, db: sqlite3.Connection, number: int, trials: Sequence[Trial]) -> None:
        # A game that began before someone was forgotten still has them in its posterior.
        forgotten = buried(
            self._db, Removal.FORGOTTEN, (person for trial in trials for person in trial.posterior or ())
        )
        for trial in trials:
            record = trial.model_dump_json(exclude={"posterior"})
            posterior = None if trial.posterior is None else json.dumps(without(trial.posterior, forgotten))
            values = number, trial.index, trial.key, trial.usable, trial.start_s, trial.end_s, record, posterior
            crc = zlib.crc32(record.encode())
            db.execute("INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*values, crc))


class Copies:
    """Recognises a recording that the store holds already, in whatever shape, unit or times it was saved.

    Each stored session is read once at most, however many recordings it is compared with.
    """

    def __init__(self, store: "Store") -> None:
        self._store = store
        self._stored_sketch = cache(self._read_sketch)

    def find(self, session: Session, person_id: str | None) -> SessionInfo | None:
        """The stored session of the same purpose and frames. One that is someone else's is refused."""
        sketch = _sketch(session.track)
        query = "SELECT id FROM sessions WHERE purpose = ? AND n_frames = ?"
        for (session_id,) in self._store.db.rows(query, session.header.purpose, len(session.track)):
            if np.fmax.reduce(np.abs(sketch - self._stored_sketch(session_id)), axis=None) < SAME_WITHIN_M:
                copy = self._store.sessions.info(session_id)
                if person_id and copy.person and copy.person != person_id:
                    raise CuedIdError(
                        f"This recording is already session {copy.number}, filed under "
                        f"{self._store.people.get(copy.person).name}. If that is wrong, use `cuedid sessions relabel`."
                    )
                return copy
        return None

    def _read_sketch(self, session_id: str) -> np.ndarray:
        try:
            return _sketch(self._store.recordings.load(session_id).track)
        except DamageError as damage:  # nothing is a copy of that, so the good recording can go in
            self._store.db.warn(damage)
            return np.array(np.inf)


def frame_type(layout: str) -> np.dtype:
    """One frame's record, little-endian and without padding. The names are `Track`'s."""
    n_joints = LAYOUTS[layout].n_joints
    return np.dtype(
        [
            ("times", "<f8"),
            ("joints", "<f4", (n_joints, 3)),
            ("states", "u1", (n_joints,)),
            ("tracking_ids", "<u8"),
            ("floors", "<f8", (4,)),
            ("signals", "?"),
        ]
    )


def to_records(track: Track) -> np.ndarray:
    records = np.empty(len(track), frame_type(track.layout))
    for name, array in track.arrays().items():
        records[name] = array
    return records


def from_bytes(data: bytes, layout: str) -> Track:
    """The track whose `to_records` are ``data``."""
    records = np.frombuffer(data, frame_type(layout))
    _check_times(records["times"])
    return Track(**{name: records[name].copy() for name in records.dtype.names or ()}, layout=layout)


def _check_times(times: np.ndarray, after_s: float | None = None) -> None:
    """Refuse times that could not be replayed."""
    if not np.isfinite(times).all():
        raise CuedIdError("A frame's time is not a finite number. Check the clock of the frames' source.")
    if (np.diff(times, prepend=-np.inf if after_s is None else after_s) < 0).any():
        raise CuedIdError("The frames' times run backwards. Check the clock of the frames' source.")


def _check_sum(data: bytes, crc: int | None) -> None:
    if crc not in (None, zlib.crc32(data)):
        raise ValueError("a checksum differs")


def _as_trial(row: sqlite3.Row, posterior: dict[str, float] | None = None) -> Trial:
    _check_sum(row["record"].encode(), row["crc"])
    trial = Trial.model_validate(json.loads(row["record"]) | {"posterior": posterior})
    if any(getattr(trial, column) != row[column] for column in ("key", "usable", "start_s", "end_s")):
        raise ValueError("a trial disagrees with its row")
    return trial


def _chunk_edges(times: np.ndarray, trials: Sequence[Trial]) -> list[int]:
    """Cut at each response's ends, so that the gallery can be read without the waits in between."""
    starts = np.searchsorted(times, [trial.start_s for trial in trials])
    stops = np.searchsorted(times, [trial.end_s for trial in trials], side="right")
    return sorted({*starts.tolist(), *stops.tolist(), *range(0, len(times), CHUNK_FRAMES), len(times)})


def _sketch(track: Track) -> np.ndarray:
    """The joints that both layouts have, in a few frames from first to last."""
    return track.joints[np.linspace(0, len(track) - 1, COMPARED_FRAMES).astype(int), : KINECT_V1.n_joints]
