"""A response as a row of numbers, with the sensor's tilt, the player's place and their heading taken out.

Motion features come from the directions of bones alone, so no bone's length can reach them. Both Kinects are read
through the 20 joints that they share. NaN marks a feature whose joints were never seen.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from cuedid_game.recognition.arrays import dot, median_seen, unit
from cuedid_game.recognition.cache import cached
from cuedid_game.skeleton import KINECT_V1, Clip, Limb, level
from cuedid_game.skeleton.normalise import bone_vectors, evenly, heading_turn

N_POSES = 32
_PERCENTILES = np.array([0.1, 0.5, 0.9])
_SEATED_DROP = 0.8  # of its length. A Kinect shows a standing thigh at over 0.95, and a seated one at under 0.75.

# Bones, by their place in `KINECT_V1.bones`. Those before the left hip belong to the upper body.
_SPINE, _LEFT_COLLAR, _RIGHT_COLLAR, _LEFT_HIP, _RIGHT_HIP = 1, 3, 4, 11, 15
_TRUNK = {0, _SPINE, 2, _LEFT_COLLAR, _RIGHT_COLLAR, _LEFT_HIP, _RIGHT_HIP}
_HINGES = np.array([(5, 6), (8, 9), (12, 13), (16, 17)])
_THIGHS = _HINGES[2:, 0]
_MIRRORED = {(5, 8), (6, 9), (7, 10), (12, 16), (13, 17), (14, 18)}
_ANGLES = np.array(
    [
        (a, b)
        for a, b in combinations(range(len(KINECT_V1.bones)), 2)
        if set(KINECT_V1.bones[a]) & set(KINECT_V1.bones[b]) or {a, b} <= _TRUNK or (a, b) in _MIRRORED
    ]
)

_N_POINTS = 6
_N_POSTURE = _N_POINTS * (3 * len(KINECT_V1.bones) + len(_ANGLES))
_N_BODY = _N_POINTS * len(KINECT_V1.bones)


def motion_and_body_features(clips: Sequence[Clip]) -> np.ndarray:
    """(clips, features): those of motion, then those of the body."""
    return cached("motion and body", _describe, clips)


def motion_features(clips: Sequence[Clip]) -> np.ndarray:
    """(clips, features): posture, then smoothness, limb planes, speeds, timing, and how the asteroid was met."""
    return motion_and_body_features(clips)[:, :-_N_BODY]


def posture_features(clips: Sequence[Clip]) -> np.ndarray:
    """(clips, features): each bone's direction and each joint's angle, at three percentiles, rest, start and end."""
    return motion_and_body_features(clips)[:, :_N_POSTURE]


def body_features(clips: Sequence[Clip]) -> np.ndarray:
    """(clips, features): each bone's length in log metres, at the same six points as posture."""
    return motion_and_body_features(clips)[:, -_N_BODY:]


def is_seated(clips: Sequence[Clip]) -> np.ndarray:
    """(clips,) whether neither thigh ever hangs down. Unseen legs count as standing."""
    lowest_rises = posture_features(clips)[:, 3 * _THIGHS + 1]
    return lowest_rises.min(axis=1) > -_SEATED_DROP


def has_depth(clips: Sequence[Clip]) -> np.ndarray:
    """(clips,) whether any bone usually leaves the plane of the shoulders and hips."""
    first_median = _N_POSTURE // _N_POINTS
    depths = posture_features(clips)[:, first_median + 2 : first_median + 3 * len(KINECT_V1.bones) : 3]
    return np.fmax.reduce(np.abs(depths), axis=1) > 1e-3


