"""From mediapipe's 33 landmarks to a Kinect-like body at its place in the room."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np

from cuedid_game.game.records import Camera
from cuedid_game.skeleton import KINECT_V2, LIMB_JOINTS, Body, Frame, Joint, Limb, Tracking, project

N_LANDMARKS = 33
DIAGONAL_VIEW_DEG = 75.0
"""A webcam does not report its lens. This is typical; a wrong value misjudges distance but not the picture."""

_SURE, _UNSURE = 0.6, 0.3  # of mediapipe's visibility
_SMALLEST_TRUNK = 0.05  # of the picture's shorter side: a small child, 3.5 m from a wide lens
_SMOOTHING_S = 0.2
_JITTER = 0.1  # trunk lengths
_TWICE = 0.3  # trunk lengths within which two poses are one person
_SETTLING_S = 0.3
_LOST_S = 0.25
_GLIMPSES = 2  # pictures in which a newcomer may yet be a phantom
_LEAP = 0.8  # trunk lengths between two frames
_RESIZE = 1.3
_SHOULDERS, _HIPS = [11, 12], [23, 24]
_LEGS = [*LIMB_JOINTS[Limb.LEFT_LEG], *LIMB_JOINTS[Limb.RIGHT_LEG]]


def _mixture() -> np.ndarray:
    """Each joint as a weighted mean (25, 33) of landmarks. A right landmark's number follows its left twin's."""
    middle: dict[Joint, dict[int, float]] = {
        Joint.SPINE_BASE: {23: 1},
        Joint.SPINE_MID: {23: 0.42, 11: 0.58},
        Joint.SPINE_SHOULDER: {11: 1},
        Joint.NECK: {11: 0.6, 7: 0.4},
        Joint.HEAD: {7: 1},
    }
    paired: dict[str, dict[int, float]] = {
        "SHOULDER": {11: 1},
        "ELBOW": {13: 1},
        "WRIST": {15: 1},
        "HAND": {15: 0.3, 17: 0.35, 19: 0.35},
        "HAND_TIP": {15: -0.4, 17: 0.6, 19: 0.8},  # The landmarks end at the knuckles.
        "THUMB": {21: 1},
        "HIP": {23: 1},
        "KNEE": {25: 1},
        "ANKLE": {27: 1},
        "FOOT": {31: 1},
    }
    weights = np.zeros((KINECT_V2.n_joints, N_LANDMARKS))
    for right, side in enumerate(("LEFT", "RIGHT")):
        for joint, shares in middle.items():
            weights[joint, np.add(list(shares), right)] = np.divide(list(shares.values()), 2)
        for part, shares in paired.items():
            weights[Joint[f"{part}_{side}"], np.add(list(shares), right)] = list(shares.values())
    return weights


_MIXTURE = _mixture()


@dataclass(frozen=True, eq=False)
class Pose:
    """mediapipe's answer for an unflipped picture, with x to the picture's right and y down.

    ``image`` (33, 2) is in shares of the picture, ``world`` (33, 3) in metres from the hips, and ``visibility`` (33,)
    from 0 to 1.
    """

    image: np.ndarray
    world: np.ndarray
    visibility: np.ndarray


@cache
def camera_of(width: int, height: int) -> Camera:
    per_pixel = math.tan(math.radians(DIAGONAL_VIEW_DEG / 2)) / math.hypot(width, height)
    return Camera(half_width=width * per_pixel, half_height=height * per_pixel)


def turn_to_upright(joints: np.ndarray, turn: int, mirror: bool) -> int:
    """The ``turn`` that would stand ``joints`` (..., 25, 3) upright, which were seen with these settings."""
    spines = project(joints[..., Joint.SPINE_SHOULDER, :]) - project(joints[..., Joint.SPINE_BASE, :])
    right, up = np.median(spines.reshape(-1, 2), axis=0)
    quarters = round(math.atan2(right, up) / (math.pi / 2))
    return (turn + 90 * (-quarters if mirror else quarters)) % 360


@dataclass(eq=False)
class _Outline:
    """A pose as lines of sight (33, 2), with each landmark's depth from the hips, and where the person is."""

    rays: np.ndarray
    depths: np.ndarray
    visibility: np.ndarray
    distance_m: float
    time_s: float
    tracking_id: int = 0
    n_sightings: int = 1

    @classmethod
    def of(cls, pose: Pose, camera: Camera, time_s: float) -> "_Outline | None":
        """None if the pose is too small or too doubtful to be a person."""
        rays = (1 - 2 * pose.image) * (camera.half_width, camera.half_height)
        world = pose.world * (-1, -1, 1)
        visibility = np.where(((pose.image >= 0) & (pose.image <= 1)).all(axis=1), pose.visibility, 0)
        if visibility[_SHOULDERS].min() < _SURE:
            return None
        outline = cls(rays, world[:, 2:], visibility, _distance(rays, world, visibility), time_s)
        smallest = _SMALLEST_TRUNK * 2 * min(camera.half_width, camera.half_height)
        return outline if outline.distance_m > 0 and outline.trunk >= smallest else None

    @property
    def centre(self) -> np.ndarray:
        return self.rays[_SHOULDERS].mean(axis=0)

    @property
    def trunk(self) -> float:
        return math.dist(self.centre, self.rays[_HIPS].mean(axis=0))

    def apart(self, other: "_Outline") -> float:
        """How far the other's shoulders are from these in the picture, in trunk lengths."""
        return math.dist(self.centre, other.centre) / self.trunk

    def follows(self, last: "_Outline") -> bool:
        return self.apart(last) <= _LEAP and 1 / _RESIZE < self.distance_m / last.distance_m < _RESIZE

    def settle(self, last: "_Outline") -> None:
        """Take over the id, and calm the jitter: mediapipe smooths only if it is asked for a single pose."""
        gap_s = self.time_s - last.time_s
        self.tracking_id, self.n_sightings = last.tracking_id, last.n_sightings + 1
        self.distance_m += (last.distance_m - self.distance_m) * max(1 - gap_s / _SETTLING_S, 0)
        # The farther a landmark has moved, the less it is held back, so a strike is not delayed.
        moved = np.linalg.norm(self.rays - last.rays, axis=1, keepdims=True) / self.trunk
        held = np.exp(-gap_s / _SMOOTHING_S - moved / _JITTER)
        self.rays = self.rays + held * (last.rays - self.rays)
        self.depths = self.depths + held * (last.depths - self.depths)

    def body(self) -> Body:
        """Each landmark goes on its line of sight, so that the mirror view is exactly the picture."""
        points = np.column_stack([self.rays, np.ones(N_LANDMARKS)]) * (self.distance_m + self.depths)
        return Body.measured(self.tracking_id, _MIXTURE @ points, _states(self.visibility))


