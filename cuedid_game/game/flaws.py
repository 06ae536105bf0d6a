"""Hits that say nothing about the player, and so must never reach the model."""

import numpy as np

from cuedid_game.game.records import Flaw, Header
from cuedid_game.skeleton import LIMB_JOINTS, Limb, SourceKind

# Lengths are in body heights.
LEAST_MOVE = 0.05
SPIKE_JUMP = 0.2  # off the path and back, or out of stillness, in one frame
FASTEST_PER_S = 10.0  # a karate strike is about 8
FLAILING_TRAVEL = 1.2
FLAILING_DETOUR = 3.0  # travel over the farthest distance from the start; a reach is about 1.2

# A Kinect's hands, fingers and feet jump about in most recordings, so of those only the one that hit is checked.
_STEADY = LIMB_JOINTS[Limb.TRUNK]
_SAMPLE_S = 0.1


def find_flaw(joints: np.ndarray, times: np.ndarray, appeared_s: float, hitter: int, header: Header) -> Flaw | None:
    """Judge a hit from ``joints`` (frames, joints, 3), in body heights, from the asteroid's warning to the hit."""
    response = slice(int(np.searchsorted(times, appeared_s)), None)
    path, ends = joints[response, hitter], list(header.mode.limbs.values())
    can_spike = header.source != SourceKind.POINTER  # a mouse really is that quick
    if can_spike and (_leaps(path, times[response]) or _bounces(joints[response][:, [*_STEADY, *ends, hitter]])):
        return Flaw.SPIKE
    seen = path[~np.isnan(path[:, 0])]
    if len(seen) < 3 or _lengths(seen - seen[0]).max() < LEAST_MOVE:
        return Flaw.MOTIONLESS
    if _flails(joints[:, ends], times):
        return Flaw.FLAILING
    return None


def _leaps(path: np.ndarray, times: np.ndarray) -> bool:
    """Whether a joint arrived faster than any limb can, or without first gathering speed."""
    if len(path) < 3:
        return False
    earlier, last = _lengths(np.diff(path[-3:], axis=0))
    earlier_s, last_s = np.diff(times[-3:])
    return bool(last / last_s > FASTEST_PER_S or last - earlier * last_s / earlier_s > SPIKE_JUMP * max(1, 30 * last_s))


def _bounces(joints: np.ndarray) -> bool:
    """Whether any joint jumped away and came back a frame later."""
    steps = _lengths(np.diff(joints, axis=0))
    shorter = np.minimum(steps[:-1], steps[1:])
    return bool(((shorter > SPIKE_JUMP) & (_lengths(joints[2:] - joints[:-2]) < shorter / 2)).any())


def _flails(joints: np.ndarray, times: np.ndarray) -> bool:
    """Whether a limb went a long way to get nowhere. Sampling sparsely keeps jitter out of the sum."""
    sparse = joints[np.diff(times // _SAMPLE_S, prepend=-np.inf) > 0]
    travel = np.nansum(_lengths(np.diff(sparse, axis=0)), axis=0)
    farthest = np.fmax.reduce(_lengths(sparse[:, None] - sparse), axis=(0, 1))
    return bool(((travel > FLAILING_TRAVEL) & (travel > FLAILING_DETOUR * farthest)).any())


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt((vectors * vectors).sum(axis=-1))
