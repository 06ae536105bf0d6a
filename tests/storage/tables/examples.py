"""One movement, written down in the ways that recorders and spreadsheets do."""

import csv
import json
from functools import cache

import numpy as np

from cuedid_game import read_recording
from cuedid_game.skeleton import Joint
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.source import Scene

NAMES = [joint.name.title().replace("_", "") for joint in Joint]
STATE_WORDS = ["NotTracked", "Inferred", "Tracked"]
TRACKING_ID = 72057594037932818


@cache
def standing():
    player = SimulatedPlayer(1, day=0)
    while True:
        frame = player.poll(Scene())
        if frame.bodies and np.isfinite(frame.bodies[0].joints).all():
            return frame.bodies[0].joints.astype(float)


def movement(n_frames=12, seed=0, x_m=0.0, n_joints=25):
    """Joints (frames, joints, 3) of a swaying body, in whole millimetres."""
    phases = np.random.default_rng(seed).uniform(0, 6, (25, 3))
    sway = 0.03 * np.sin(np.arange(n_frames)[:, None, None] / 5 + phases)
    return (standing() + sway + (x_m, 0, 0)).round(3)[:, :n_joints]


def seconds(n_frames=12):
    """Times at about 30 Hz, in whole milliseconds."""
    return (np.arange(n_frames) / 30).round(3)


def wide_rows(joints, times=None, spell="{}_{}".format, names=NAMES):
    times = seconds(len(joints)).tolist() if times is None else times
    header = ["time", *(spell(name, axis) for name in names[: joints.shape[1]] for axis in "XYZ")]
    return [header, *([time, *pose.ravel().tolist()] for time, pose in zip(times, joints, strict=True))]


def long_rows(joints, times=None, names=NAMES):
    times = seconds(len(joints)).tolist() if times is None else times
    poses = zip(times, joints.tolist(), strict=True)
    rows = [[time, name, *point] for time, pose in poses for name, point in zip(names, pose, strict=False)]
    return [["time", "joint", "x", "y", "z"], *rows]


def headerless_rows(joints, times=None, states=None):
    values = joints if states is None else np.dstack([joints.astype(object), states])
    rows = [pose.ravel().tolist() for pose in values]
    return rows if times is None else [[time, *row] for time, row in zip(times, rows, strict=True)]


def labelled_rows(names, *labels):
    """A wide table with a take of 12 frames under each set of labels."""
    rows = [[*cells, *row] for seed, cells in enumerate(labels) for row in wide_rows(movement(seed=seed))[1:]]
    return [[*names, *wide_rows(movement())[0]], *rows]


def assert_reads_as(path, joints, times=None):
    recording = read_recording(path)
    (clip,) = recording.clips
    np.testing.assert_allclose(clip.joints, joints, atol=1e-9)
    np.testing.assert_allclose(clip.times, seconds(len(joints)) if times is None else times, atol=2e-5)
    assert recording.n_frames == len(joints)
    return recording


def sdk_body(pose, time, tracking_id=TRACKING_ID):
    joints = {
        name: {"JointType": place, "Position": dict(zip("XYZ", point, strict=True)), "TrackingState": 2}
        for place, (name, point) in enumerate(zip(NAMES, pose.tolist(), strict=True))
    }
    return {"TrackingId": tracking_id, "HandLeftState": 4, "Lean": {"X": 0.1}, "Joints": joints, "Time": time}


def save_json(path, values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values))
    return path


def save(path, rows, separator=",", decimal=".", encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        cells = ([str(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in row] for row in rows)
        csv.writer(file, delimiter=separator, **dialect).writerows(cells)
    return path
