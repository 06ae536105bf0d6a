"""mediapipe on a real video. These tests need the webcam extra, and CUEDID_POSE_MODEL (see docs/sources.md)."""

import shutil
import subprocess
from contextlib import closing
from importlib.util import find_spec

import numpy as np
import pytest

from cuedid_game.app.connecting import open_source
from cuedid_game.app.doctor import examine
from cuedid_game.game.body import Stance
from cuedid_game.game.lock import BodyLock
from cuedid_game.skeleton import Joint, Track, Tracking, project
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
    return Track.from_frames(frames_of(path))


def frames_of(path):
    frames = []
    with closing(open_source(f"webcam:{path}")) as source:
        while not source.exhausted:
            frames += filter(None, [source.poll(Scene())])
    return frames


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


def converted(path, *arguments):
    """Make a video with ffmpeg. In the arguments, V stands for the real one."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    real = real_data("webcam/one-by-one-person-detection.mp4")
    subprocess.run(["ffmpeg", "-v", "error", *(real if one == "V" else one for one in arguments), path], check=True)
    return path


SECOND = ("-ss", "30", "-t", "1", "-i", "V")


def test_the_person_in_the_middle_is_followed_though_one_at_the_edge_came_first(tmp_path):
    inputs = ("-ss", "22", "-t", "4", "-i", "V", "-ss", "95", "-t", "4", "-i", "V")
    path = converted(tmp_path / "two.mp4", *inputs, "-filter_complex", "[1]crop=170:432:370:0[b];[0][b]overlay=10:0")
    lock = BodyLock()
    track = Track.from_frames([lock.follow(frame, hold=False) for frame in frames_of(path)])
    asides = np.abs(project(track.joints[track.tracking_ids > 0, Joint.SPINE_MID])[:, 0])
    assert asides[0] > 0.4 > 0.2 > asides[-10:].max()


def test_the_doctor_says_that_a_picture_is_on_its_side_and_its_cure_works(tmp_path):
    path = converted(tmp_path / "side.mp4", *SECOND, "-vf", "transpose=1")
    message = next(one.message for one in examine(tmp_path, f"webcam:{path}", None) if one.name == "floor")
    assert message.startswith("The picture is on its side.")
    assert message.endswith(f"--source webcam:{path},turn=270")
    joints = watch(f"{path},turn=270,mirror").joints[-1]
    assert joints[Joint.HEAD, 1] > joints[Joint.ANKLE_LEFT, 1] + 1
    assert joints[Joint.SPINE_MID, 0] > 0.1  # Unmirrored, they stand at -0.3.


def test_a_stream_without_times_is_refused(tmp_path):
    with pytest.raises(SourceError, match="does not say when"):
        watch(converted(tmp_path / "raw.h264", *SECOND, "-c:v", "libx264", "-f", "h264"))


def test_pictures_that_a_container_leaves_undated_keep_the_pace(tmp_path):
    track = watch(converted(tmp_path / "b.avi", *SECOND, "-c:v", "libx264", "-bf", "2"))
    assert np.diff(track.times) == pytest.approx([0.1] * 9)


def test_someone_who_looks_small_through_a_wide_lens_is_the_player(tmp_path):
    path = converted(tmp_path / "wide.mp4", *SECOND, "-vf", "pad=1920:1080:576:324:gray,scale=960:540")
    (body,) = BodyLock().follow(frames_of(path)[-1]).bodies
    assert body.joints[Joint.SPINE_MID, 2] > 4.6
