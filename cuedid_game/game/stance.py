"""Where a player stands and how big they are, which places and scales every cue."""

from dataclasses import dataclass

import numpy as np

from cuedid_game.skeleton import Joint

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
