import numpy as np
import pytest

from cuedid_game.recognition.paper.poses import TEMPLATE, TEMPLATE_LENGTHS, joint_positions, responding_limb
from cuedid_game.recognition.paper.temporal import fourier_pyramid, spline_poses, warp
from cuedid_game.skeleton import Clip, Limb
from tests.recognition.paper.gestures import PIVOTS, swing


def test_a_spline_recovers_a_cubic_from_uneven_times():
    times = np.array([0, 0.1, 0.7, 1.5, 2])
    assert spline_poses(times[:, None] ** 3, times, 5)[:, 0] == pytest.approx([0, 0.125, 1, 3.375, 8])


def test_warping_undoes_a_late_start():
    nominal = np.array([0, 1, 2, 3, 3, 3.0])[:, None] * [1, -1]
    late = np.array([0, 0, 0, 1, 2, 3.0])[:, None] * [1, -1]
    assert warp(late[None], nominal)[0].tolist() == nominal.tolist()


def test_the_pyramid_holds_the_low_quarter_of_seven_spectra():
    features = fourier_pyramid(np.cos(np.arange(16) * np.pi / 4).reshape(1, 16, 1))[0]
    assert features[:8] == pytest.approx([0, 0, 8, 0, 0, 4, 0, 4], abs=1e-9)
    assert features[8:] == pytest.approx([1, 1, 1, 1])


def test_only_motion_evidence_hides_a_body_s_size():
    clips = [swing(Limb.LEFT_ARM, 1, size) for size in (1, 0.6)]
    adult, child = joint_positions(clips, 15, "motion")
    assert adult.shape == (15, 57)
    assert child == pytest.approx(adult, abs=1e-4)
    assert joint_positions(clips, 15, "both")[1] == pytest.approx(0.6 * adult, abs=1e-4)
    assert joint_positions(clips, 15, "body")[1, 0] == pytest.approx(0.6 * TEMPLATE_LENGTHS, abs=1e-4)


def test_unseen_hips_and_legs_stand_at_rest_and_leave_the_arms_alone():
    whole = swing(Limb.RIGHT_ARM, 1)
    joints = np.concatenate([whole.joints, whole.joints[:, :5]], axis=1)
    joints[:, [0, *range(12, 20)]] = np.nan
    seated, standing = joint_positions([Clip(joints, whole.times, "kinect-v2"), whole], 15, "motion")
    assert seated == pytest.approx(standing, abs=1e-6)


def test_one_frame_is_held():
    curve = joint_positions([Clip(TEMPLATE[None], [0], "kinect-v1")], 15, "both")[0]
    assert curve == pytest.approx(np.tile(TEMPLATE[1:].ravel(), (15, 1)))


@pytest.mark.parametrize("limb", PIVOTS)
def test_without_a_hit_the_limb_is_the_one_that_moved(limb):
    assert responding_limb(swing(limb, 1)) == limb
