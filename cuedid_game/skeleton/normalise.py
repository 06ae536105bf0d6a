"""Take out of a clip what the sensor and the room put in.

Functions on ``joints`` take (..., joints, 3), so they work on a pose, a clip or a batch of clips. NaN passes through.
"""

from functools import cache

import numpy as np

from cuedid_game.skeleton.clip import Clip
from cuedid_game.skeleton.geometry import level
from cuedid_game.skeleton.joints import Joint, Layout, Tracking

_LEFT = [Joint.SHOULDER_LEFT, Joint.HIP_LEFT]
_HIPS_AND_LEGS = slice(Joint.HIP_LEFT, Joint.FOOT_RIGHT + 1)
_RIGHT = [Joint.SHOULDER_RIGHT, Joint.HIP_RIGHT]


def without_guessed_legs(clip: Clip) -> np.ndarray:
    """The clip's joints, with NaN for a leg's joint that the sensor only guessed, as a Kinect does below its view."""
    return _hide_legs(clip.joints, clip.states[:, _HIPS_AND_LEGS] == Tracking.INFERRED)


def without_scarce_legs(joints: np.ndarray) -> np.ndarray:
    """A guess can pass for tracked now and then, so a leg's joint that is mostly unseen is left out throughout."""
    unseen = np.isnan(joints[:, _HIPS_AND_LEGS, 0])
    return _hide_legs(joints, ~unseen & (2 * unseen.sum(axis=0) > len(unseen)))


def _hide_legs(joints: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    if hidden.any():
        joints = joints.copy()
        joints[:, _HIPS_AND_LEGS][hidden] = np.nan
    return joints


def fill_unseen(joints: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Bridge the gaps in ``joints`` (frames, joints, 3) linearly in time. A joint that was never seen stays NaN."""
    unseen = np.isnan(joints[..., 0])
    if not unseen.any():
        return joints
    filled = joints.copy()
    for joint in np.flatnonzero(unseen.any(axis=0) & ~unseen.all(axis=0)):
        gaps = unseen[:, joint]
        filled[gaps, joint] = resample(joints[~gaps, joint], times[~gaps], times[gaps])
    return filled


def resample(values: np.ndarray, times: np.ndarray, new_times: np.ndarray) -> np.ndarray:
    """``values`` (frames, ...) at ``new_times``: linear between frames, and held beyond the ends."""
    position = np.interp(new_times, times, np.arange(len(times)))
    before = position.astype(int)
    after = np.minimum(before + 1, len(times) - 1)
    share = (position - before).reshape(-1, *[1] * (values.ndim - 1))
    start = values[before]
    return start + share * (values[after] - start)


def evenly(joints: np.ndarray, times: np.ndarray, n_poses: int) -> np.ndarray:
    """``joints`` (frames, joints, values) at ``n_poses`` evenly spaced times, with gaps filled."""
    new_times = times[0] + np.arange(n_poses) * ((times[-1] - times[0]) / max(n_poses - 1, 1))
    return resample(fill_unseen(joints, times), times, new_times)


def even_poses(clip: Clip, n_poses: int) -> np.ndarray:
    """(n_poses, joints, 3) evenly spaced over the clip, with gaps filled and the sensor's tilt removed."""
    return level(evenly(clip.joints, clip.times, n_poses), clip.floor)


def centre(joints: np.ndarray) -> np.ndarray:
    """Each pose relative to its own hip centre."""
    return joints - joints[..., :1, :]


def face_forward(poses: np.ndarray) -> np.ndarray:
    """Turn each clip of ``poses`` (..., frames, joints, 3) about the vertical, so that on average its right is +x.

    Turns within a clip are kept. A clip with neither both shoulders nor both hips is left as it is.
    """
    across = np.nansum(poses[..., _RIGHT, :] - poses[..., _LEFT, :], axis=(-3, -2))
    return poses @ heading_turn(across)[..., None, :, :]


def heading_turn(across: np.ndarray) -> np.ndarray:
    """The turns (..., 3, 3) about the vertical, to multiply rows by, that bring ``across`` (..., 3) round to +x."""
    heading = np.arctan2(across[..., 2], across[..., 0])
    turn = np.zeros((*heading.shape, 3, 3), across.dtype)
    turn[..., 0, 0] = turn[..., 2, 2] = np.cos(heading)
    turn[..., 2, 0] = np.sin(heading)
    turn[..., 0, 2] = -np.sin(heading)
    turn[..., 1, 1] = 1
    return turn


def bone_vectors(joints: np.ndarray, layout: Layout) -> np.ndarray:
    """(..., bones, 3) from parent to child, in the order of ``layout.bones``."""
    parents, children = _ends(layout.bones)
    return joints.take(children, axis=-2) - joints.take(parents, axis=-2)


def bone_lengths(joints: np.ndarray, layout: Layout) -> np.ndarray:
    """(..., bones) in metres."""
    return np.linalg.norm(bone_vectors(joints, layout), axis=-1)


def scale_bones(joints: np.ndarray, layout: Layout, lengths: np.ndarray) -> np.ndarray:
    """The same poses, about the same hip centre, on a body whose bones have ``lengths`` (bones,)."""
    bones = bone_vectors(joints, layout)
    bones *= (lengths / np.maximum(np.linalg.norm(bones, axis=-1), 1e-9))[..., None]
    scaled = joints.copy()
    for bone, (parent, child) in enumerate(layout.bones):
        scaled[..., child, :] = scaled[..., parent, :] + bones[..., bone, :]
    return scaled


@cache
def _ends(bones: tuple[tuple[int, int], ...]) -> np.ndarray:
    return np.transpose(bones)
