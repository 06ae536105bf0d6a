"""A simulated Kinect v2: where it is, and how it errs."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from cuedid_game.game.lock import in_view
from cuedid_game.game.records import Camera
from cuedid_game.skeleton import KINECT_V2, Floor, Joint, Tracking
from cuedid_game.skeleton.geometry import levelling
from cuedid_game.sources.simulated.character import rotation

CAMERA = Camera()
Legs = Literal["seen", "guessed", "unseen"]


def _for_joints(others: float, **parts: float) -> np.ndarray:
    """A value for each joint, by the part of the body that its name begins with."""
    named = [joint.name.lower().removesuffix("_left").removesuffix("_right") for joint in Joint]
    return np.array([parts.get(name, others) for name in named])


# Near the medians of recordings at 2.7 m.
_JITTER_M = 1e-3 * _for_joints(0.3, elbow=1, wrist=1.5, hand=2, hand_tip=4, thumb=4, knee=0.6, ankle=0.5, foot=1.2)
_INFERRED = _for_joints(0.0, elbow=0.002, wrist=0.003, hand=0.004, hand_tip=0.015, thumb=0.02, ankle=0.002, foot=0.015)
_INFERRED_JITTER_M = 0.012
_DROPPED = 0.005

# How a real sensor guessed at legs below its view: bones of a stock length that mostly hang straight down in its own
# axes and wander a little, and a leg that for a quarter of the time snaps up to fold under the hip.
_LEGS = np.array([[12, 13, 14, 15], [16, 17, 18, 19]])  # hip, knee, ankle and foot
_HANGING_M = np.array([[0.06, -0.40, 0.02], [0.06, -0.37, 0.03], [0.01, -0.04, -0.12]])
_FOLDED_M = np.array([[0.07, -0.15, -0.36], [0.16, -0.15, 0.30], [0.01, -0.08, -0.10]])
_WANDER_M = 0.02
_FOLDING = 0.75


@dataclass(frozen=True)
class Sensor:
    """A set-up: the sensor's height, upward tilt and timing, and what it sees.

    ``noise`` scales jitter, inferred joints and dropped frames; at 0 the sensor even sees beyond its view.
    ``smoothing_s`` is the time over which it averages. Without ``finds_floor`` it reports no floor, like a webcam.
    Legs outside the view are guessed, and ``legs`` hides them wherever they are, as a table would.
    """

    height_m: float = 1.0
    tilt_deg: float = 0.0
    rate_hz: float = 30.0
    latency_s: float = 0.0
    noise: float = 1.0
    smoothing_s: float = 0.0
    finds_floor: bool = True
    legs: Legs = "seen"

    @cached_property
    def floor(self) -> Floor | None:
        return self._plane if self.finds_floor else None

    @cached_property
    def _plane(self) -> Floor:
        tilt = math.radians(self.tilt_deg)
        return 0.0, math.cos(tilt), math.sin(tilt), self.height_m

    def place(self, x_m: float, z_m: float, heading_deg: float, height_m: float) -> "Placement":
        """Someone of ``height_m`` on the floor before this sensor."""
        unlevelled = levelling(None if self.finds_floor else self._plane).T
        return Placement((x_m, -self.height_m, z_m), heading_deg, height_m, unlevelled)

    def ticks(self, first: int, count: int, rng: np.random.Generator) -> np.ndarray:
        """The numbers of the next ``count`` frames that are not dropped."""
        return first - 1 + np.cumsum(1 + (rng.random(count) < self.noise * _DROPPED))

    def measure(self, joints: np.ndarray, times: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The camera-space joints and tracking states reported for true, levelled ``joints`` (frames, 25, 3)."""
        joints = joints @ levelling(self._plane)
        hidden = ~in_view(joints, CAMERA) & (self.noise > 0)
        hidden[:, _LEGS[:, 1:]] |= self.legs != "seen"
        if hidden[:, _LEGS[:, 1:]].any():
            _guess_legs(joints, hidden, times)
        inferred = hidden | (rng.random((len(joints), KINECT_V2.n_joints)) < self.noise * _INFERRED)
        jitter_m = self.noise * np.where(inferred, _INFERRED_JITTER_M, _JITTER_M)
        states = np.where(inferred, Tracking.INFERRED, Tracking.TRACKED).astype(np.uint8)
        if self.legs == "unseen":
            states[:, _LEGS[:, 1:]] = Tracking.UNSEEN
        jitter_m[hidden] = self.noise * _JITTER_M[Joint.WRIST_LEFT]  # A lasting guess is steady.
        jitter_m /= math.sqrt(1 + self.smoothing_s * self.rate_hz)
        return joints + jitter_m[..., None] * rng.normal(size=joints.shape), states


def _guess_legs(joints: np.ndarray, hidden: np.ndarray, times: np.ndarray) -> None:
    """Replace the ``hidden`` joints of the legs with guesses, which owe nothing to where the legs are."""
    for side, leg in enumerate(_LEGS):
        waves = np.sin(np.outer(times, (0.43, 0.71, 1.13)) * (1 + 0.23 * side) + (4.0, 5.0, side))
        folded = hidden[:, leg[1]] & (waves[:, 0] + waves[:, 1] > _FOLDING)
        bones = np.where(folded[:, None, None], _FOLDED_M, _HANGING_M) * (2 * side - 1, 1, 1)
        for bone, (parent, child) in enumerate(pairwise(leg)):
            guess = joints[:, parent] + bones[:, bone] + _WANDER_M * waves * (1, 0.2, 1)
            joints[:, child] = np.where(hidden[:, child, None], guess, joints[:, child])


@dataclass(frozen=True, eq=False)
class Placement:
    """Joins body space to levelled camera space. At a ``heading_deg`` of 0 the person faces along the sensor's axis,
    towards it; at 90 they have turned to their left. ``screen_to_room`` removes any tilt that the game cannot see."""

    origin_m: tuple[float, float, float]
    heading_deg: float
    height_m: float
    screen_to_room: np.ndarray

    @cached_property
    def _turn(self) -> np.ndarray:
        return rotation(np.radians([0, self.heading_deg, 0]))

    def to_room(self, points: np.ndarray) -> np.ndarray:
        return self.height_m * points @ self._turn.T + self.origin_m

    def to_body(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin_m) @ self._turn / self.height_m
