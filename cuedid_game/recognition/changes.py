"""What a recording would have looked like in another set-up. They test recognition, and teach its calibration."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import KINECT_V1, LIMB_JOINTS, Clip, Limb
from cuedid_game.skeleton.normalise import bone_vectors

LEGS = [*LIMB_JOINTS[Limb.LEFT_LEG], *LIMB_JOINTS[Limb.RIGHT_LEG]]
_TRUNK = (0, 1, 3, 4, 11, 15)  # bones

Change = Callable[[Clip], Clip]


def tilted(clip: Clip, degrees: float) -> Clip:
    """Seen by a sensor that is tilted upwards and finds no floor, as when a laptop's lid is moved."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    joints = clip.joints @ np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
    return Clip(joints, clip.times, clip.layout, clip.states, None, clip.hit, clip.mode)


def at_rate(clip: Clip, rate_hz: float) -> Clip:
    """Only the frames that a slower sensor would have given."""
    ticks = np.floor((clip.times - clip.times[0]) * rate_hz + 0.05)
    return _with(clip, clip.joints, np.diff(ticks, prepend=-1) > 0)


def smoothed(clip: Clip, seconds: float) -> Clip:
    """Each joint's mean over so many seconds, as a tracker's filter gives it."""
    window = (np.abs(clip.times[:, None] - clip.times) <= seconds / 2 + 1e-6).astype(float)
    seen = clip.states > 0
    sums = np.tensordot(window, np.nan_to_num(clip.joints), 1)
    return _with(clip, sums / np.maximum(window @ seen, 1)[..., None])


def without_legs(clip: Clip) -> Clip:
    joints = clip.joints.copy()
    joints[:, LEGS] = np.nan
    return _with(clip, joints)


def draw_stance(size: float, rng: np.random.Generator) -> np.ndarray:
    """(40, 3) for `restanced`; stances add. At ``size`` 1, joints move by 1 cm and limbs turn by 2 degrees."""
    spreads = np.array(
        [[0.01] * 3] * 20 + [[0.016 if bone in _TRUNK else 0.04] * 3 for bone in range(19)] + [[0.06, 0.008, 0]]
    )
    return rng.normal(0, size * spreads)


def restanced(clip: Clip, stance: np.ndarray) -> Clip:
    """As if the player had stepped up again: the skeleton is fitted afresh, and they stand and move a little otherwise.

    ``stance`` holds an offset for each of 20 joints, a small turn for each bone, and the log of the pace and the size.
    """
    offsets, turns, (pace, size, _) = stance[:20], stance[20:39], stance[39]
    bones = bone_vectors(clip.joints[:, :20] + offsets, KINECT_V1)
    bones = (bones + np.cross(turns, bones)) * np.exp(size)
    joints = clip.joints[:, :20].copy()
    for bone, (parent, child) in enumerate(KINECT_V1.bones):
        joints[:, child] = np.where(np.isnan(bones[:, bone]), joints[:, child], joints[:, parent] + bones[:, bone])
    return Clip(joints, clip.times * np.exp(pace), KINECT_V1.name, clip.states[:, :20], clip.floor, clip.hit, clip.mode)


_MEASURED: dict[str, Callable[[Clip, float], Clip]] = {"tilt": tilted, "rate": at_rate, "smoothing": smoothed}
USAGE = "tilt:DEGREES, rate:HZ, smoothing:SECONDS or legs-hidden"


def parse_change(text: str) -> Change:
    """The change that ``text`` names, such as "tilt:15"."""
    name, _, amount = text.strip().lower().partition(":")
    if (name, amount) == ("legs-hidden", ""):
        return without_legs
    try:
        change, value = _MEASURED[name], float(amount)
    except (KeyError, ValueError):
        raise CuedIdError(f"Unknown change {text!r}. Use {USAGE}.") from None
    if not np.isfinite(value) or (value <= 0 and change is not tilted):
        raise CuedIdError(f"The amount in {text!r} must be a positive number.")
    return partial(_by, change, value)


def _by(change: Callable[[Clip, float], Clip], amount: float, clip: Clip) -> Clip:
    return change(clip, amount)


def _with(clip: Clip, joints: np.ndarray, rows: np.ndarray | slice = slice(None)) -> Clip:
    return Clip(joints[rows], clip.times[rows], clip.layout, clip.states[rows], clip.floor, clip.hit, clip.mode)
