"""A response as a row of numbers, with the sensor's tilt, the player's place and their heading taken out.

Motion features come from the directions of bones alone, so no bone's length can reach them. No feature of the upper
body depends on the legs. Both Kinects are read through the 20 joints that they share.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from cuedid_game.recognition.features import Block, Features, Group, describe_setup, dot, mean_seen, unit, zero_unseen
from cuedid_game.recognition.gallery import cached
from cuedid_game.skeleton import KINECT_V1, Clip, Limb, level
from cuedid_game.skeleton.geometry import lengths as norms
from cuedid_game.skeleton.normalise import bone_vectors, evenly, without_guessed_legs, without_scarce_legs

N_POSES = 32
BLUR_S = 0.02
"""Poses are blurred over this long, so that a sensor's rate and its filter matter less."""
_PERCENTILES = np.array([0.1, 0.5, 0.9])
_LEVEL = np.array([1, 0, 1], np.float32)
_RANKS = np.rint(_PERCENTILES * (N_POSES - 1)).astype(int)

# Bones, by their place in `KINECT_V1.bones`. Those before the left hip belong to the upper body.
_BONES = KINECT_V1.bones
_SPINE, _LEFT_HIP = 1, 11
_TRUNK = {0, 1, 2, 3, 4, 11, 15}
_HINGES = np.array([(5, 6), (8, 9), (12, 13), (16, 17)])
_MIRRORED = {(5, 8), (6, 9), (7, 10), (12, 16), (13, 17), (14, 18)}
_ANGLES = np.array(
    [
        (a, b)
        for a, b in combinations(range(len(_BONES)), 2)
        if set(_BONES[a]) & set(_BONES[b]) or {a, b} <= _TRUNK or (a, b) in _MIRRORED
    ]
)
_IS_LEG = np.isin(np.arange(len(_BONES)), (12, 13, 14, 16, 17, 18))
_UPPER, _LEGS = np.flatnonzero(~_IS_LEG), np.flatnonzero(_IS_LEG)


def _sums(*rows: dict[int, float]) -> np.ndarray:
    """(rows, bones) the matrix that adds up bones with these weights."""
    return np.array([[row.get(bone, 0) for bone in range(len(_BONES))] for row in rows], np.float32)


# From the hips to the shoulders, from the ankles to the hips, and across the shoulders and the hips.
_AXES = _sums(
    {0: 0.15, 1: 0.32, 3: 0.09, 4: 0.09}, dict.fromkeys((12, 13, 16, 17), -0.22), {4: 1, 3: -1}, {15: 1, 11: -1}
)
_TO_HIPS, _TO_SHOULDERS = {11: -0.5, 15: -0.5, 0: 1, 1: 1}, {3: 0.5, 4: 0.5}
# Straight lines: across the shoulders and the hips, hips to head, hips to shoulders, shoulders to head.
_LINES = _sums({4: 1, 3: -1}, {15: 1, 11: -1}, _TO_HIPS | {2: 1}, _TO_HIPS | _TO_SHOULDERS, {2: 1, 3: -0.5, 4: -0.5})
# Along the limbs, with left and right averaged: arm, upper arm, forearm, then the same for the leg.
_CHAINS = _sums(
    *(dict.fromkeys(bones, 0.5) for bones in ((5, 6, 8, 9), (5, 8), (6, 9), (12, 13, 16, 17), (12, 16), (13, 17)))
)

_PARTS = np.where(_IS_LEG, Group.LEGS, np.where(np.isin(np.arange(len(_BONES)), list(_TRUNK)), Group.TRUNK, Group.ARMS))
_OF_AXES, _OF_PLANES = np.repeat(_PARTS, 3), np.repeat(_PARTS[_HINGES[:, 0]], 3)
_OF_MOVING = np.concatenate([np.repeat(_PARTS[_UPPER], 3), _PARTS[_ANGLES].max(axis=1), np.repeat(_PARTS[_LEGS], 3)])


def response_rows(clips: Sequence[Clip]) -> list[np.ndarray]:
    """(features + `N_SETUP`,) for each clip, kept on the clip."""
    return cached(RESPONSE.name, _describe, clips)


