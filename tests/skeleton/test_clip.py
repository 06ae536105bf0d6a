import numpy as np
import pytest

from cuedid_game import Clip, CuedIdError
from cuedid_game.skeleton import Body, Frame, Joint, LabelledClips, Track, level, project
from tests.figures import body, standing

JOINTS = np.stack([standing()] * 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((JOINTS, [0, 1, 2], "kinect-v1"), r"\(frames, 20, 3\)"),
        ((JOINTS, [0, 1, 2], "vicon"), "Unknown layout"),
        ((JOINTS, [0, 1]), "needs 3 times"),
        ((JOINTS, [0, 2, 1]), "backwards.*frame 2"),
        ((JOINTS, [0, np.nan, 1]), "finite.*frame 1"),
        ((JOINTS[:0], []), "at least one frame"),
        ((JOINTS, [0, 1, 2], "kinect-v2", np.ones((3, 20))), "states"),
        ((JOINTS, [0, 1, 2], "kinect-v2", None, [0, 1, 0]), "four numbers"),
        (("joints.csv", [0, 1, 2]), "joints must be an array of plain numbers"),
        (({"head": 1}, [0, 1, 2]), "joints must be an array of plain numbers"),
        (([JOINTS[0], JOINTS[0, :20]], [0, 1]), "rows of one length"),
        ((JOINTS * 1j, [0, 1, 2]), "complex"),
        ((None, None), "shape"),
        ((JOINTS, 30), "needs 3 times"),
        ((JOINTS, np.arange(3).astype("datetime64[ms]")), "times must be .* plain numbers"),
        ((JOINTS, [0, 1, 2], ["kinect-v2"]), "Unknown layout"),
        ((JOINTS, [0, 1, 2], "kinect-v2", np.full((3, 25), 0.9)), "must each be 0"),
        ((JOINTS, [0, 1, 2], "kinect-v2", np.full((3, 25), 258)), "must each be 0"),
        ((JOINTS, [0, 1, 2], "kinect-v2", "tracked"), "states must be"),
        ((JOINTS, [0, 1, 2], "kinect-v2", None, "level"), "floor must be"),
        ((JOINTS, [0, 1, 2], "kinect-v2", None, None, "left-arm"), "must be a Hit"),
        ((JOINTS, [0, 1, 2], "kinect-v2", None, None, None, 1), "mode must be"),
    ],
)
def test_bad_clips_are_refused_with_the_cause(arguments, message):
    with pytest.raises(CuedIdError, match=message):
        Clip(*arguments)


def test_infinite_and_untracked_joints_become_unseen_without_touching_the_input():
    joints, states = JOINTS.copy(), np.full((3, 25), 2)
    joints[0, 7, 1], states[1, 11] = np.inf, 0
    clip = Clip(joints, [0, 1, 2], states=states)
    assert np.argwhere(np.isnan(clip.joints).all(axis=2)).tolist() == [[0, 7], [1, 11]]
    assert clip.states[0, 7] == 0
    assert np.isfinite(joints[1]).all()


def test_of_frames_that_share_a_time_the_last_is_kept():
    clip = Clip(JOINTS + np.arange(3)[:, None, None], [0, 0, 1])
    assert clip.joints[:, 0, 0].tolist() == [1, 2]


def test_joints_behind_the_sensor_are_unseen():
    joints = standing()
    joints[3, 2] = -0.1
    assert np.flatnonzero(Body.measured(1, joints, np.full(25, 2)).states == 0).tolist() == [3]


def test_a_track_gives_back_the_frames_that_went_in():
    frames = [Frame(0.1, (body(tracking_id=2**64 - 1),), (0.0, 1.0, 0.0, 0.9)), Frame(0.2, signal=False)]
    seen, silent = map(Track.from_frames(frames).frame, range(2))
    assert (seen.time_s, seen.floor, seen.bodies[0].tracking_id) == (0.1, frames[0].floor, 2**64 - 1)
    assert np.array_equal(seen.bodies[0].joints, frames[0].bodies[0].joints)
    assert (silent.bodies, silent.floor, silent.signal) == ((), None, False)


def test_levelling_turns_the_floor_upright_and_ignores_a_missing_one():
    normal = np.array([0.0, 0.8, 0.6])
    assert level(normal, (*normal, 1.0)) == pytest.approx([0, 1, 0])
    assert level(normal, (0, 0, 0, 0)) == pytest.approx(normal)


def test_the_players_right_is_on_the_right_of_the_screen():
    assert project(np.array([0.6, 0.3, 3.0])) == pytest.approx([0.2, 0.1])


def test_a_frame_of_zeros_is_a_lost_body_but_a_joint_at_the_origin_is_seen():
    joints = JOINTS - JOINTS[:, :1]
    joints[1] = 0
    assert np.isnan(Clip(joints, [0, 1, 2]).joints).all(axis=(1, 2)).tolist() == [False, True, False]
    assert not np.isnan(Clip(joints, [0, 1, 2]).joints[0]).any()


def test_masked_joints_are_unseen():
    joints = np.ma.masked_array(JOINTS, False)
    joints[1, 7] = np.ma.masked
    assert np.argwhere(Clip(joints, [0, 1, 2]).states == 0).tolist() == [[1, 7]]


def test_labels_must_be_as_many_as_the_clips():
    two = np.array(["a", "b"])
    with pytest.raises(CuedIdError, match="2 clips need as many people"):
        LabelledClips(clips=[Clip(JOINTS, [0, 1, 2])] * 2, people=two[:1], cues=two, visits=two)


def test_a_track_goes_between_layouts_by_name():
    old = Track.from_clip(Clip(JOINTS, [0, 1, 2])).in_layout("kinect-v1")
    assert Track.from_frames([old.frame(0)]).clip().layout == "kinect-v1"
    widened = old.in_layout("kinect-v2").clip()
    assert np.array_equal(widened.joints[:, Joint.SPINE_SHOULDER], old.joints[:, Joint.NECK])
    assert widened.states[0].tolist() == [2] * 21 + [0] * 4
