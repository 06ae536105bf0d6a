"""The responses and walks that recognisers are fitted to, and what the recognisers keep of them between runs."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cuedid_game.game.cues import CueSet
from cuedid_game.game.records import Purpose
from cuedid_game.skeleton import Clip, LabelledClips, SourceKind
from cuedid_game.storage.database import DamageError, Database, StoreError
from cuedid_game.storage.recordings import Recordings
from cuedid_game.storage.sessions import SessionInfo

_OF_GALLERY = "in_gallery AND source = ?1 AND (purpose = 'walk') = ?2"
_WITH_CLIPS = """n_frames AND (
    EXISTS (SELECT 1 FROM trials WHERE session = number AND usable = 1)
    OR ?2 AND NOT EXISTS (SELECT 1 FROM trials WHERE session = number))"""


class GalleryEntry(NamedTuple):
    """One session of a gallery. ``n_frames`` tells it from what the same session was while it was being played."""

    id: str
    person: str
    day: str
    mode: str
    n_frames: int
    n_responses: int


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredClips(LabelledClips):
    """``people`` and ``sessions`` are ids, ``cues`` are keys, and ``visits`` are local dates."""

    sessions: np.ndarray


@dataclass(frozen=True)
class Coverage:
    """One person's part of one source's galleries.

    ``n_cues`` counts the cues with a usable response, among those of the last cue set that the person played;
    ``missing`` names the others.
    """

    source: SourceKind
    n_visits: int
    n_responses: int
    n_walks: int
    n_cues: int
    missing: tuple[str, ...]


class Galleries:
    """The part of the store that recognisers learn from. Each kind of source has one for games and one for walks.

    A gallery has the enrolments, attributed imports and confirmed identifications that are neither held nor excluded.
    """

    def __init__(self, db: Database, recordings: Recordings) -> None:
        self._db, self._recordings = db, recordings

    def entries(self, source: SourceKind, walks: bool = False) -> list[GalleryEntry]:
        """A gallery's sessions, oldest first. No frame is read."""
        query = f"""
            SELECT id, person, day, mode, n_frames, (SELECT count(*) FROM trials WHERE session = number AND usable = 1)
            FROM sessions WHERE {_OF_GALLERY} AND {_WITH_CLIPS} ORDER BY started, number"""
        return list(map(GalleryEntry._make, self._db.rows(query, source, walks)))

    def clips(self, entries: Iterable[GalleryEntry]) -> StoredClips:
        """The entries' responses or walks. A damaged session is named in a warning, and left out."""
        found = [(clip, entry, cue) for entry in entries for cue, clip in self._responses(entry)]
        return StoredClips(
            clips=[clip for clip, _, _ in found],
            people=np.array([entry.person for _, entry, _ in found], str),
            cues=np.array([cue for _, _, cue in found], str),
            visits=np.array([entry.day for _, entry, _ in found], str),
            sessions=np.array([entry.id for _, entry, _ in found], str),
        )

    def responses(self, source: SourceKind) -> StoredClips:
        return self.clips(self.entries(source))

    def walks(self, source: SourceKind) -> StoredClips:
        return self.clips(self.entries(source, walks=True))

    def has(self, source: SourceKind, walks: bool = False, person: str | None = None) -> bool:
        """Whether a gallery holds anything, or anything of one person."""
        query = f"SELECT 1 FROM sessions WHERE person = coalesce(?3, person) AND {_OF_GALLERY} AND {_WITH_CLIPS}"
        return bool(self._db.rows(f"{query} LIMIT 1", source, walks, person))

    def revision(self) -> int:
        """A number that changes whenever the people or a gallery do, in this process or another."""
        return self._db.rows("SELECT max(revision) FROM state")[0][0]

    def coverage(self, sessions: Iterable[SessionInfo]) -> list[Coverage]:
        """What one person's ``sessions`` cover, for each kind of source."""
        by_source = defaultdict(list)
        for info in sorted(sessions, key=lambda info: info.started):
            if info.in_gallery:
                by_source[info.source].append(info)
        return [self._covered(source, infos) for source, infos in by_source.items()]

    def _responses(self, entry: GalleryEntry) -> list[tuple[str, Clip]]:
        """In a transaction of its own, so that a game can go on saving while a large gallery is read."""
        with self._db.reading():
            try:
                if self._db.rows("SELECT 1 FROM sessions WHERE id = ?", entry.id):
                    return self._recordings.responses(entry.id)
            except DamageError as damage:
                self._db.warn(damage)
        return []

    def _covered(self, source: SourceKind, sessions: list[SessionInfo]) -> Coverage:
        games = [info for info in sessions if info.purpose != Purpose.WALK]
        query = "SELECT key FROM trials WHERE session = ? AND usable"
        keys = {key for info in games for (key,) in self._db.rows(query, info.number)}
        cue_set = next(filter(None, map(self._cue_set, reversed(games))), None)
        missing = tuple(cue.id for cue in cue_set.cue if cue.key not in keys) if cue_set else ()
        return Coverage(
            source,
            n_visits=len({info.day for info in sessions}),
            n_responses=sum(info.n_responses for info in games),
            n_walks=sum(info.n_responses or 1 for info in sessions if info.purpose == Purpose.WALK),
            n_cues=len(cue_set.cue) - len(missing) if cue_set else len(keys),
            missing=missing,
        )

    def _cue_set(self, info: SessionInfo) -> CueSet | None:
        try:
            return self._recordings.header(info.number).cue_set
        except DamageError as damage:
            self._db.warn(damage)
            return None


class Derived:
    """One blob for each gallery session, so that a model starts without reading frames.

    A blob's ``key`` names the model that made it. It can always be made again, so a blob that cannot be written or
    read is simply missing. It goes when its session grows or is erased, and no backup holds it.
    """

    def __init__(self, db: Database) -> None:
        self._db = db

    def read(self, key: str, session_ids: Iterable[str]) -> dict[str, bytes]:
        """The blobs that these sessions have, by session id."""
        query = """
            SELECT id, crc, data FROM sessions CROSS JOIN derived ON session = number
            WHERE id IN (SELECT value FROM json_each(?)) AND key = ?"""
        with suppress(DamageError):
            rows = self._db.rows(query, json.dumps(list(session_ids)), key)
            return {session: data for session, crc, data in rows if type(data) is bytes and zlib.crc32(data) == crc}
        return {}

    def write(self, key: str, blobs: Mapping[GalleryEntry, bytes]) -> None:
        """Keep blobs of one gallery, and drop those that it has under other keys."""
        if not blobs:
            return
        outdated = """
            DELETE FROM derived WHERE (key < ?1 OR key > ?1) AND EXISTS (
                SELECT 1 FROM sessions AS its JOIN sessions AS new ON new.id = ?2
                WHERE its.number = session AND its.source = new.source
                AND (its.purpose = 'walk') = (new.purpose = 'walk'))"""
        unchanged = "REPLACE INTO derived SELECT number, ?, ?, ? FROM sessions WHERE id = ? AND n_frames = ?"
        with suppress(StoreError), self._db.writing() as db:
            db.execute(outdated, (key, next(iter(blobs)).id))
            db.executemany(unchanged, ((key, zlib.crc32(data), data, e.id, e.n_frames) for e, data in blobs.items()))