RESPONSE = Features.of(
    "response",
    response_rows,
    [
        Block(
            6,
            np.concatenate([_OF_MOVING == Group.LEGS, ~_IS_LEG[_UPPER], _IS_LEG]),
            np.concatenate([_OF_MOVING, _PARTS[_UPPER], _PARTS]),
            has_range=True,
        ),
        Block(2, _OF_AXES == Group.LEGS, _OF_AXES),
        Block(3, _OF_PLANES == Group.LEGS, _OF_PLANES, has_range=True),
        Block(1, _OF_MOVING == Group.LEGS, Group.DYNAMICS),
        Block(3, _IS_LEG, Group.DYNAMICS),
        Block(1, np.zeros(4 + len(Limb) + 2, bool), Group.DYNAMICS),
        Block(6, _IS_LEG, Group.PROPORTIONS, has_range=True),
        Block(4, np.isin(np.arange(13), (8, 9, 10, 12)), Group.SIZE, has_range=True),
    ],
    repeat_correlation=0.6,
)
"""In the order of `_describe`."""


def response_features(clips: Sequence[Clip], evidence: str) -> np.ndarray:
    """(clips, features) of one kind of evidence."""
    return np.array(response_rows(clips))[:, RESPONSE.columns(evidence)]


def _describe(clips: Sequence[Clip]) -> np.ndarray:
    bones, places = (np.array(part, np.float32) for part in zip(*map(_measure, clips), strict=True))
    durations_s = np.array([[max(clip.duration_s, 0.01)] for clip in clips], np.float32)
    seen, lengths = unit(bones[..., :3]), bones[..., 3]
    axes = _AXES @ np.where(np.isnan(seen), np.float32(0), seen)
    across = axes[:, :, 2:].sum(axis=(1, 2))
    frame = _frame(across, _at_highest(axes[:, :, 0], unit(axes[:, :, 0])[..., 1]))
    directions, standing = seen @ frame[:, None], seen @ _standing_frame(across, axes, seen)[:, None]
    sideways = dot(seen, unit(across * _LEVEL)[:, None, None])  # A tilt hardly moves it, so leaning to one side counts.

    rest, peak = _rest_and_peak(directions)
    angles = np.arccos(dot(seen[:, :, _ANGLES[:, 0]], seen[:, :, _ANGLES[:, 1]]).clip(-1, 1))
    moving = np.concatenate([_flat(directions[:, :, _UPPER]), angles, _flat(standing[:, :, _LEGS])], axis=2)
    in_trunk = _frame(axes[:, :, 2:], np.nan_to_num(seen[:, :, [_SPINE]]))
    local = np.concatenate(
        [seen[:, :, :_LEFT_HIP] @ in_trunk[:, :, 0], seen[:, :, _LEFT_HIP:] @ in_trunk[:, :, 1]], axis=2
    )
    limb_planes = unit(_cross(local[:, :, _HINGES[:, 0]], local[:, :, _HINGES[:, 1]]))
    turns = norms(seen[:, 1:] - seen[:, :-1])
    sizes = _summary(np.log(_sizes(seen, lengths)), rest)[:, :4]
    parts = [
        _summary(np.concatenate([moving, standing[:, :, _UPPER, 2], sideways], axis=2), rest),
        np.concatenate([rest, peak], axis=1) @ _flat(local),
        _percentiles(_flat(limb_planes)),
        np.log(np.abs(np.diff(moving, 2, axis=1)).mean(axis=1) + 0.002),
        np.log(_percentiles(turns) * ((N_POSES - 1) / durations_s[..., None]) + 0.03),
        _timing(turns[..., _UPPER], durations_s),
        np.array([_describe_hit(clip) for clip in clips], np.float32),
        _summary(np.log(lengths), rest) - mean_seen(sizes[:, 1, [3, 11]], axis=1)[:, None, None],
        sizes,
        describe_setup(
            frame[..., 1], frame[..., 0], places[:, :3], places[:, 3], seen[:, :, [12, 16], 1].min(axis=(1, 2))
        ),
    ]
    rows = np.concatenate([part.reshape(len(clips), -1) for part in parts], axis=1)
    rows[~axes[:, :, 0].any(axis=(1, 2))] = np.nan  # With no trunk, nothing has a direction.
    return rows


