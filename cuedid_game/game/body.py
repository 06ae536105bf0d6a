"""The player's body: where they stand and how big they are, and the rest pose from which a response starts."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from cuedid_game.game.protocol import PlayMode, Posture
from cuedid_game.skeleton import Clip, Frame, Joint, Limb, Track

# Proportions of an average body, in body heights.
SHOULDER_HEIGHT = 0.81
HALF_WIDTH = 0.14
ARM_LENGTH = 0.36  # shoulder to the middle of the hand

SHOULDERS = [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]
_FEET = [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT, Joint.FOOT_LEFT, Joint.FOOT_RIGHT]
_ARMS = np.array([[4, 5, 6, 7], [8, 9, 10, 11]])
_TRUNK_LENGTH = 0.40  # base of the spine to the middle of the head


@dataclass(frozen=True)
class Stance:
    """A player at rest, in levelled camera space.

    ``x_m``, ``y_m`` and ``z_m`` are the point between the shoulders; ``floor_m`` is the y of the feet.
    """

    x_m: float
    y_m: float
    z_m: float
    floor_m: float
    height_m: float

    @classmethod
    def measure(cls, joints: np.ndarray) -> "Stance | None":
        """Measure levelled ``joints`` (joints, 3), or give None if too little of the body is seen.

        Height comes from the arms and the trunk, so it is the same seated, standing or with the legs out of view.
        """
        x, y, z = joints[SHOULDERS].mean(axis=0).tolist()
        arms = np.linalg.norm(np.diff(joints[_ARMS], axis=1), axis=2).sum(axis=1) / ARM_LENGTH
        trunk = np.linalg.norm(joints[Joint.HEAD] - joints[Joint.SPINE_BASE]) / _TRUNK_LENGTH
        heights = sorted(height for height in (*arms.tolist(), float(trunk)) if height > 0.3)
        if not heights or np.isnan(x):
            return None
        height = heights[len(heights) // 2]
        feet = float(np.fmin.reduce(joints[_FEET, 1]))
        return cls(x, y, z, y - SHOULDER_HEIGHT * height if np.isnan(feet) else feet, height)

    def to_body(self, points: np.ndarray) -> np.ndarray:
        """Where ``points`` (..., 2 or 3) lie in the frontal plane: (right, up) of the shoulders, in body heights."""
        return (points[..., :2] - (self.x_m, self.y_m)) / self.height_m


AVERAGE_ADULT = Stance(x_m=0.0, y_m=0.42, z_m=2.8, floor_m=-1.0, height_m=1.75)


HOLD_S = 0.4
# Lengths are in body heights. An unseen joint passes every test, so play with the legs or hands out of view works.
STILL = 0.035
SWINGING = 0.08  # more than a tremor or a badly tracked wrist
HANDS_BELOW_SHOULDERS = 0.15
HANDS_BESIDE_SPINE = 0.27
FEET_LEVEL = 0.08

_WRISTS = (Joint.WRIST_LEFT, Joint.WRIST_RIGHT)


class RestWatch:
    """Watches the last `HOLD_S` of a player's levelled joints."""

    def __init__(self, mode: PlayMode) -> None:
        self._mode = mode
        self._recent: deque[tuple[Frame, np.ndarray]] = deque()

    def add(self, frame: Frame, joints: np.ndarray) -> None:
        self._recent.append((frame, joints))
        while len(self._recent) > 2 and self._recent[1][0].time_s <= frame.time_s - HOLD_S:
            self._recent.popleft()

    def clip(self) -> Clip:
        return Track.from_frames([frame for frame, _ in self._recent]).clip(mode=self._mode.key)

    def moving(self, stance: Stance, more_than: float) -> set[Limb]:
        """The limbs that strayed from their middle position. The farthest frame is forgiven, as it may be a spike."""
        limbs = self._mode.limbs
        path = np.array([joints for _, joints in self._recent])[:, list(limbs.values())]
        offsets = np.sort(np.linalg.norm(path - np.sort(path, axis=0)[len(path) // 2], axis=2), axis=0)[
            max(len(path) - 2, 0)
        ]
        return {limb for limb, offset in zip(limbs, offsets, strict=True) if offset > more_than * stance.height_m}

    def is_resting(self, stance: Stance) -> bool:
        joints = self._recent[-1][1]
        across, up = stance.to_body(joints[[joint for joint in self._mode.limbs.values() if joint in _WRISTS]]).T
        hands_up = ((up > -HANDS_BELOW_SHOULDERS) | (np.abs(across) > HANDS_BESIDE_SPINE)).any()
        step = abs(joints[Joint.ANKLE_LEFT, 1] - joints[Joint.ANKLE_RIGHT, 1]) / stance.height_m
        foot_up = self._mode.posture == Posture.STANDING and step > FEET_LEVEL
        return not hands_up and not foot_up and not self.moving(stance, STILL)
