"""A jointed body: from a few controls to 25 joints, with bones that keep their lengths.

Body space is in body heights. Its origin is on the floor between the feet, with +x to the person's right, +y up and
+z behind them, so that it matches camera space for someone who faces the sensor. Pairs are ordered (left, right).
"""

from dataclasses import astuple, dataclass
from enum import IntEnum

import numpy as np

from cuedid_game.skeleton import KINECT_V2, Joint

SIDES = np.array([-1.0, 1.0])
ANKLE_HEIGHT = 0.045
_BONE_SPREAD = 0.035
_STRAIGHTEST = 0.998  # of a limb's length; a joint never quite locks


class Control(IntEnum):
    """The rows of a posture, each of three numbers. Angles are in radians.

    A turn is (pitch forwards, yaw to the left, roll to the right), in body space.
    """

    PLACE = 0  # of the base of the spine, which sinks if a foot is out of reach
    PELVIS = 1  # a turn
    CHEST = 2  # a turn
    HEAD = 3  # a turn
    ARM_LEFT = 4  # raised sideways, raised forwards, share of its full length
    ARM_RIGHT = 5
    ELBOW_LEFT = 6  # elbow turned from behind the arm to below it, wrist bent, shoulder shrugged
    ELBOW_RIGHT = 7
    ANKLE_LEFT = 8  # its place
    ANKLE_RIGHT = 9
    FOOT_LEFT = 10  # toes turned out, toes pointed down, knee turned out
    FOOT_RIGHT = 11


ARMS, ELBOWS, ANKLES, FEET = (slice(row, row + 2) for row in range(Control.ARM_LEFT, len(Control), 2))


@dataclass(frozen=True)
class Build:
    """Bone lengths in body heights. The defaults are an average adult's, as a Kinect v2 measures them."""

    lower_spine: float = 0.170
    upper_spine: float = 0.125
    neck: float = 0.040
    head: float = 0.070
    shoulder: float = 0.105
    upper_arm: float = 0.165
    forearm: float = 0.150
    hand: float = 0.045
    hip: float = 0.048
    thigh: float = 0.238
    shin: float = 0.235
    foot: float = 0.075

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Build":
        average = np.array(astuple(cls()))
        return cls(*(average * (1 + _BONE_SPREAD * rng.normal(size=len(average)).clip(-2.5, 2.5))).tolist())

    @property
    def arm(self) -> float:
        """From the shoulder to the middle of the hand."""
        return self.upper_arm + self.forearm + self.hand

    @property
    def leg(self) -> float:
        return self.thigh + self.shin


def articulate(build: Build, postures: np.ndarray) -> np.ndarray:
    """The joints (frames, 25, 3) of ``postures`` (frames, controls, 3), in body space."""
    joints = np.empty((len(postures), KINECT_V2.n_joints, 3))
    _place_trunk(joints, build, postures)
    _place_arms(joints, build, postures)
    _place_legs(joints, build, postures)
    return joints


def rotation(turns: np.ndarray) -> np.ndarray:
    """The matrices (..., 3, 3) of ``turns`` (..., 3), as `Control` defines them."""
    (cp, cy, cr), (sp, sy, sr) = np.cos(turns).T, np.sin(turns).T
    right = (cy * cr, -sr, -sy * cr)
    up = (cy * sr * cp - sy * sp, cr * cp, -sy * sr * cp - cy * sp)
    back = (cy * sr * sp + sy * cp, cr * sp, cy * cp - sy * sr * sp)
    return np.array([right, up, back]).T


def bend(span: np.ndarray, towards: np.ndarray, upper: float, lower: float) -> tuple[np.ndarray, np.ndarray]:
    """The two bones (..., 3) of a limb that covers as much of ``span`` as it can, with its joint out ``towards``."""
    along = _unit(span)
    out = _unit(towards - along * (towards * along).sum(axis=-1, keepdims=True))
    length = _length(span).clip(abs(upper - lower) + 0.1 * upper, _STRAIGHTEST * (upper + lower))
    to_joint = (upper**2 - lower**2 + length**2) / (2 * length)
    first = along * to_joint + out * np.sqrt(upper**2 - to_joint**2)
    return first, along * length - first


