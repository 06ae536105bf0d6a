"""The responses and the walks that recognisers are fitted to."""

import sqlite3
from dataclasses import dataclass, field

import numpy as np

from cuedid_game.game.records import Purpose, Trial
from cuedid_game.skeleton import Clip, SourceKind
from cuedid_game.storage.database import Database
from cuedid_game.storage.recordings import Recordings

_RESPONSE_CHUNKS = """
    SELECT crc, frames FROM chunks WHERE session = ? AND EXISTS (
        SELECT 1 FROM trials WHERE trials.session = chunks.session AND usable = 1
        AND start_s <= last_s AND end_s >= first_s)
    ORDER BY first_frame"""


@dataclass(frozen=True, eq=False)
class Gallery:
    """Clips, oldest first, each with its person's id, its cue's key, its local date and its session's id."""

    clips: list[Clip] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    cues: list[str] = field(default_factory=list)
    visits: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.clips)


class Galleries:
    """The part of the store that recognisers learn from. Each kind of source has galleries of its own."""

    def __init__(self, db: Database, recordings: Recordings) -> None:
        self._db, self._recordings = db, recordings

    def responses(self, source: SourceKind, session_id: str | None = None) -> Gallery:
        """The usable responses of enrolments, attributed imports and confirmed identifications, unless excluded."""
        return self._gather(source, False, session_id)

    def walks(self, source: SourceKind, session_id: str | None = None) -> Gallery:
        """The labelled walks: each one's usable trials, or all of it if it has no trials."""
        return self._gather(source, True, session_id)

    def has_responses(self, source: SourceKind) -> bool:
        """Whether `gallery` would hold anything, without reading it."""
        query = """
            SELECT 1 FROM sessions JOIN trials ON session = number
            WHERE in_gallery AND usable AND source = ? AND purpose != ? LIMIT 1"""
        return bool(self._db.rows(query, source, Purpose.WALK))

    def revision(self) -> int:
        """A number that changes whenever the people or a gallery do, in this process or another."""
        return self._db.rows("SELECT revision FROM state")[0][0]

    def _gather(self, source: SourceKind, walks: bool, session_id: str | None) -> Gallery:
        gallery = Gallery()
        with self._db.reading() as db, self._db.decoding():
            query = """
                SELECT number, id, person, day, mode, n_joints FROM sessions
                WHERE in_gallery AND n_frames AND source = ? AND (purpose = ?) = ? AND id = coalesce(?, id)
                ORDER BY started, number"""
            for session in db.execute(query, (source, Purpose.WALK, walks, session_id)).fetchall():
                whole = walks and not self._db.rows("SELECT 1 FROM trials WHERE session = ?", session["number"])
                clips = (
                    [("", self._recordings.load(session["id"]).track.clip())] if whole else self._responses(db, session)
                )
                for key, clip in clips:
                    gallery.clips.append(clip)
                    gallery.people.append(session["person"])
                    gallery.cues.append(key)
                    gallery.visits.append(session["day"])
                    gallery.sessions.append(session["id"])
        return gallery

    def _responses(self, db: sqlite3.Connection, session: sqlite3.Row) -> list[tuple[str, Clip]]:
        number = session["number"]
        track = self._recordings.as_track(
            number, db.execute(_RESPONSE_CHUNKS, [number]).fetchall(), session["n_joints"]
        )
        records = db.execute("SELECT record FROM trials WHERE session = ? AND usable ORDER BY position", [number])
        trials = [Trial.model_validate_json(record) for (record,) in records]
        return [
            (trial.key, track.clip(trial.start_s, trial.end_s, trial.hit, session["mode"]))
            for trial in trials
            if np.searchsorted(track.times, trial.start_s) < np.searchsorted(track.times, trial.end_s, side="right")
        ]