def jitter(clip: Clip) -> float:
    """Radians by which the stiller bones shake from frame to frame: the sensor's noise. NaN if that cannot be seen."""
    directions = unit(bone_vectors(clip.joints[: 2 * N_POSES], KINECT_V1)).reshape(-1, 3 * len(KINECT_V1.bones))
    shaking = median_seen(np.abs(np.diff(directions, 2, axis=0))) if len(clip) > 2 else np.empty(0)
    seen = np.sort(shaking[~np.isnan(shaking)])
    return float(seen[len(seen) // 4]) if len(seen) else np.nan


def swings(features: np.ndarray) -> np.ndarray:
    """For posture or body ``features`` (..., features): how far the signal behind each moved within its clip."""
    points = features.reshape(*features.shape[:-1], _N_POINTS, -1)
    return np.tile(points[..., 2, :] - points[..., 0, :], _N_POINTS)


def _describe(clips: Sequence[Clip]) -> np.ndarray:
    bones = np.array([_bones(clip) for clip in clips], np.float32)
    directions = _facing_forward(unit(bones[..., :3]))
    durations_s = np.array([[max(clip.duration_s, 0.01)] for clip in clips], np.float32)
    rest, peak = _rest_and_peak(directions)
    angles = np.arccos(dot(directions[:, :, _ANGLES[:, 0]], directions[:, :, _ANGLES[:, 1]]).clip(-1, 1))
    posture = np.concatenate([_flat(directions), angles], axis=2)
    local = _in_trunk_frames(directions)
    limb_planes = unit(_cross(local[:, :, _HINGES[:, 0]], local[:, :, _HINGES[:, 1]]))
    turns = _length(directions[:, 1:] - directions[:, :-1])
    parts = [
        _summary(posture, rest),
        np.log(np.abs(np.diff(posture, 2, axis=1)).mean(axis=1) + 0.001),
        rest @ _flat(local),
        peak @ _flat(local),
        _percentiles(_flat(limb_planes)),
        np.log(_percentiles(turns) * ((N_POSES - 1) / durations_s[..., None]) + 0.03),
        _timing(turns, durations_s),
        np.array([_describe_hit(clip) for clip in clips], np.float32),
        _summary(np.log(bones[..., 3]), rest),
    ]
    return np.concatenate([part.reshape(len(clips), -1) for part in parts], axis=1)


def _bones(clip: Clip) -> np.ndarray:
    """(poses, bones, 4): each bone's direction in the upright room, then its length.

    The two are parted before frames are blended, or lengths would leak into directions. A bone of no length is unseen.
    """
    vectors = bone_vectors(clip.joints, KINECT_V1)
    lengths = _length(vectors)[..., None]
    lengths[lengths == 0] = np.nan
    bones = evenly(np.concatenate([vectors / lengths, lengths], axis=2), clip.times, N_POSES)
    if clip.floor is not None:
        bones[..., :3] = level(bones[..., :3], clip.floor)
    return bones


def _facing_forward(directions: np.ndarray) -> np.ndarray:
    """Turn each clip about the vertical, so that on average its collar and hip bones spread along x."""
    spread = directions[:, :, [_RIGHT_COLLAR, _RIGHT_HIP]] - directions[:, :, [_LEFT_COLLAR, _LEFT_HIP]]
    return directions @ heading_turn(np.nansum(spread, axis=(1, 2)))[:, None]


def _in_trunk_frames(directions: np.ndarray) -> np.ndarray:
    """The upper body as the shoulders see it, and the legs as the hips do."""
    across = unit(directions[:, :, [_RIGHT_COLLAR, _RIGHT_HIP]] - directions[:, :, [_LEFT_COLLAR, _LEFT_HIP]])
    backward = unit(_cross(across, directions[:, :, [_SPINE]]))
    frames = np.stack([across, _cross(backward, across), backward], axis=-1)
    upper, lower = directions[:, :, :_LEFT_HIP], directions[:, :, _LEFT_HIP:]
    return np.concatenate([upper @ frames[:, :, 0], lower @ frames[:, :, 1]], axis=2)


def _rest_and_peak(directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two sets of weights (clips, 1, poses): for the poses whose limbs hang lowest, and those that reach highest."""
    lift = np.nansum(directions[:, None, :, :, 1][..., _HINGES.ravel()], axis=-1)
    lift -= lift.mean(axis=-1, keepdims=True)
    peak = np.exp(3 * lift / (np.sqrt(dot(lift, lift) / N_POSES)[..., None] + 1e-6))
    rest = 1 / peak
    return rest / rest.sum(axis=-1, keepdims=True), peak / peak.sum(axis=-1, keepdims=True)


def _summary(signals: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """(clips, 6, signals) from (clips, poses, signals): three percentiles, then the value at rest, start and end."""
    start, end = signals[:, :3].mean(axis=1, keepdims=True), signals[:, -3:].mean(axis=1, keepdims=True)
    return np.concatenate([_percentiles(signals), rest @ signals, start, end], axis=1)


def _percentiles(signals: np.ndarray) -> np.ndarray:
    return np.sort(signals, axis=1)[:, np.rint(_PERCENTILES * (signals.shape[1] - 1)).astype(int)]


def _timing(turns: np.ndarray, durations_s: np.ndarray) -> np.ndarray:
    """Log seconds until a tenth of the movement is done (the reaction time), until half, nine tenths, and the end."""
    done = np.nansum(turns * turns, axis=2).cumsum(axis=1)
    shares = (done[:, None] <= done[:, None, -1:] * _PERCENTILES[:, None]).mean(axis=2, dtype=np.float32)
    return np.log(np.concatenate([shares * durations_s, durations_s], axis=1) + 0.05)


def _describe_hit(clip: Clip) -> list[float]:
    if clip.hit is None:
        return [np.nan] * (len(Limb) + 2)
    return [*(float(clip.hit.limb == limb) for limb in Limb), *clip.hit.place]


def _flat(vectors: np.ndarray) -> np.ndarray:
    return vectors.reshape(*vectors.shape[:2], -1)


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(dot(vectors, vectors))