def _place_trunk(joints: np.ndarray, build: Build, postures: np.ndarray) -> None:
    pelvis, chest, head = rotation(postures[:, Control.PELVIS : Control.HEAD + 1]).swapaxes(0, 1)
    hips = postures[:, Control.PLACE, None] + build.hip * SIDES[:, None] * pelvis[:, None, :, 0]
    legs = hips - postures[:, ANKLES]
    tallest = np.sqrt(((_STRAIGHTEST * build.leg) ** 2 - legs[..., 0] ** 2 - legs[..., 2] ** 2).clip(0))
    hips[..., 1] -= (legs[..., 1] - tallest).max(axis=1, keepdims=True).clip(0)

    joints[:, [Joint.HIP_LEFT, Joint.HIP_RIGHT]] = hips
    joints[:, Joint.SPINE_BASE] = base = hips.mean(axis=1)
    joints[:, Joint.SPINE_MID] = middle = base + build.lower_spine * _unit(pelvis[..., 1] + 2 * chest[..., 1])
    joints[:, Joint.SPINE_SHOULDER] = top = middle + build.upper_spine * chest[..., 1]
    joints[:, Joint.NECK] = neck = top + build.neck * _unit(chest[..., 1] + head[..., 1])
    joints[:, Joint.HEAD] = neck + build.head * head[..., 1]

    shrug = postures[:, ELBOWS, 2:]
    collar = np.cos(shrug) * SIDES[:, None] * chest[:, None, :, 0] + np.sin(shrug) * chest[:, None, :, 1]
    joints[:, [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]] = top[:, None] + build.shoulder * collar


def _place_arms(joints: np.ndarray, build: Build, postures: np.ndarray) -> None:
    sideways, forwards, extension = np.moveaxis(postures[:, ARMS], -1, 0)
    swivel, flexion = postures[:, ELBOWS, 0:1], postures[:, ELBOWS, 1:2]
    cs, ss, cf, sf = np.cos(sideways), np.sin(sideways), np.cos(forwards), np.sin(forwards)
    along = np.stack([SIDES * ss * cf, -cs * cf, -sf], axis=-1)
    behind = np.stack([SIDES * ss * sf, -cs * sf, cf], axis=-1)
    below = np.stack([-SIDES * cs, -ss, 0 * ss], axis=-1)
    towards = np.cos(swivel) * behind + np.sin(swivel) * below
    upper, lower = bend(along * build.arm * extension[..., None], towards, build.upper_arm, build.forearm + build.hand)

    forearm = _unit(lower)
    hand = _unit(forearm + flexion * below)
    elbows = joints[:, [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]] + upper
    wrists = elbows + build.forearm * forearm
    joints[:, [Joint.ELBOW_LEFT, Joint.ELBOW_RIGHT]] = elbows
    joints[:, [Joint.WRIST_LEFT, Joint.WRIST_RIGHT]] = wrists
    joints[:, [Joint.HAND_LEFT, Joint.HAND_RIGHT]] = wrists + build.hand * hand
    joints[:, [Joint.HAND_TIP_LEFT, Joint.HAND_TIP_RIGHT]] = wrists + build.hand * (hand + _unit(2 * hand - forearm))
    joints[:, [Joint.THUMB_LEFT, Joint.THUMB_RIGHT]] = wrists + build.hand * _unit(hand - 0.7 * behind - 0.4 * below)


def _place_legs(joints: np.ndarray, build: Build, postures: np.ndarray) -> None:
    turned, pointed, knee_out = np.moveaxis(postures[:, FEET], -1, 0)
    hips = joints[:, [Joint.HIP_LEFT, Joint.HIP_RIGHT]]
    towards = np.stack([SIDES * np.sin(knee_out), 0 * knee_out + 0.4, -np.cos(knee_out)], axis=-1)
    thighs, shins = bend(postures[:, ANKLES] - hips, towards, build.thigh, build.shin)
    level = np.cos(pointed)
    feet = np.stack([SIDES * np.sin(turned) * level, -np.sin(pointed), -np.cos(turned) * level], axis=-1)
    joints[:, [Joint.KNEE_LEFT, Joint.KNEE_RIGHT]] = hips + thighs
    joints[:, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]] = ankles = hips + thighs + shins
    joints[:, [Joint.FOOT_LEFT, Joint.FOOT_RIGHT]] = ankles + build.foot * feet


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (_length(vectors) + 1e-12)
