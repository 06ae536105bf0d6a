"""What a sensor sees at one moment."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from cuedid_game.skeleton.joints import KINECT_V2, Tracking

Floor = tuple[float, float, float, float]
"""The floor plane in camera space: its upward unit normal, then the sensor's height above it in metres."""


class SourceKind(StrEnum):
    """Where skeletons came from. Kinds measure bodies differently, so each has a gallery of its own."""

    KINECT = "kinect"
    KINECT_V1 = "kinect-v1"
    WEBCAM = "webcam"
    POINTER = "pointer"
    SIMULATED = "simulated"

    @property
    def is_sensor(self) -> bool:
        """Whether these skeletons are measurements of a real body."""
        return self not in (SourceKind.POINTER, SourceKind.SIMULATED)


@dataclass(frozen=True, eq=False)
class Body:
    """One tracked body: ``joints`` (joints, 3) float32 and ``states`` (joints,) of `Tracking` values.

    The tracking id is positive, and lasts only as long as the sensor is sure that this is the same body.
    """

    tracking_id: int
    joints: np.ndarray
    states: np.ndarray
    layout: str = KINECT_V2.name

    @classmethod
    def measured(cls, tracking_id: int, joints: np.ndarray, states: np.ndarray, layout: str = KINECT_V2.name) -> "Body":
        """A body from raw sensor values. Joints that are not finite or not in front of the sensor become unseen."""
        joints = np.array(joints, dtype=np.float32)
        states = np.array(states, dtype=np.uint8)
        unseen = ~np.isfinite(joints).all(axis=1) | (joints[:, 2] <= 0) | (states == Tracking.UNSEEN)
        joints[unseen] = np.nan
        states[unseen] = Tracking.UNSEEN
        return cls(tracking_id, joints, states, layout)


@dataclass(frozen=True, eq=False)
class Frame:
    """Everyone in view at ``time_s``. A silent sensor is reported by frames whose ``signal`` is False."""

    time_s: float
    bodies: tuple[Body, ...] = ()
    floor: Floor | None = None
    signal: bool = True
