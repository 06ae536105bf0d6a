"""Joints, frames and clips.

Positions are in the Kinect's camera space: metres, origin at the sensor, +y up, +z towards the player, and the
player's right at +x. NaN marks a joint that was not seen.
"""

from cuedid_game.skeleton.clip import Clip, Hit, LabelledClips
from cuedid_game.skeleton.frame import Body, Frame, SourceKind, Track
from cuedid_game.skeleton.geometry import Floor, level, project
from cuedid_game.skeleton.joints import KINECT_V1, KINECT_V2, LAYOUTS, LIMB_JOINTS, Joint, Layout, Limb, Tracking

__all__ = [
    "KINECT_V1",
    "KINECT_V2",
    "LAYOUTS",
    "LIMB_JOINTS",
    "Body",
    "Clip",
    "Floor",
    "Frame",
    "Hit",
    "Joint",
    "LabelledClips",
    "Layout",
    "Limb",
    "SourceKind",
    "Track",
    "Tracking",
    "level",
    "project",
]
