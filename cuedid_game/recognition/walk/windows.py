"""Cutting a walk into windows of two seconds, afterwards or as it happens."""

import numpy as np

from cuedid_game.skeleton import KINECT_V1, Clip, level
from cuedid_game.skeleton.normalise import fill_unseen, resample

RATE_HZ = 30
WINDOW = 60
"""Poses in a window: about two strides."""
HOP = 15
"""Poses from one window to the next."""
N_JOINTS = KINECT_V1.n_joints
"""Both Kinects have these. The fingers of Kinect v2 are left out."""
LONGEST_GAP_S = 0.25
"""A longer gap between frames is closed up, so that no window is made of invented poses."""

_OTHER_SIDE = [0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 16, 17, 18, 19, 12, 13, 14, 15]


class Tape:
    """The frames of one run as they come, levelled and without the empty ones. Used frames are let go."""

    def __init__(self) -> None:
        self._joints = np.empty((0, N_JOINTS, 3))
        self._times = np.empty(0)
        self._last_s = np.inf
        self._next_pose = 0

    @property
    def n_poses(self) -> int:
        """The length of the run so far, at `RATE_HZ`."""
        return round(self._times[-1] * RATE_HZ) + 1 if len(self._times) else 0

    def add(self, clip: Clip) -> None:
        """Append ``clip``. If its times start afresh, it follows at once."""
        seen = clip.states[:, :N_JOINTS].any(axis=1)
        if not seen.any():
            return
        times, joints = clip.times[seen], clip.joints[seen, :N_JOINTS]
        gaps = np.minimum(np.diff(times, prepend=self._last_s), LONGEST_GAP_S)
        gaps[gaps <= 0] = 1 / RATE_HZ
        start_s = self._times[-1] if len(self._times) else -gaps[0]
        self._times = np.append(self._times, start_s + gaps.cumsum())
        self._joints = np.concatenate([self._joints, joints if clip.floor is None else level(joints, clip.floor)])
        self._last_s = times[-1]

    def poses(self) -> np.ndarray:
        """(poses, joints, 3) from the start of the next window on, with unseen joints bridged."""
        if not len(self._times):
            return self._joints
        times = np.arange(self._next_pose, self.n_poses) / RATE_HZ
        return resample(fill_unseen(self._joints, self._times), self._times, times)

    def take_windows(self) -> list[np.ndarray]:
        """The windows that have been completed since the last call."""
        starts = range(0, self.n_poses - self._next_pose - WINDOW + 1, HOP)
        if not starts:
            return []
        poses = self.poses()
        self._next_pose += len(starts) * HOP
        keep = np.searchsorted(self._times, self._next_pose / RATE_HZ) - 1
        self._times, self._joints = self._times[keep:], self._joints[keep:]
        return [poses[start : start + WINDOW] for start in starts]


def span(n_windows: int) -> int:
    """The poses that so many windows in a row cover."""
    return WINDOW + HOP * (n_windows - 1)


def cut(poses: np.ndarray) -> list[np.ndarray]:
    """Overlapping windows that cover ``poses``. Too few poses for one are played forwards and backwards to fill it."""
    if not len(poses):
        return []
    if len(poses) < WINDOW:
        return [np.pad(poses, ((0, WINDOW - len(poses)), (0, 0), (0, 0)), "reflect")]
    last = len(poses) - WINDOW
    return [poses[start : start + WINDOW] for start in np.linspace(0, last, round(last / HOP) + 1).astype(int)]


def windows_of(clip: Clip) -> list[np.ndarray]:
    """The windows (`WINDOW`, joints, 3) of a whole clip; none if it shows nobody."""
    tape = Tape()
    tape.add(clip)
    return cut(tape.poses())


def mirrored_windows(clip: Clip) -> list[np.ndarray]:
    """Every second window as the sensor would have seen it from the walker's other side."""
    return [_mirror(window) for window in windows_of(clip)[::2]]


def half_windows(clip: Clip) -> list[np.ndarray]:
    """Windows made of single seconds, and their mirror images. They show how a short enrolment varies."""
    starts = (0, WINDOW // 4, WINDOW // 2)
    halves = [cut(window[start : start + WINDOW // 2])[0] for window in windows_of(clip)[::3] for start in starts]
    return halves + [_mirror(half) for half in halves]


def _mirror(window: np.ndarray) -> np.ndarray:
    return window[:, _OTHER_SIDE] * (-1, 1, 1)
