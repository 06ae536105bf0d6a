"""Frames as fixed-size records, which come back bit for bit."""

from dataclasses import fields

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Track


def frame_type(n_joints: int) -> np.dtype:
    """One frame's record, little-endian and without padding. The names are `Track`'s."""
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
    records = np.empty(len(track), frame_type(track.joints.shape[1]))
    for field in fields(Track):
        records[field.name] = getattr(track, field.name)
    return records


def from_records(records: np.ndarray) -> Track:
    return Track(**{field.name: records[field.name].copy() for field in fields(Track)})


def check_times(times: np.ndarray, after_s: float | None = None) -> None:
    """Refuse times that could not be replayed."""
    if not np.isfinite(times).all():
        raise CuedIdError("A frame's time is not a finite number. Check the clock of the frames' source.")
    if (np.diff(times, prepend=-np.inf if after_s is None else after_s) < 0).any():
        raise CuedIdError("The frames' times run backwards. Check the clock of the frames' source.")
