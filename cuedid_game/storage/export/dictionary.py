"""Every column and array of an exported data set, with its meaning. Exports are written from these definitions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

Row = dict[str, Any]


class Frames(NamedTuple):
    """A trial's frames, under the names of `FRAME_ARRAYS`."""

    times: np.ndarray
    poses_3d: np.ndarray
    poses_2d: np.ndarray
    states: np.ndarray
    cues_3d: np.ndarray
    cues_2d: np.ndarray


class Column(NamedTuple):
    type: type
    meaning: str


class Array(NamedTuple):
    """An array of the archive with a row for each frame. ``shape`` is that of one row."""

    dtype: str
    shape: tuple[int, ...]
    meaning: str


_SPACE = "in metres from the sensor, with its tilt removed: x to the player's right, y up, z towards the player"
_VIEW = "in the mirror view that the player saw: u = x / z to the right, v = y / z up"
_SESSION = Column(int, "The session's number in sessions")
_TRIAL = Column(int, "The trial's place in its session, from 0")
_FRAME = Column(int, "The frame's place in its trial, from 0")
_TIME = "Seconds since the trial's start"
_STATE = "0 not seen, 1 inferred, 2 tracked"

TABLES = {
    "people": {
        "person": Column(str, "The person's id, or their pseudonym"),
        "name": Column(str, "Empty with pseudonyms"),
    },
    "sessions": {
        "session": Column(int, "The number in the store; with pseudonyms, counted afresh"),
        "id": Column(str, "The session's id; empty with pseudonyms"),
        "person": Column(str, "Who is known to have played, or (stranger). Never taken from a verdict"),
        "started": Column(str, "UTC, ISO 8601; empty with pseudonyms"),
        "day": Column(int, "Days since the first session of this export. A person's sessions of one day are a visit"),
        "purpose": Column(str, "enrolment, identification, walk or import"),
        "source": Column(str, "kinect, kinect-v1 or webcam; or pointer or simulated, which measure no real body"),
        "mode": Column(str, "How play differed from the standing game, such as seated; otherwise empty"),
        "protocol": Column(str, "The protocol's name; empty with pseudonyms"),
        "cue_set": Column(str, "The version of the cue set"),
        "in_gallery": Column(bool, "Whether the recogniser learns from this session"),
        "excluded": Column(bool, "Whether an operator set it aside"),
        "finished": Column(bool, "False if it was cut short"),
        "outcome": Column(str, "The verdict: known, stranger or undecided; empty if there was none"),
        "named": Column(str, "The person whom the verdict named"),
        "probability": Column(float, "The verdict's probability"),
    },
    "trials": {
        "session": _SESSION,
        "trial": _TRIAL,
        "person": Column(str, "As in sessions"),
        "cue": Column(str, "The cue's id, or an imported recording's label; empty for a walk"),
        "cue_key": Column(str, "The same with the cue's version: responses are comparable where it is equal"),
        "result": Column(str, "hit, miss, or void (interrupted)"),
        "flaw": Column(str, "Why a hit is not used: spike, motionless, flailing or redone"),
        "usable": Column(bool, "A hit without a flaw: a response in the paper's sense"),
        "limb": Column(str, "What met the asteroid: left-arm, right-arm, left-leg, right-leg or trunk"),
        "hit_right": Column(float, "Where it was met, in body heights to the right of the point between the shoulders"),
        "hit_up": Column(float, "The same, upwards"),
        "cue_radius_m": Column(float, "The asteroid's radius, in metres"),
        "start_s": Column(float, "When the asteroid appeared, in seconds since the session's first frame"),
        "duration_s": Column(float, "Seconds from then to the hit, or to the trial's end"),
        "first_frame": Column(int, "The row of its first frame in frames and in the archive's arrays, from 0"),
        "n_frames": Column(int, "How many frames it has"),
    },
    "posteriors": {
        "session": _SESSION,
        "trial": _TRIAL,
        "candidate": Column(str, "A person or (stranger). People who are not in this export are numbered by session"),
        "probability": Column(float, "The belief, after this trial, that the candidate is the player"),
    },
    "frames": {
        "session": _SESSION,
        "trial": _TRIAL,
        "frame": _FRAME,
        "time_s": Column(float, _TIME),
        **{f"cue_{axis}_m": Column(float, f"The asteroid's centre, {_SPACE}") for axis in "xyz"},
        **{f"cue_{axis}": Column(float, f"The asteroid's centre, {_VIEW}") for axis in "uv"},
    },
    "poses": {
        "session": _SESSION,
        "trial": _TRIAL,
        "frame": _FRAME,
        "time_s": Column(float, _TIME),
        "joint": Column(str, "The joint's Kinect v2 name. A Kinect v1 has 20, with its shoulder centre as neck"),
        "state": Column(int, _STATE),
        **{f"{axis}_m": Column(float, f"The joint's position, {_SPACE}; empty if not seen") for axis in "xyz"},
        **{axis: Column(float, f"The joint's position, {_VIEW}") for axis in "uv"},
    },
}

ARCHIVED_TABLES = ("people", "sessions", "trials")
"""The tables whose columns are also in the archive, as arrays called table_column."""

FRAME_ARRAYS = {
    "times": Array("<f8", (), _TIME),
    "poses_3d": Array("<f4", (25, 3), f"The joints {_SPACE}; NaN if not seen"),
    "poses_2d": Array("<f4", (25, 2), f"The joints {_VIEW}"),
    "states": Array("|u1", (25,), _STATE),
    "cues_3d": Array("<f4", (3,), "The asteroid's centre, in the space of poses_3d; NaN where there was none"),
    "cues_2d": Array("<f4", (2,), "The asteroid's centre, in the view of poses_2d"),
}

COLUMNS = ("table", "column", "array", "type", "meaning")


def entries() -> Iterator[tuple[str, ...]]:
    """The dictionary's rows: each value's place in the CSV tables and in the archive, its type and its meaning."""
    for table, columns in TABLES.items():
        for name, column in columns.items():
            array_name = f"{table}_{name}" if table in ARCHIVED_TABLES else ""
            yield table, name, array_name, column.type.__name__, column.meaning
    for name, array in FRAME_ARRAYS.items():
        yield "", "", name, " x ".join(map(str, ("frames", *array.shape))), array.meaning
    yield "", "", "joint_names", "str", "The joints, in the order of poses_3d, poses_2d and states"
