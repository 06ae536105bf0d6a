"""A simulated Kinect v2: where it is, and how it errs."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cuedid_game.game.records import Camera
from cuedid_game.skeleton import KINECT_V2, Floor, Joint, Tracking
from cuedid_game.skeleton.geometry import levelling
from cuedid_game.sources.simulated.anatomy import rotation

CAMERA = Camera()


def _for_joints(others: float, **parts: float) -> np.ndarray:
    """A value for each joint, by the part of the body that its name begins with."""
    named = [joint.name.lower().removesuffix("_left").removesuffix("_right") for joint in Joint]
    return np.array([parts.get(name, others) for name in named])


# Near the medians of recordings at 2.7 m.
_JITTER_M = 1e-3 * _for_joints(0.3, elbow=1, wrist=1.5, hand=2, hand_tip=4, thumb=4, knee=0.6, ankle=0.5, foot=1.2)
_INFERRED = _for_joints(0.0, elbow=0.002, wrist=0.003, hand=0.004, hand_tip=0.015, thumb=0.02, ankle=0.002, foot=0.015)
_INFERRED_JITTER_M = 0.012
_DROPPED = 0.005


@dataclass(frozen=True)
class Sensor:
    """The sensor's height, upward tilt and timing. ``noise`` scales jitter, inferred joints and dropped frames."""

    height_m: float = 1.0
    tilt_deg: float = 0.0
    rate_hz: float = 30.0
    latency_s: float = 0.0
    noise: float = 1.0

    @cached_property
    def floor(self) -> Floor:
        tilt = math.radians(self.tilt_deg)
        return 0.0, math.cos(tilt), math.sin(tilt), self.height_m

    def ticks(self, first: int, count: int, rng: np.random.Generator) -> np.ndarray:
        """The numbers of the next ``count`` frames that are not dropped."""
        return first - 1 + np.cumsum(1 + (rng.random(count) < self.noise * _DROPPED))

    def measure(self, joints: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The camera-space joints and tracking states reported for true, levelled ``joints`` (frames, 25, 3)."""
        joints = joints @ levelling(self.floor)
        inferred = ~in_view(joints) | (rng.random((len(joints), KINECT_V2.n_joints)) < self.noise * _INFERRED)
        jitter_m = self.noise * np.where(inferred, _INFERRED_JITTER_M, _JITTER_M)
        states = np.where(inferred, Tracking.INFERRED, Tracking.TRACKED).astype(np.uint8)
        return joints + jitter_m[..., None] * rng.normal(size=joints.shape), states


def in_view(points: np.ndarray) -> np.ndarray:
    x, y, z = np.moveaxis(points, -1, 0)
    return (np.abs(x) < CAMERA.half_width * z) & (np.abs(y) < CAMERA.half_height * z)


@dataclass(frozen=True)
class Placement:
    """Joins body space to levelled camera space. At a ``heading_deg`` of 0 the person faces along the sensor's axis,
    towards it; at 90 they have turned to their left."""

    origin_m: tuple[float, float, float]
    heading_deg: float
    height_m: float

    @cached_property
    def _turn(self) -> np.ndarray:
        return rotation(np.radians([0, self.heading_deg, 0]))

    def to_room(self, points: np.ndarray) -> np.ndarray:
        return self.height_m * points @ self._turn.T + self.origin_m

    def to_body(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin_m) @ self._turn / self.height_m
