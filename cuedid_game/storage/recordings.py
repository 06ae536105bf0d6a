"""Writing sessions as they are played, and reading them back."""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from itertools import pairwise

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Header, Input, Purpose, Session, Trial
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.skeleton import KINECT_V2, SourceKind, Track
from cuedid_game.storage.catalogue import Catalogue, Labels, Ref, SessionInfo
from cuedid_game.storage.database import Database, StoreError
from cuedid_game.storage.frames import check_times, frame_type, from_records, to_records
from cuedid_game.storage.people import People, utc_text
from cuedid_game.storage.tombstones import WITHHELD, buried, without

CHUNK_FRAMES = 1000


class Recordings:
    """The part of the store that holds frames, trials and inputs."""

    def __init__(self, db: Database, people: People, sessions: Catalogue) -> None:
        self._db, self._people, self._sessions = db, people, sessions

    def begin(self, header: Header, person_id: str | None = None) -> int:
        """Open a session, and give its sequence number."""
        if not re.fullmatch(r"[\w-]{8,64}", header.id, re.ASCII):  # a shorter one could pass for a sequence number
            raise CuedIdError(f"A session's id is 8 to 64 letters and digits, not {header.id!r}.")
        with self._db.writing():
            if self._sessions.has(header.id):
                raise CuedIdError(f"The session {header.id} is already in the store.")
            self._db.change(
                "INSERT INTO sessions (id, started, day, purpose, source, mode, person, header) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                header.id,
                utc_text(header.started),
                header.started.astimezone().date().isoformat(),
                header.purpose,
                header.source,
                header.mode.key,
                person_id and self._people.get(person_id).id,
                header.model_dump_json(),
            )
            return self._sessions.info(header.id).number

    def append(self, session_id: str, track: Track, trials: Sequence[Trial] = (), inputs: Sequence[Input] = ()) -> None:
        """Add new frames, trials and inputs in one durable commit. A trial replaces the one with its index."""
        with self._db.writing() as db:
            number = self._sessions.info(session_id).number
            self._write_frames(db, number, track, trials)
            self._write_trials(db, number, trials)
            db.executemany("INSERT INTO inputs VALUES (?, ?, ?)", [(number, i.time_s, i.command) for i in inputs])

    def finish(self, session_id: str, verdict: Verdict | None = None) -> None:
        """Close a session. One whose player has been forgotten in the meantime is deleted instead."""
        with self._db.writing():
            if verdict and buried(self._db, [verdict.person]):
                if not self._sessions.info(session_id).identity:
                    self._sessions.delete(session_id)
                    return
                verdict = WITHHELD
            self._sessions.label(session_id, finished=True)
            if verdict:
                probability = float(verdict.probability)
                self._sessions.label(session_id, outcome=verdict.outcome, named=verdict.person, probability=probability)

    def save(self, session: Session, person_id: str | None = None) -> int:
        """Store a whole session in one commit, and give its sequence number."""
        with self._db.writing():
            number = self.begin(session.header, person_id)
            self._fill(session)
        return number

    def adopt(self, session: Session, labels: Labels, number: int | None = None) -> None:
        """Store a session from elsewhere, in place of any copy that is here, under ``number`` or the next one."""
        with self._db.writing():
            self._db.change("DELETE FROM sessions WHERE id = ?", session.header.id)
            next_number = self.begin(session.header)
            columns = {field.name: getattr(labels, field.name) for field in fields(Labels)}
            self._sessions.label(session.header.id, number=number or next_number, **columns)
            self._fill(session)

    def header(self, ref: Ref) -> Header:
        with self._opening(ref) as info:
            return Header.model_validate_json(self._db.rows("SELECT header FROM sessions WHERE id = ?", info.id)[0][0])

    def trials(self, ref: Ref) -> tuple[Trial, ...]:
        with self._opening(ref) as info:
            rows = self._db.rows(
                "SELECT record, posterior FROM trials WHERE session = ? ORDER BY position", info.number
            )
            return tuple(
                Trial.model_validate(json.loads(record) | {"posterior": json.loads(posterior or "null")})
                for record, posterior in rows
            )

    def load(self, ref: Ref) -> Session:
        with self._opening(ref) as info:
            header, trials = self.header(info.id), self.trials(info.id)
            (n_joints,) = self._db.rows("SELECT n_joints FROM sessions WHERE id = ?", info.id)[0]
            chunks = self._db.rows("SELECT crc, frames FROM chunks WHERE session = ? ORDER BY first_frame", info.number)
            track = self.as_track(info.number, chunks, n_joints)
            if len(track) != info.n_frames:
                raise self._db.damaged(f"session {info.number} lacks frames")
            rows = self._db.rows("SELECT time_s, command FROM inputs WHERE session = ? ORDER BY rowid", info.number)
            inputs = tuple(Input(**row) for row in rows)
        return Session(header, track, trials, inputs, info.verdict, info.finished)

    def unfinished_enrolment(self, person_id: str, source: SourceKind) -> Session | None:
        """A person's latest enrolment, if it was cut short."""
        with self._db.reading():
            latest = self._sessions.all(person_id, source, Purpose.ENROLMENT)[-1:]
            return next((self.load(info.id) for info in latest if not info.finished and not info.excluded), None)

    @contextmanager
    def _opening(self, ref: Ref) -> Iterator[SessionInfo]:
        with self._db.reading():
            info = self._sessions.info(ref)
            with self._db.decoding():
                yield info

    def _fill(self, session: Session) -> None:
        self.append(session.header.id, session.track, session.trials, session.inputs)
        if session.finished or session.verdict:
            self.finish(session.header.id, session.verdict)

    def _write_frames(self, db: sqlite3.Connection, number: int, track: Track, trials: Sequence[Trial]) -> None:
        query = "SELECT n_joints, n_frames, last_s FROM sessions WHERE number = ?"
        n_joints, n_frames, last_s = db.execute(query, [number]).fetchone()
        if not n_frames:
            db.execute("UPDATE sessions SET n_joints = ? WHERE number = ?", (track.joints.shape[1], number))
        if not len(track):
            return
        if n_frames and n_joints != track.joints.shape[1]:
            raise CuedIdError(f"A session of {n_joints} joints cannot go on with {track.joints.shape[1]}.")
        check_times(track.times, last_s)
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
        forgotten = buried(self._db, (person for trial in trials for person in trial.posterior or ()))
        for trial in trials:
            record = trial.model_dump_json(exclude={"posterior"})
            posterior = None if trial.posterior is None else json.dumps(without(trial.posterior, forgotten))
            values = number, trial.index, trial.key, trial.usable, trial.start_s, trial.end_s, record, posterior
            db.execute("INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)

    def as_track(self, number: int, chunks: Sequence[sqlite3.Row], n_joints: int | None) -> Track:
        if any(zlib.crc32(frames) != crc for crc, frames in chunks):
            raise StoreError(
                f"The frames of session {number} in {self._db.path} are damaged. Remove it with "
                f"`cuedid sessions delete {number}`; importing a backup then brings back a good copy."
            )
        data = b"".join(frames for _, frames in chunks)
        return from_records(np.frombuffer(data, frame_type(n_joints or KINECT_V2.n_joints)))


def _chunk_edges(times: np.ndarray, trials: Sequence[Trial]) -> list[int]:
    """Cut at each response's ends, so that the gallery can be read without the waits in between."""
    starts = np.searchsorted(times, [trial.start_s for trial in trials])
    stops = np.searchsorted(times, [trial.end_s for trial in trials], side="right")
    return sorted({*starts.tolist(), *stops.tolist(), *range(0, len(times), CHUNK_FRAMES), len(times)})
