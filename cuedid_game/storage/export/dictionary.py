"""Every column and array of an exported data set, with its meaning. Exports are written from these definitions.

A count that may be missing is a float, which an array can hold as NaN.
"""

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

SETTINGS = {
    "method": Column(str, "What identified the player: cuedid, paper, or a model of the researcher's own"),
    "evidence": Column(str, "What it went by: motion, body or both"),
    "strategy": Column(str, "How cues were chosen until the verdict: information-gain or random"),
    "response_types": Column(str, "For the paper's method: one for each cue, or one for each limb"),
    "max_cues": Column(float, "The most cues that the verdict could take"),
    "false_accept_rate": Column(float, "The largest share of strangers that could be named"),
    "threshold": Column(float, "The posterior at which someone was named, if the protocol set one"),
}
"""The columns of sessions that say how an identification was run."""

TABLES = {
    "people": {
        "person": Column(str, "The person's id, or their pseudonym"),
        "name": Column(str, "Empty with pseudonyms"),
    },
    "attributes": {
        "person": Column(str, "As in people"),
        "attribute": Column(str, "A study's own fact about a person, such as handedness"),
        "value": Column(str, "Its value. With pseudonyms, one that could give someone away has no row"),
    },
    "sessions": {
        "session": Column(int, "The number in the store"),
        "id": Column(str, "The session's id; empty with pseudonyms"),
        "person": Column(str, "Who is known to have played, or (stranger). Never taken from a verdict"),
        "started": Column(str, "UTC, ISO 8601; empty with pseudonyms"),
        "day": Column(int, "Days since the first session of this export; with pseudonyms, of the store's first export"),
        "days_since_enrolment": Column(float, "Days since the first session in this person's gallery"),
        "visit": Column(float, "Counts the days on which this person came, from 1"),
        "scheduled_day": Column(float, "The day of the study's schedule that the visit counts for"),
        "condition": Column(str, "The study's condition; empty for an enrolment that serves them all"),
        "purpose": Column(str, "enrolment, identification, walk or import"),
        "source": Column(str, "kinect, kinect-v1 or webcam; or pointer or simulated, which measure no real body"),
        "mode": Column(str, "How play differed from the standing game, such as seated; otherwise empty"),
        "protocol": Column(str, "The protocol's name; empty with pseudonyms"),
        "cue_set": Column(str, "The version of the cue set"),
        "n_joints": Column(int, "25, or 20 from a Kinect v1"),
        **SETTINGS,
        "claim": Column(bool, "Whether one claimed identity was checked, and not everyone's"),
        "in_gallery": Column(bool, "Whether the recogniser learns from this session"),
        "excluded": Column(bool, "Whether an operator set it aside"),
        "held": Column(bool, "Whether it waits for an operator's approval"),
        "finished": Column(bool, "False if it was cut short"),
        "outcome": Column(str, "The verdict: known, stranger or undecided; empty if there was none"),
        "named": Column(str, "The person whom the verdict named"),
        "probability": Column(float, "The verdict's probability"),
        "verdict_after": Column(float, "How many cues the verdict took. A follow-up goes on after that"),
        "note": Column(str, "The operator's note. With pseudonyms, empty if it could give someone away"),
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
        "decided": Column(bool, "Whether this trial brought the verdict"),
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
    "gains": {
        "session": _SESSION,
        "trial": _TRIAL,
        "cue": Column(str, "A cue that could have been thrown"),
        "bits": Column(float, "What it was expected to tell, before this trial"),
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

ARCHIVED_TABLES = ("people", "attributes", "sessions", "trials")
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