def _measure(clip: Clip) -> tuple[np.ndarray, np.ndarray]:
    """(poses, bones, 4) each bone's direction and length; and (4,) where the shoulders are, and how the joints shake.

    Direction and length are parted before frames are blended, or one would leak into the other.
    """
    joints = without_scarce_legs(without_guessed_legs(clip))[:, : KINECT_V1.n_joints]
    joints = joints if clip.floor is None else level(joints, clip.floor)
    vectors = bone_vectors(joints, KINECT_V1)
    lengths = norms(vectors)[..., None]
    lengths[lengths == 0] = np.nan
    blur = _blur(round(min(clip.duration_s, 10) * 30))
    bones = evenly(np.concatenate([vectors / lengths, lengths], axis=2), clip.times, blur.shape[1])
    shaking = np.sort(np.abs(np.diff(joints[:64, 3:11], 2, axis=0)).ravel())
    jitter = shaking[np.count_nonzero(shaking >= 0) // 2] if len(shaking) else np.nan
    return (blur @ bones.reshape(len(bones), -1)).reshape(N_POSES, -1, 4), np.append(mean_seen(joints[:, 2]), jitter)


@lru_cache(maxsize=512)
def _blur(n_frames: int) -> np.ndarray:
    """(poses, samples) the weights that turn even samples of a clip, of so many frames at 30 Hz, into its poses."""
    width = max(BLUR_S * 30 / max(n_frames, 1), 0.25 / N_POSES)
    weights = np.exp(
        -0.5 * ((np.linspace(0, 1, N_POSES)[:, None] - np.linspace(0, 1, max(n_frames, N_POSES))) / width) ** 2
    )
    return weights / weights.sum(axis=1, keepdims=True)


def _frame(across: np.ndarray, up: np.ndarray) -> np.ndarray:
    """(..., 3, 3) to multiply rows by: ``up`` becomes y, and ``across`` as nearly x as it can."""
    up = unit(up)
    across = unit(across - dot(across, up)[..., None] * up)
    return np.stack(np.broadcast_arrays(across, up, _cross(across, up)), axis=-1)


def _standing_frame(across: np.ndarray, axes: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Up is from the ankles to the hips, where the legs are straightest. NaN unless both are seen."""
    up = _at_highest(axes[:, :, 1], norms(axes[:, :, 1]))
    up[np.isnan(directions[:, 0, _HINGES[2:].ravel(), 0]).any(axis=1)] = np.nan
    return _frame(across, up)


def _at_highest(vectors: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """(clips, 3) a sum of ``vectors`` (clips, poses, 3) over the poses whose ``heights`` are near their greatest."""
    return (np.exp(30 * (heights - heights.max(axis=1, keepdims=True)))[:, None] @ vectors)[:, 0]


def _sizes(directions: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(clips, poses, 13) in metres: `_LINES`, `_CHAINS`, the span of the arms, and the height."""
    unseen = np.isnan(lengths)
    lines = norms(_LINES @ zero_unseen(directions * lengths[..., None]))
    sizes = np.concatenate([lines, np.where(unseen, np.float32(0), lengths) @ _CHAINS.T], axis=2)
    sizes[(unseen @ (np.vstack([_LINES, _CHAINS]) != 0).T) | (sizes == 0)] = np.nan
    return np.concatenate([sizes, sizes[..., :1] + 2 * sizes[..., 5:6], sizes[..., 2:3] + sizes[..., 8:9]], axis=2)


def _rest_and_peak(directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two sets of weights (clips, 1, poses): for the poses whose arms hang lowest, and those that reach highest."""
    lift = zero_unseen(directions[:, None, :, :, 1][..., _HINGES[:2].ravel()]).sum(axis=-1)
    lift -= lift.mean(axis=-1, keepdims=True)
    peak = np.exp(3 * lift / (np.sqrt(dot(lift, lift) / N_POSES)[..., None] + 1e-3))
    rest = 1 / peak
    return rest / rest.sum(axis=-1, keepdims=True), peak / peak.sum(axis=-1, keepdims=True)


def _summary(signals: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """(clips, 6, signals) from (clips, poses, signals): three percentiles, then the value at rest, start and end."""
    start, end = signals[:, :3].sum(axis=1, keepdims=True) / 3, signals[:, -3:].sum(axis=1, keepdims=True) / 3
    return np.concatenate([_percentiles(signals), rest @ signals, start, end], axis=1)


def _percentiles(signals: np.ndarray) -> np.ndarray:
    return np.sort(signals, axis=1)[:, _RANKS]


def _timing(turns: np.ndarray, durations_s: np.ndarray) -> np.ndarray:
    """Log seconds until a tenth of the movement is done (the reaction time), until half, nine tenths, and the end."""
    done = zero_unseen(turns * turns).sum(axis=2).cumsum(axis=1)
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
