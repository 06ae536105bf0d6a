"""Telling whether numbers describe one moving human body, in camera space."""

from collections import Counter

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import LAYOUTS, Clip, Joint
from cuedid_game.storage.tables.options import LengthUnit

METRES = {LengthUnit.METRES: 1.0, LengthUnit.CENTIMETRES: 0.01, LengthUnit.MILLIMETRES: 0.001}
FROZEN_S = 0.5
JUMP_M = 0.25
RUNNING_M_S = 3.0
REMEMBERED_S = 0.2
MOST_BODIES = 100
LONGEST_BONE_M = 0.8
LONGEST_HAND_M = 0.3
SMALLEST_BODY_M = 0.25

_HANDS_AND_FEET = [Joint.HAND_LEFT, Joint.HAND_RIGHT, Joint.FOOT_LEFT, Joint.FOOT_RIGHT]


def find_unit(joints: np.ndarray) -> LengthUnit:
    """The unit that puts the body where a Kinect can see it, from 0.5 m to 4.5 m away."""
    distance = np.nanmedian(np.abs(_thinned(joints)[..., 2]))
    return LengthUnit.METRES if distance < 15 else LengthUnit.CENTIMETRES if distance < 500 else LengthUnit.MILLIMETRES


def frozen_frames(joints: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Which frames repeat one pose exactly, for longer than a living body and a working sensor can."""
    seen = ~np.isnan(joints[..., 0])
    repeats = np.append(False, ~(np.abs(np.diff(joints, axis=0)) > 0).any(axis=(1, 2)) & (seen[1:] & seen[:-1]).any(1))
    runs = pd.Series(times).groupby(np.cumsum(~repeats))
    return repeats & (runs.transform("max") - runs.transform("min") > FROZEN_S).to_numpy()


def _jumps(joints: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The frames at which the whole body is suddenly somewhere else."""
    moves = np.fmin.reduce(np.linalg.norm(np.diff(joints, axis=0), axis=2), axis=1)
    return np.flatnonzero(moves > JUMP_M + RUNNING_M_S * np.diff(times)) + 1


def follow_bodies(joints: np.ndarray, times: np.ndarray) -> np.ndarray:
    """A number from 0 for each frame's body. After a jump, it is a body that was just there, or else a new one."""
    seen = np.flatnonzero(~np.isnan(joints[..., 0]).all(axis=1))
    bodies = np.zeros(len(joints), int)
    last_frames = {0: seen[0]}
    starts = _jumps(joints[seen], times[seen])
    for before, start, end in zip(seen[starts - 1], seen[starts], [*seen[starts[1:]], None], strict=False):
        last_frames[bodies[before]] = before
        recent = {body: last for body, last in last_frames.items() if times[start] - times[last] < REMEMBERED_S}
        near = (body for body, last in recent.items() if not len(_jumps(joints[[last, start]], times[[last, start]])))
        bodies[start:end] = next(near, len(last_frames))
        if len(last_frames) > MOST_BODIES:
            raise CuedIdError(
                "the body keeps changing places, so the rows seem to mix several. "
                "Name the column that tells them apart with --body-column."
            )
    return bodies


def find_doubts(clips: list[Clip]) -> tuple[str, ...]:
    """Why clips are unlikely to be what they were read as, with the cure. A stray few may be the sensor's fault."""
    n_frames: Counter[str | None] = Counter()
    for clip in clips:
        n_frames[_find_doubt(clip)] += len(clip)
    return tuple(doubt for doubt, count in n_frames.most_common() if doubt and count > n_frames.total() / 10)


def _find_doubt(clip: Clip) -> str | None:
    joints = _thinned(clip.joints)
    bones = np.array(LAYOUTS[clip.layout].bones)
    lengths = _typical(np.linalg.norm(joints[:, bones[:, 0]] - joints[:, bones[:, 1]], axis=2))
    trunks = joints[:, Joint.HEAD] - joints[:, Joint.SPINE_BASE]
    trunk = _typical(trunks)
    limits = np.where(np.isin(bones[:, 1], _HANDS_AND_FEET), LONGEST_HAND_M, LONGEST_BONE_M)
    if np.nanmedian(joints[..., 2]) < 0.3:
        return "the body is not in front of the sensor. Positions must be in camera space, with z the distance."
    if (lengths > limits).any() or np.linalg.norm(trunk) < SMALLEST_BODY_M:
        return "its bones do not have a person's lengths. Give the right --unit, or a header that names each joint."
    if trunk[1] < -SMALLEST_BODY_M:
        return "the body is upside down. Positions must be in camera space, with y up."
    if abs(trunk[2]) > SMALLEST_BODY_M and not (trunks[:, 1] > np.abs(trunks[:, 2]) / 2).any():
        return "the body lies along z throughout. Positions must be in camera space, with y up and z the distance."
    return None


def _thinned(joints: np.ndarray) -> np.ndarray:
    """A few hundred of the frames in which something was seen."""
    seen = np.flatnonzero(~np.isnan(joints[..., 0]).all(axis=1))
    return joints[seen[:: len(seen) // 300 + 1]]


def _typical(values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).median().to_numpy()
