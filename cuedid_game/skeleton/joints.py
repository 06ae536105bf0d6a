"""The joints of a body and the bones between them."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Joint(IntEnum):
    """Kinect v2 joints, in the SDK's order. Kinect v1 has the first 20, with its shoulder centre at ``NECK``."""

    SPINE_BASE = 0
    SPINE_MID = 1
    NECK = 2
    HEAD = 3
    SHOULDER_LEFT = 4
    ELBOW_LEFT = 5
    WRIST_LEFT = 6
    HAND_LEFT = 7
    SHOULDER_RIGHT = 8
    ELBOW_RIGHT = 9
    WRIST_RIGHT = 10
    HAND_RIGHT = 11
    HIP_LEFT = 12
    KNEE_LEFT = 13
    ANKLE_LEFT = 14
    FOOT_LEFT = 15
    HIP_RIGHT = 16
    KNEE_RIGHT = 17
    ANKLE_RIGHT = 18
    FOOT_RIGHT = 19
    SPINE_SHOULDER = 20
    HAND_TIP_LEFT = 21
    THUMB_LEFT = 22
    HAND_TIP_RIGHT = 23
    THUMB_RIGHT = 24


class Tracking(IntEnum):
    """How well the sensor saw a joint."""

    UNSEEN = 0
    INFERRED = 1
    TRACKED = 2


class Limb(StrEnum):
    """The part of the body that met an asteroid."""

    LEFT_ARM = "left-arm"
    RIGHT_ARM = "right-arm"
    LEFT_LEG = "left-leg"
    RIGHT_LEG = "right-leg"
    TRUNK = "trunk"


LIMB_JOINTS: dict[Limb, tuple[int, ...]] = {
    Limb.LEFT_ARM: (5, 6, 7, 21, 22),
    Limb.RIGHT_ARM: (9, 10, 11, 23, 24),
    Limb.LEFT_LEG: (13, 14, 15),
    Limb.RIGHT_LEG: (17, 18, 19),
    Limb.TRUNK: (0, 1, 2, 3, 4, 8, 12, 16, 20),
}


@dataclass(frozen=True)
class Layout:
    """A sensor's skeleton. ``bones`` are (parent, child) pairs, each parent placed before its children."""

    name: str
    bones: tuple[tuple[int, int], ...]

    @property
    def n_joints(self) -> int:
        return len(self.bones) + 1


_ARMS = ((4, 5), (5, 6), (6, 7), (8, 9), (9, 10), (10, 11))
_LEGS = ((0, 12), (12, 13), (13, 14), (14, 15), (0, 16), (16, 17), (17, 18), (18, 19))
_FINGERS = ((7, 21), (6, 22), (11, 23), (10, 24))

KINECT_V1 = Layout("kinect-v1", ((0, 1), (1, 2), (2, 3), (2, 4), (2, 8), *_ARMS, *_LEGS))
KINECT_V2 = Layout("kinect-v2", ((0, 1), (1, 20), (20, 2), (2, 3), (20, 4), (20, 8), *_ARMS, *_LEGS, *_FINGERS))
LAYOUTS = {layout.name: layout for layout in (KINECT_V1, KINECT_V2)}
