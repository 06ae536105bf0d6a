import numpy as np
import pytest

from cuedid_game.skeleton import KINECT_V1, Clip
from cuedid_game.skeleton.normalise import bone_lengths, centre, even_poses, face_forward, fill_unseen, scale_bones

POSE = np.random.default_rng(0).uniform(-1, 1, (20, 3))


def sliding(times):
    """A pose that moves along x at 1 m/s."""
    return POSE + np.outer(times, [1, 0, 0])[:, None]


def test_gaps_are_bridged_in_time_and_ends_are_held():
    times = np.array([0, 0.1, 0.4, 1.0])
    joints = sliding(times)
    joints[1, 3] = joints[3, 4] = joints[:, 5] = np.nan
    filled = fill_unseen(joints, times)
    assert filled[1, 3] == pytest.approx(sliding(times)[1, 3])
    assert filled[3, 4] == pytest.approx(joints[2, 4])
    assert np.isnan(filled[:, 5]).all()


def test_uneven_frames_become_even_poses():
    times = np.array([2, 2.1, 3])
    assert even_poses(Clip(sliding(times), times, "kinect-v1"), 5) == pytest.approx(sliding([2, 2.25, 2.5, 2.75, 3]))


def test_one_frame_is_held():
    assert even_poses(Clip(POSE[None], [7], "kinect-v1"), 3) == pytest.approx(np.array([POSE] * 3))


def test_a_body_seen_from_the_side_is_turned_to_face_forward():
    poses = np.zeros((1, 20, 3))
    poses[0, [8, 16]] = 0, 1, 0.2
    poses[0, [4, 12]] = 0, 1, -0.2
    assert face_forward(poses)[0, [4, 8]] == pytest.approx(np.array([[-0.2, 1, 0], [0.2, 1, 0]]))


def test_scaling_keeps_the_hips_and_the_directions():
    doubled = scale_bones(POSE, KINECT_V1, 2 * bone_lengths(POSE, KINECT_V1))
    assert doubled[0] == pytest.approx(POSE[0])
    assert centre(doubled) == pytest.approx(2 * centre(POSE))
