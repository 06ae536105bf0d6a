"""Who a simulated person is: a jointed body whose bones keep their lengths, and habits of moving it.

Body space is in body heights. Its origin is on the floor between the feet, with +x to the person's right, +y up and
+z behind them, so that it matches camera space for someone who faces the sensor. Pairs are ordered (left, right).
"""

from dataclasses import astuple, dataclass, field, fields, replace
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np

from cuedid_game.game.protocol import Posture
from cuedid_game.skeleton import KINECT_V2, Joint
from cuedid_game.skeleton.geometry import lengths

# How much a habit varies, as a share of how much it varies between people.
BETWEEN_DAYS = 0.25
BETWEEN_RESPONSES = 0.5
_LEFT_HANDED = 0.12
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
    length = lengths(span)[..., None].clip(abs(upper - lower) + 0.1 * upper, _STRAIGHTEST * (upper + lower))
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


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (lengths(vectors)[..., None] + 1e-12)


def _habit(typical: float, spread: float) -> Any:
    """A habit's mean, and its standard deviation between people."""
    return field(default=typical, metadata={"spread": spread})


@dataclass(frozen=True)
class Style:
    """Habits of posture and movement. Lengths are in body heights and angles in radians."""

    # At rest
    feet_apart: float = _habit(0.068, 0.012)
    toes_out: float = _habit(0.22, 0.11)
    hip_aside: float = _habit(0.0, 0.006)
    stoop: float = _habit(0.03, 0.035)
    head_forward: float = _habit(0.10, 0.08)
    shoulder_tilt: float = _habit(0.0, 0.014)
    shoulder_slope: float = _habit(0.17, 0.045)
    arms_out: float = _habit(0.11, 0.025)
    arms_forward: float = _habit(0.13, 0.05)
    arms_slack: float = _habit(0.028, 0.009)
    sway: float = _habit(0.0022, 0.0006)
    # Timing
    reaction_s: float = _habit(0.30, 0.04)
    strike_s: float = _habit(0.70, 0.08)
    linger_s: float = _habit(0.14, 0.04)
    return_s: float = _habit(0.70, 0.09)
    trunk_lead_s: float = _habit(0.12, 0.035)
    readiness: float = _habit(0.5, 0.2)
    # Choices
    stretch: float = _habit(1.03, 0.07)  # how far away an asteroid is met, in limb lengths
    kicking: float = _habit(-0.05, 0.14)
    favouring: float = _habit(0.17, 0.08)  # of the better side
    # Reaching
    extension: float = _habit(0.92, 0.028)
    depth: float = _habit(0.10, 0.035)
    curl: float = _habit(0.22, 0.08)
    arc: float = _habit(0.35, 0.17)
    elbow_down: float = _habit(0.85, 0.3)
    wrist: float = _habit(0.05, 0.16)
    lean: float = _habit(0.08, 0.045)
    twist: float = _habit(0.12, 0.11)
    dip: float = _habit(0.012, 0.006)
    weight_shift: float = _habit(0.032, 0.01)
    counter_swing: float = _habit(0.28, 0.12)
    head_follow: float = _habit(0.08, 0.08)
    # Kicking
    chamber: float = _habit(0.06, 0.022)
    knee_out: float = _habit(0.6, 0.22)
    toe_point: float = _habit(0.5, 0.2)
    lean_away: float = _habit(0.25, 0.08)
    balance: float = _habit(0.45, 0.16)
    # Walking
    pace: float = _habit(0.72, 0.07)  # body heights a second
    stride: float = _habit(0.78, 0.05)
    arm_swing: float = _habit(0.30, 0.09)
    foot_lift: float = _habit(0.055, 0.01)

    def varied(self, rng: np.random.Generator, share: float) -> "Style":
        """A style near this one: ``share`` of the difference that there is between people."""
        spreads = _spreads()
        values = np.array(list(vars(self).values())) + share * spreads * rng.normal(size=len(spreads)).clip(-2, 2)
        return Style(*values.tolist())


@cache
def _spreads() -> np.ndarray:
    return np.array([habit.metadata["spread"] for habit in fields(Style)])


@dataclass(frozen=True)
class Character:
    """One person. ``better_side`` is 0 for the left and 1 for the right. The defaults are an average adult."""

    height_m: float = 1.75
    build: Build = field(default_factory=Build)
    style: Style = field(default_factory=Style)
    better_side: int = 1

    @classmethod
    def from_seed(cls, seed: int) -> "Character":
        rng = np.random.default_rng(seed)
        height_m = float(np.clip(rng.normal(1.71, 0.09), 1.5, 1.95))
        return cls(height_m, Build.draw(rng), Style().varied(rng, 1.0), int(rng.random() > _LEFT_HANDED))

    def on_a_day(self, rng: np.random.Generator) -> "Character":
        return replace(self, style=self.style.varied(rng, BETWEEN_DAYS))

    def at_rest(self, posture: Posture = Posture.STANDING) -> np.ndarray:
        """The controls (controls, 3) of this person with their arms hanging."""
        build, style = self.build, self.style
        rest = np.zeros((len(Control), 3))
        rest[Control.PLACE] = style.hip_aside, ANKLE_HEIGHT + 0.994 * build.leg, -0.01
        rest[Control.CHEST] = style.stoop, 0, style.shoulder_tilt
        rest[Control.HEAD] = style.head_forward, 0, 0
        rest[ARMS] = style.arms_out, style.arms_forward, 1 - style.arms_slack
        rest[ELBOWS] = -0.35, 0.15, -style.shoulder_slope
        rest[ANKLES] = [(side * style.feet_apart, ANKLE_HEIGHT, 0) for side in SIDES]
        rest[FEET] = style.toes_out, 0.45, style.toes_out
        if posture == Posture.SEATED:
            rest[Control.PLACE] = 0, ANKLE_HEIGHT + 1.1 * build.shin, 0
            rest[ANKLES, 2] = -build.thigh
        return rest
