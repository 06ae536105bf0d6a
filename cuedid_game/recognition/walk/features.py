"""A walk as windows of two seconds, and what each shows of a body and its gait, from whichever side it is seen."""

from collections.abc import Sequence
from itertools import chain, combinations

import numpy as np

from cuedid_game.recognition.features import N_SETUP, Block, Features, Group, describe_setup, mean_seen, unit
from cuedid_game.recognition.gallery import cached
from cuedid_game.skeleton import KINECT_V1, Clip, Joint, level
from cuedid_game.skeleton.normalise import fill_unseen, resample, without_guessed_legs, without_scarce_legs

RATE_HZ = 30
WINDOW = 60
"""Poses in a window: about two strides."""
HOP = 15
"""Poses from one window to the next."""
LONGEST_GAP_S = 0.25
"""A longer gap between frames is closed up, so that no window is made of invented poses."""
BATCH = 16
"""Windows described at once: enough to spread numpy's overhead, few enough to stay in the processor's cache."""

_X, _Y, _ = np.eye(3, dtype=np.float32)
_N_JOINTS = KINECT_V1.n_joints
_OTHER_SIDE = [0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 16, 17, 18, 19, 12, 13, 14, 15]
_LEG_JOINTS = (13, 14, 15)
# Only the middle and the left are listed. The mirror image supplies the right.
_JOINTS = [joint for joint, other in enumerate(_OTHER_SIDE) if joint <= other]
_BONES = [bone for bone in KINECT_V1.bones if set(bone) <= set(_JOINTS)]
_SPANS = (
    *((4, 8), (12, 16), (5, 9), (6, 10), (13, 17), (14, 18)),  # across the body
    *((4, 6), (5, 7), (12, 14), (13, 15)),  # along the limbs
    *((4, 12), (3, 4), (0, 3), (3, 14)),  # along the trunk
    *((5, 1), (6, 12)),  # from the arms to the trunk
)
_FROM, _TO = np.array([*_BONES, (2, 8), (0, 16), *_SPANS]).T
_N_DIRECTED = len(_BONES) + 2  # The right collar and hip bones are there for their angles with the left ones.
_FIRST, _SECOND = np.array(
    [
        (a, b)
        for a, b in combinations(range(_N_DIRECTED), 2)
        if a < len(_BONES) and {_FROM[a], _TO[a]} & {_FROM[b], _TO[b]}
    ]
).T
_QUANTILES = [WINDOW // 10, WINDOW // 2, WINDOW - 1 - WINDOW // 10]

_OF_LINES = np.isin(_FROM, _LEG_JOINTS) | np.isin(_TO, _LEG_JOINTS)
_PARTS = np.where(_OF_LINES, Group.LEGS, np.where(np.isin(_TO, (5, 6, 7)), Group.ARMS, Group.TRUNK))
_POSTURE = np.concatenate([np.tile(_PARTS[: len(_BONES)], 3), np.maximum(_PARTS[_FIRST], _PARTS[_SECOND])])
_NEEDS_LEGS = np.concatenate([_OF_LINES, np.ones(len(_JOINTS), bool), _POSTURE == Group.LEGS])
_GROUPS = np.append(np.repeat([Group.PROPORTIONS, Group.SIZE], [_N_DIRECTED, len(_SPANS) + len(_JOINTS)]), _POSTURE)


class Tape:
    """The frames of one run as they come, levelled and without the empty ones. Used frames are let go."""

    def __init__(self) -> None:
        self._joints = np.empty((0, _N_JOINTS, 3))
        self._times = np.empty(0)
        self._last_s = np.inf
        self._next_pose = 0

    @property
    def n_poses(self) -> int:
        """The length of the run so far, at `RATE_HZ`."""
        return round(self._times[-1] * RATE_HZ) + 1 if len(self._times) else 0

    def add(self, clip: Clip) -> None:
        """Append ``clip``. If its times start afresh, it follows at once."""
        seen = clip.states[:, :_N_JOINTS].any(axis=1)
        if not seen.any():
            return
        times, joints = clip.times[seen], without_guessed_legs(clip)[seen, :_N_JOINTS]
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
        # Gaps are bridged relative to the neck, so that an unseen foot goes along with the walker.
        neck = np.nan_to_num(fill_unseen(self._joints[:, Joint.NECK, None], self._times))
        return resample(fill_unseen(without_scarce_legs(self._joints) - neck, self._times) + neck, self._times, times)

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


def walk_rows(clips: Sequence[Clip]) -> list[np.ndarray]:
    """(windows, features + `N_SETUP`) for each clip, kept on the clip."""
    return cached(WALK.name, _describe_clips, clips)


WALK = Features.of(
    "walk",
    walk_rows,
    [
        Block(3, _NEEDS_LEGS, _GROUPS),
        Block(2, np.ones(len(_NEEDS_LEGS), bool), Group.DYNAMICS),
        Block(2, _NEEDS_LEGS, Group.DYNAMICS),
    ],
    repeat_correlation=0.15,
)
"""In the order of `_statistics`."""


def _describe_clips(clips: Sequence[Clip]) -> list[np.ndarray]:
    windows = [windows_of(clip) for clip in clips]
    return np.split(describe(list(chain(*windows))), np.cumsum([len(some) for some in windows])[:-1])


def describe(windows: Sequence[np.ndarray]) -> np.ndarray:
    """(windows, features + `N_SETUP`) from windows of (`WINDOW`, 20, 3).

    A sensor sees the near side of a walker better than the far one, so each window is averaged with its mirror image.
    """
    rows = [np.empty((0, len(WALK) + N_SETUP), np.float32)]
    for start in range(0, len(windows), BATCH):
        poses = np.array(windows[start : start + BATCH], np.float32)
        up = unit(np.nan_to_num(mean_seen(poses[:, :, 2] - poses[:, :, 0], axis=1)) + 1e-6 * _Y)
        x, y, z = np.ascontiguousarray(np.transpose(_upright(poses, up), (3, 0, 2, 1)))
        ground, right = _along_the_stride(x + 1j * z)
        sides = (ground, y), (-ground[:, _OTHER_SIDE].conj(), y[:, _OTHER_SIDE])
        both = np.array([_statistics(_signals(flat.real, high, flat.imag), _phases(flat)) for flat, high in sides])
        jitter = np.abs(np.diff(poses[:, :, 3:11], 2, axis=1)).reshape(len(poses), -1)
        thigh = unit(poses[:, :, 13] - poses[:, :, 12])[..., 1].min(axis=1)
        setup = describe_setup(up, right, poses[:, WINDOW // 2, 2], mean_seen(jitter, axis=1), thigh)
        rows.append(np.concatenate([mean_seen(both), setup], axis=1))
    return np.concatenate(rows)


def _upright(poses: np.ndarray, trunk: np.ndarray) -> np.ndarray:
    """Turn each window so that from the ankles to the shoulders is up, or without legs along the ``trunk``."""
    line = mean_seen(poses[:, :, 2] - (poses[:, :, Joint.ANKLE_LEFT] + poses[:, :, Joint.ANKLE_RIGHT]) / 2, axis=1)
    up = unit(np.where(np.isnan(line), trunk, line))
    across = unit(_X - up[:, :1] * up)
    return poses @ np.stack([across, up, np.cross(across, up)], axis=-1)[:, None]


def _along_the_stride(ground: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn each window of x + iz (windows, joints, poses) so that the legs swing along z and its right is +x.

    Seen from the side, shoulders and hips are poor guides to the heading. They only settle which way is forwards, and
    take over when the legs are still or unseen. The second result (windows, 3) is where the right was.
    """
    across = np.nansum(ground[:, [8, 16]] - ground[:, [4, 12]], axis=1).mean(axis=1)
    swing = np.nansum(ground[:, [13, 14]] - ground[:, [17, 18]], axis=1)
    swing -= swing.mean(axis=1, keepdims=True)
    # Squaring doubles the angles, so that opposite directions agree and a quarter turn is a change of sign.
    sideways = np.angle(0.01 * across**2 - (swing**2).mean(axis=1)) / 2
    turn = np.exp(-1j * sideways)
    turn[(across * turn).real < 0] *= -1
    return ground * turn[:, None, None], np.stack([turn.real, 0 * turn.real, np.abs(turn.imag)], axis=1)


def _signals(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """(windows, signals, poses): distances, heights above the lower ankle, bone directions and joint angles."""
    vectors = [axis[:, _TO] - axis[:, _FROM] for axis in (x, y, z)]
    distances = np.sqrt(sum(axis * axis for axis in vectors))
    heights = y[:, _JOINTS] - np.fmin(y[:, Joint.ANKLE_LEFT], y[:, Joint.ANKLE_RIGHT])[:, None]
    directions = [axis[:, :_N_DIRECTED] / (distances[:, :_N_DIRECTED] + 1e-6) for axis in vectors]
    angles = sum(axis[:, _FIRST] * axis[:, _SECOND] for axis in directions)
    return np.concatenate([distances, heights, *(axis[:, : len(_BONES)] for axis in directions), angles], axis=1)


def _phases(ground: np.ndarray) -> np.ndarray:
    """(windows, poses, 2) standardised: how far apart the ankles are, and how far the left one leads."""
    step = ground[:, Joint.ANKLE_LEFT] - ground[:, Joint.ANKLE_RIGHT]
    phases = np.stack([np.abs(step), step.imag], axis=2)
    return (phases - phases.mean(axis=1, keepdims=True)) / (phases.std(axis=1, keepdims=True) + 0.03)


def _statistics(signals: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """Each signal's three quantiles, its covariance with each phase, and the logarithms of its spread and speed."""
    quantiles = np.sort(signals)[..., _QUANTILES]
    signals = signals - quantiles[..., 1:2]
    average = np.full(WINDOW, 1 / WINDOW, np.float32)
    timing = signals @ phases / WINDOW
    spread = np.sqrt(np.maximum((signals * signals) @ average - (signals @ average) ** 2, 0))
    speed = np.abs(np.diff(signals)) @ average[1:]
    logarithms = np.log(np.stack([spread + 1e-3, speed + 1e-4], axis=2))
    return np.concatenate([quantiles, timing, logarithms], axis=2).transpose(0, 2, 1).reshape(len(signals), -1)
