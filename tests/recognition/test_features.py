import numpy as np
import pytest

from cuedid_game import Hit, Limb
from cuedid_game.recognition.changes import LEGS, tilted
from cuedid_game.recognition.features import Group
from cuedid_game.recognition.style.features import RESPONSE, response_features
from cuedid_game.skeleton import KINECT_V1
from cuedid_game.skeleton.geometry import level, levelling
from cuedid_game.skeleton.normalise import heading_turn, scale_bones
from tests.recognition.players import altered, game_of, hiding


def motion_features(clips):
    return response_features(clips, "motion")


def features_of(clip, *groups):
    return response_features([clip], "both")[0, np.isin(RESPONSE.groups, groups)]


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
    upper_arm = np.exp(features_of(stretched, Group.SIZE).reshape(4, -1)[:, 6])
    assert upper_arm == pytest.approx([0.5] * 4, abs=0.01)
    assert np.ptp(features_of(stretched, Group.PROPORTIONS)) < 0.01


def test_dropped_frames_hardly_change_the_posture(clip):
    kept = [row for row in range(len(clip)) if row % 5 != 2 or row == len(clip) - 1]
    uneven = altered(clip, clip.joints[kept], times=clip.times[kept])
    assert (
        np.abs(np.subtract(*(features_of(one, Group.TRUNK, Group.ARMS, Group.LEGS) for one in (uneven, clip)))).mean()
        < 0.003
    )


def test_an_unseen_joint_blanks_only_its_own_bone(clip):
    assert np.isnan(features_of(hiding(clip, [15]), Group.PROPORTIONS).reshape(6, 19)).sum(axis=0).tolist() == [
        6 * (bone == (14, 15)) for bone in KINECT_V1.bones
    ]


def test_the_hit_and_its_time_are_features(clip):
    features = motion_features([altered(clip, hit=Hit(Limb.LEFT_LEG, (0.25, -0.5)))])[0]
    assert features[-7:].tolist() == [0, 0, 1, 0, 0, 0.25, -0.5]
    assert np.exp(features[-8]) - 0.05 == pytest.approx(clip.duration_s)


def test_a_tilt_leaves_hardly_a_trace_even_with_no_floor(clip):
    assert np.abs(np.subtract(*response_features([tilted(clip, 15), clip], "both"))).mean() < 0.003


@pytest.mark.parametrize("share_guessed", [0.6, 1])
def test_guessed_legs_are_unseen_and_leave_the_upper_body_alone(clip, share_guessed):
    joints, states, n_guessed = clip.joints.copy(), clip.states.copy(), round(share_guessed * len(clip))
    joints[:, LEGS] += 0.3
    states[:n_guessed, LEGS] = 1
    guessed, whole = response_features([altered(clip, joints, states=states), clip], "both")
    assert np.isnan(guessed).tolist() == RESPONSE.needs_legs.tolist()
    assert guessed[~RESPONSE.needs_legs] == pytest.approx(whole[~RESPONSE.needs_legs], abs=1e-5)
