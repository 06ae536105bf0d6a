"""The joint position representation (section 3.2), with or without the bone normalisation of section 6.2.1.

As in the paper, a pose is 19 joints around the hip centre, so a Kinect v2's five further joints are not used.
"""

from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.gallery import cached
from cuedid_game.recognition.paper.temporal import spline_poses
from cuedid_game.skeleton import KINECT_V1, Clip, Joint, Limb, level
from cuedid_game.skeleton.normalise import bone_lengths, bone_vectors, face_forward, fill_unseen, scale_bones

N_JOINTS = KINECT_V1.n_joints
LIMB_ENDS = {
    Limb.LEFT_ARM: Joint.HAND_LEFT,
    Limb.RIGHT_ARM: Joint.HAND_RIGHT,
    Limb.LEFT_LEG: Joint.FOOT_LEFT,
    Limb.RIGHT_LEG: Joint.FOOT_RIGHT,
}

_TRUNK = np.array([[0, 0, 0], [0, 0.15, 0], [0, 0.47, 0], [0, 0.66, 0]])
_RIGHT_ARM = np.array([[0.18, 0.38, 0], [0.22, 0.11, 0], [0.23, -0.13, 0], [0.23, -0.21, 0]])
_RIGHT_LEG = np.array([[0.08, -0.06, 0], [0.10, -0.50, 0], [0.11, -0.88, 0], [0.11, -0.93, -0.08]])
_MIRROR = np.array([-1, 1, 1])
TEMPLATE = np.concatenate([_TRUNK, _RIGHT_ARM * _MIRROR, _RIGHT_ARM, _RIGHT_LEG * _MIRROR, _RIGHT_LEG])
"""An adult standing at rest, in metres. It gives every body its bone lengths, and stands in for unseen bones."""
TEMPLATE_BONES = bone_vectors(TEMPLATE, KINECT_V1)
TEMPLATE_LENGTHS = bone_lengths(TEMPLATE, KINECT_V1)


def joint_positions(clips: Sequence[Clip], n_poses: int, evidence: str, faces_forward: bool = False) -> np.ndarray:
    """(clips, n_poses, 57) curves, NaN for a clip that shows no bone.

    ``evidence`` "motion" scales the bones to the template and "both" keeps them. "body" leaves the 19 median bone
    lengths alone, as a curve of one pose.
    """

    def describe(batch: Sequence[Clip]) -> np.ndarray:
        poses = np.array([_poses(clip, n_poses) for clip in batch])
        if evidence == "body":
            return np.median(bone_lengths(poses, KINECT_V1), axis=1, keepdims=True)
        if evidence == "motion":
            poses = scale_bones(poses, KINECT_V1, TEMPLATE_LENGTHS)
        if faces_forward:
            poses = face_forward(poses)
        return poses[:, :, 1:].reshape(len(batch), n_poses, -1).astype(np.float32)

    return np.array(cached(("joint positions", n_poses, evidence, faces_forward), describe, clips))


def responding_limb(clip: Clip) -> Limb:
    """The limb that met the asteroid or, where no hit was recorded, the one whose end ranged furthest."""
    if clip.hit is not None:
        return clip.hit.limb
    ranges = np.linalg.norm(np.ptp(_poses(clip, len(clip)), axis=0), axis=1)
    return max(LIMB_ENDS, key=lambda limb: ranges[LIMB_ENDS[limb]])


def _poses(clip: Clip, n_poses: int) -> np.ndarray:
    """(n_poses, 20, 3) around the hip centre, rebuilt from the bones so that an unseen joint spoils no other."""
    joints = level(fill_unseen(clip.joints[:, :N_JOINTS], clip.times), clip.floor)
    bones = bone_vectors(joints, KINECT_V1)
    unseen = ~(np.abs(bones) > 0).any(axis=(0, 2))  # NaN, or the zeros that some files hold for an untracked body.
    if unseen.all():
        return np.full((n_poses, N_JOINTS, 3), np.nan)
    bones[:, unseen] = TEMPLATE_BONES[unseen]
    poses = np.zeros_like(joints)
    for bone, (parent, child) in enumerate(KINECT_V1.bones):
        poses[:, child] = poses[:, parent] + bones[:, bone]
    return spline_poses(poses, clip.times, n_poses)
