"""mediapipe on a real video. These tests need the webcam extra, and CUEDID_POSE_MODEL (see docs/sources.md)."""

from contextlib import closing
from importlib.util import find_spec

import numpy as np
import pytest

from cuedid_game.app.connecting import open_source
from cuedid_game.game.body import Stance
from cuedid_game.skeleton import Joint, Track, Tracking
from cuedid_game.sources.source import Scene, SourceError
from cuedid_game.sources.webcam.capture import given_model
from tests.real_data import real_data

pytestmark = pytest.mark.skipif(not (find_spec("mediapipe") and given_model()), reason="needs mediapipe and its model")


def excerpt(path, frames, height=432):
    """Part of a clip in which people come to a table one at a time, with their backs to the camera."""
    import cv2

    video = cv2.VideoCapture(str(real_data("webcam/one-by-one-person-detection.mp4")))
    video.set(cv2.CAP_PROP_POS_FRAMES, frames.start)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (768, height))
    for _ in frames:
        writer.write(video.read()[1][:height])
    writer.release()
    return path


def watch(path):
    frames = []
    with closing(open_source(f"webcam:{path}")) as source:
        while not source.exhausted:
            frames += filter(None, [source.poll(Scene())])
    return Track.from_frames(frames)


def test_two_people_get_two_ids_and_the_table_gets_none(tmp_path):
    track = watch(excerpt(tmp_path / "visits é.avi", range(160, 280)))
    first, empty, second = track.tracking_ids[5:25], track.tracking_ids[40:65], track.tracking_ids[85:]
    assert np.diff(track.times) == pytest.approx(0.1)
    assert (len(track), len(set(first)), len(set(second)), empty.max()) == (120, 1, 1, 0)
    assert 0 < first[0] < second[0]
    joints = track.joints[-1]
    assert 1.4 < Stance.measure(joints).height_m < 1.9
    assert joints[Joint.HEAD, 1] > joints[Joint.SPINE_BASE, 1] > joints[Joint.ANKLE_LEFT, 1]
    assert joints[Joint.SHOULDER_RIGHT, 0] < joints[Joint.SHOULDER_LEFT, 0]  # as they face away
    assert [path.name for path in tmp_path.iterdir()] == ["visits é.avi"]


def test_an_upper_body_is_enough(tmp_path):
    track = watch(excerpt(tmp_path / "upper.avi", range(260, 290), height=256))
    assert track.tracking_ids[5:].all()
    assert (track.states[5:, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]] == Tracking.UNSEEN).all()
    assert 1.3 < Stance.measure(track.joints[-1]).height_m < 1.9


def test_a_file_that_is_no_video_is_refused(tmp_path):
    (tmp_path / "notes.mp4").write_text("notes")
    with pytest.raises(SourceError, match="not a video"):
        watch(tmp_path / "notes.mp4")
