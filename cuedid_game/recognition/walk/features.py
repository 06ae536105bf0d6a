"""What two seconds of walking show of a body and its gait, wherever it walks and in whichever direction."""

from collections.abc import Callable, Sequence
from itertools import chain, combinations

import numpy as np

from cuedid_game.recognition.walk.windows import N_JOINTS, WINDOW, windows_of
from cuedid_game.skeleton import KINECT_V1, Clip, Joint

BATCH = 16
"""Windows described at once: enough to spread numpy's overhead, few enough to stay in the processor's cache."""

_BONES = KINECT_V1.bones
_SPANS = (
    *((4, 8), (12, 16), (5, 9), (6, 10), (13, 17), (14, 18)),  # across the body
    *((4, 6), (8, 10), (5, 7), (9, 11), (12, 14), (16, 18), (13, 15), (17, 19)),  # along the limbs
    *((4, 12), (8, 16), (3, 4), (3, 8), (0, 3), (3, 14), (3, 18)),  # along the trunk
    *((5, 1), (9, 1), (6, 12), (10, 16)),  # from the arms to the trunk
)
_FROM, _TO = np.array(_BONES + _SPANS).T
_FIRST, _SECOND = np.array([(a, b) for a, b in combinations(range(len(_BONES)), 2) if {*_BONES[a]} & {*_BONES[b]}]).T
_QUANTILES = [WINDOW // 10, WINDOW // 2, WINDOW - 1 - WINDOW // 10]

# How much a signal's quantiles vary between one person's windows: distances in metres, then cosines.
_SIGNAL_UNITS = np.repeat([0.02, 0.1], [len(_FROM) + N_JOINTS, 3 * len(_BONES) + len(_FIRST)])
UNITS = np.concatenate([*[_SIGNAL_UNITS] * 3, *[_SIGNAL_UNITS / 2] * 2, np.full(2 * len(_SIGNAL_UNITS), 0.4)])
"""(features,) a rough size for each feature's variation, for galleries too small to show it."""
N_QUANTILES = len(_QUANTILES) * len(_SIGNAL_UNITS)
"""The features that come first are quantiles."""


def walk_features(clips: Sequence[Clip], cut: Callable[[Clip], list[np.ndarray]] = windows_of) -> list[np.ndarray]:
    """(windows, features) for each clip, kept on the clip. Features of joints that were never seen are NaN."""
    key = f"walk {cut.__name__}"
    fresh = list({id(clip): clip for clip in clips if key not in clip.derived}.values())
    for start in range(0, len(fresh), BATCH):
        batch = fresh[start : start + BATCH]
        windows = [cut(clip) for clip in batch]
        rows = np.split(describe(list(chain(*windows))), np.cumsum([len(some) for some in windows])[:-1])
        for clip, its_rows in zip(batch, rows, strict=True):
            clip.derived[key] = its_rows
    return [clip.derived[key] for clip in clips]


def describe(windows: Sequence[np.ndarray]) -> np.ndarray:
    """(windows, features) from windows of (`WINDOW`, 20, 3)."""
    rows = [np.empty((0, len(UNITS)), np.float32)]
    for start in range(0, len(windows), BATCH):
        x, y, z = np.ascontiguousarray(np.transpose(windows[start : start + BATCH], (3, 0, 2, 1)), np.float32)
        ground = _along_the_stride(x + 1j * z)
        rows.append(_statistics(_signals(ground.real, y, ground.imag), _phases(ground)))
    return np.concatenate(rows)


def _along_the_stride(ground: np.ndarray) -> np.ndarray:
    """Turn each window of x + iz (windows, joints, poses) so that the legs swing along z and its right is +x.

    Seen from the side, shoulders and hips are poor guides to the heading. They only settle which way is forwards, and
    take over when the legs are still or unseen.
    """
    across = np.nansum(ground[:, [8, 16]] - ground[:, [4, 12]], axis=1).mean(axis=1)
    swing = np.nansum(ground[:, [13, 14]] - ground[:, [17, 18]], axis=1)
    swing -= swing.mean(axis=1, keepdims=True)
    # Squaring doubles the angles, so that opposite directions agree and a quarter turn is a change of sign.
    sideways = np.angle(0.01 * across**2 - (swing**2).mean(axis=1)) / 2
    turn = np.exp(-1j * sideways)
    turn[(across * turn).real < 0] *= -1
    return ground * turn[:, None, None]


def _signals(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """(windows, signals, poses): distances, heights above the lower ankle, bone directions and joint angles."""
    vectors = [axis[:, _TO] - axis[:, _FROM] for axis in (x, y, z)]
    distances = np.sqrt(sum(axis * axis for axis in vectors))
    heights = y - np.fmin(y[:, Joint.ANKLE_LEFT], y[:, Joint.ANKLE_RIGHT])[:, None]
    directions = [axis[:, : len(_BONES)] / (distances[:, : len(_BONES)] + 1e-6) for axis in vectors]
    angles = sum(axis[:, _FIRST] * axis[:, _SECOND] for axis in directions)
    return np.concatenate([distances, heights, *directions, angles], axis=1)


def _phases(ground: np.ndarray) -> np.ndarray:
    """(windows, poses, 2) standardised: how far apart the ankles are, and how far the left one leads."""
    step = np.nan_to_num(ground[:, Joint.ANKLE_LEFT] - ground[:, Joint.ANKLE_RIGHT])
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