class Follower:
    """Makes bodies of one camera's poses, and gives a new tracking id whenever a person may have changed."""

    def __init__(self) -> None:
        self.camera = camera_of(640, 480)  # until the first picture tells
        self._ids = count(1)
        self._known: list[_Outline] = []

    def frame(self, time_s: float, size: tuple[int, int], poses: Sequence[Pose]) -> Frame:
        """The bodies in a picture of ``size`` pixels, in camera space, but for those too fleeting to be people."""
        self.camera = camera_of(*size)
        missing = [last for last in self._known if 0 <= time_s - last.time_s <= _LOST_S]
        seen: list[_Outline] = []
        for pose in poses:
            outline = _Outline.of(pose, self.camera, time_s)
            if outline is None or any(outline.apart(other) < _TWICE for other in seen):
                continue
            if last := min(filter(outline.follows, missing), key=outline.apart, default=None):
                missing.remove(last)
                outline.settle(last)
            else:
                outline.tracking_id = next(self._ids)
            seen.append(outline)
        self._known = seen + missing
        return Frame(time_s, tuple(outline.body() for outline in seen if outline.n_sightings > _GLIMPSES))


def _distance(rays: np.ndarray, world: np.ndarray, visibility: np.ndarray) -> float:
    """How far away the hips are, for a body of the size of ``world`` to look as large as it does.

    With the hips at t, each landmark gives ``world_xy + t_xy = ray * (world_z + t_z)``: least squares, by visibility.
    """
    weights = visibility / visibility.sum()
    offsets = world[:, :2] - rays * world[:, 2:]
    spread = rays - weights @ rays
    return float(weights @ (spread * offsets).sum(axis=1) / (weights @ (spread * spread).sum(axis=1)))


def _states(visibility: np.ndarray) -> np.ndarray:
    """mediapipe guesses at whatever is out of view. A guessed trunk or arm is of use, but guessed legs are not."""
    least = np.where(_MIXTURE != 0, visibility, 1).min(axis=1)
    states = np.where(least > _SURE, Tracking.TRACKED, Tracking.INFERRED)
    states[_LEGS] = np.where(least[_LEGS] > _UNSURE, states[_LEGS], Tracking.UNSEEN)
    return states
