from dataclasses import replace

import numpy as np

from cuedid_game.skeleton import Clip, Joint, SourceKind, Track, Tracking
from cuedid_game.sources.recorded import RecordedSource
from cuedid_game.sources.source import Scene


def play(track):
    source = RecordedSource(track, SourceKind.KINECT)
    frames = list(iter(lambda: source.poll(Scene()), None))
    assert source.exhausted
    return frames


def test_times_only_increase():
    track = Track.from_clip(Clip(np.arange(1, 5)[:, None, None] * np.ones((25, 3)), [0, 1, 2, 3]))
    frames = play(replace(track, times=np.array([0.0, 1, 1, 2])))
    assert [(frame.time_s, frame.bodies[0].joints[0, 0]) for frame in frames] == [(0, 1), (1, 3), (2, 4)]


def test_a_kinect_v1_body_gains_a_spine_but_no_fingers():
    joints = np.arange(1.0, 61).reshape(1, 20, 3)
    (body,) = play(Track.from_clip(Clip(joints, [0], "kinect-v1")))[0].bodies
    assert np.array_equal(body.joints[:21], joints[0, [*range(20), Joint.NECK]])
    assert body.states[20:].tolist() == [Tracking.TRACKED] + [Tracking.UNSEEN] * 4


def test_an_empty_recording_is_exhausted_at_once():
    assert play(Track.from_frames([])) == []
