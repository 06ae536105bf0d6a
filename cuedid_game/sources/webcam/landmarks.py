"""From mediapipe's 33 landmarks to a Kinect-like body at its place in the room."""

import math
from dataclasses import dataclass

import numpy as np

from cuedid_game.game.records import Camera
from cuedid_game.skeleton import KINECT_V2, LIMB_JOINTS, Body, Joint, Limb, Tracking

N_LANDMARKS = 33
DIAGONAL_VIEW_DEG = 75.0
"""A webcam does not report its lens. This is typical; a wrong value misjudges distance but not the picture."""

_SURE, _UNSURE = 0.6, 0.3  # of mediapipe's visibility
_SMALLEST_TRUNK = 0.08  # of the picture's height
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


def camera_of(width: int, height: int) -> Camera:
    per_pixel = math.tan(math.radians(DIAGONAL_VIEW_DEG / 2)) / math.hypot(width, height)
    return Camera(half_width=width * per_pixel, half_height=height * per_pixel)


class Follower:
    """Makes bodies of one camera's poses, and gives a new tracking id whenever the person may have changed."""

    def __init__(self) -> None:
        self._tracking_id = self._n_sightings = 0
        self._seen_s = -math.inf
        self._centre = np.zeros(2)
        self._distance_m = 1.0

    def body(self, pose: Pose, camera: Camera, time_s: float) -> Body | None:
        """The body in camera space, or None if the pose is too small, too doubtful or too fleeting to be a person."""
        rays = (1 - 2 * pose.image) * (camera.half_width, camera.half_height)
        world = pose.world * (-1, -1, 1)
        inside = ((pose.image >= 0) & (pose.image <= 1)).all(axis=1)
        visibility = np.where(inside, pose.visibility, 0)
        centre = rays[_SHOULDERS].mean(axis=0)
        trunk = math.dist(centre, rays[_HIPS].mean(axis=0))
        if visibility[_SHOULDERS].min() < _SURE or trunk < _SMALLEST_TRUNK * 2 * camera.half_height:
            return None
        distance_m = _distance(rays, world, visibility)
        if not distance_m > 0:
            return None

        gap_s = time_s - self._seen_s
        resized = not 1 / _RESIZE < distance_m / self._distance_m < _RESIZE
        if gap_s > _LOST_S or resized or math.dist(centre, self._centre) > _LEAP * trunk:
            self._tracking_id, self._n_sightings = self._tracking_id + 1, 0
            self._distance_m = distance_m
        self._distance_m += (distance_m - self._distance_m) * min(gap_s / _SETTLING_S, 1)
        self._seen_s, self._centre = time_s, centre
        self._n_sightings += 1
        if self._n_sightings <= _GLIMPSES:
            return None

        # Each landmark goes on its line of sight, so that the mirror view is exactly the picture.
        points = np.column_stack([rays, np.ones(N_LANDMARKS)]) * (self._distance_m + world[:, 2:])
        return Body.measured(self._tracking_id, _MIXTURE @ points, _states(visibility))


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
