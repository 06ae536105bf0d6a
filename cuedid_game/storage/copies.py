"""Recognising a recording that the store holds already, in whatever shape, unit or times it was saved."""

from functools import cache

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Session
from cuedid_game.skeleton import KINECT_V1, Track
from cuedid_game.storage.catalogue import SessionInfo
from cuedid_game.storage.store import Store

# Copies of one recording differ by rounding, at most to millimetres. Two recordings differ by far more.
SAME_WITHIN_M = 0.002
COMPARED_FRAMES = 16


class Copies:
    """Reads each stored session once at most, however many recordings it is compared with."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored_sketch = cache(lambda session_id: _sketch(store.recordings.load(session_id).track))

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


def _sketch(track: Track) -> np.ndarray:
    """The joints that both layouts have, in a few frames from first to last."""
    return track.joints[np.linspace(0, len(track) - 1, COMPARED_FRAMES).astype(int), : KINECT_V1.n_joints]
