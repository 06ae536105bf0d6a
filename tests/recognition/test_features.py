import numpy as np
import pytest

from cuedid_game import Hit, Limb
from cuedid_game.recognition.features import body_features, motion_features, posture_features
from cuedid_game.recognition.whitening import whitener
from cuedid_game.skeleton import KINECT_V1
from cuedid_game.skeleton.geometry import level, levelling
from cuedid_game.skeleton.normalise import heading_turn, scale_bones
from tests.recognition.players import altered, game_of, hiding


@pytest.fixture
def clip():
    response = game_of(1, 0)[0][0]
    return altered(response, level(response.joints[:, :20], response.floor), layout="kinect-v1", floor=None)


def test_place_heading_and_tilt_leave_no_trace(clip):
    floor = (0.0, np.cos(0.3), np.sin(0.3), 1.5)
    moved = (clip.joints @ heading_turn(np.array([1.0, 0, 0.6])) + (1, 0, 2)) @ levelling(floor)
    elsewhere = altered(clip, moved, floor=floor, times=clip.times + 1e6)
    assert motion_features([elsewhere]) == pytest.approx(motion_features([clip]), abs=2e-3)


def test_bone_lengths_reach_the_body_and_not_the_motion(clip):
    stretched = altered(clip, scale_bones(clip.joints, KINECT_V1, np.full(19, 0.5)))
    assert motion_features([stretched]) == pytest.approx(motion_features([clip]), abs=2e-3)
    assert np.exp(body_features([stretched])) == pytest.approx(np.full((1, 114), 0.5), abs=0.01)


def test_dropped_frames_hardly_change_the_posture(clip):
    kept = [row for row in range(len(clip)) if row % 5 != 2 or row == len(clip) - 1]
    uneven = altered(clip, clip.joints[kept], times=clip.times[kept])
    assert np.abs(posture_features([uneven]) - posture_features([clip])).mean() < 0.003


def test_an_unseen_joint_blanks_only_its_own_bone(clip):
    assert np.isnan(body_features([hiding(clip, [15])])[0].reshape(6, 19)).sum(axis=0).tolist() == [
        6 * (bone == (14, 15)) for bone in KINECT_V1.bones
    ]


def test_the_hit_and_its_time_are_features(clip):
    features = motion_features([altered(clip, hit=Hit(Limb.LEFT_LEG, (0.25, -0.5)))])[0]
    assert features[-7:].tolist() == [0, 0, 1, 0, 0, 0.25, -0.5]
    assert np.exp(features[-8]) - 0.05 == pytest.approx(clip.duration_s)


def test_the_whitener_whitens_and_nests():
    residuals = np.random.default_rng(0).standard_normal((100, 300)).cumsum(axis=1).astype(np.float32) / 10
    covariance = 0.5 * residuals.T @ residuals / 100 + 0.5 * np.eye(300)
    whole = whitener(residuals, 0.5, np.ones(300))
    assert np.allclose(whole.T @ covariance @ whole, np.eye(300), atol=1e-3)
    assert np.allclose(whitener(residuals[:, :70], 0.5, np.ones(70)), whole[:70, :70], atol=1e-3)
