"""The webcam's geometry and logic, on made-up poses. test_webcam_video.py runs mediapipe itself."""

import hashlib
import sys
from collections import deque
from itertools import islice
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from cuedid_game.game.lock import BodyLock
from cuedid_game.skeleton import Frame, Joint, Tracking, project
from cuedid_game.sources.live import HUNG_S
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.simulated.sensor import Sensor
from cuedid_game.sources.source import Scene, SourceError
from cuedid_game.sources.webcam import capture
from cuedid_game.sources.webcam.capture import (
    ASKING,
    MODEL_VARIABLE,
    NO_CAMERA,
    STARTING,
    Controls,
    Snapshot,
    fetch_model,
    given_model,
)
from cuedid_game.sources.webcam.landmarks import Follower, Pose, camera_of
from cuedid_game.sources.webcam.source import WebcamSource
from tests.sources.clocks import ManualClock

CAMERA = camera_of(640, 480)
# The joint at which each of mediapipe's landmarks is put.
LANDMARKS = [Joint.HEAD] * 11 + [4, 8, 5, 9, 6, 10, 7, 11, 7, 11, 22, 24, 12, 16, 13, 17, 14, 18, 14, 18, 15, 19]


def standing(x_m=0.4, z_m=3.0, camera_height_m=1.0):
    player = SimulatedPlayer(1, 0, place=(x_m, z_m), sensor=Sensor(camera_height_m, noise=0))
    return player.poll(Scene()).bodies[0].joints


def pose_of(joints, visibility=1.0):
    """What mediapipe would report: the player's right is on the left of an unflipped picture, and y points down."""
    points = joints[LANDMARKS].astype(float)
    image = 0.5 - project(points) / (2 * CAMERA.half_width, 2 * CAMERA.half_height)
    return Pose(image, (points - joints[Joint.SPINE_BASE]) * (-1, -1, 1), np.full(33, visibility))


def follow(poses):
    follower = Follower()
    frames = [follower.frame(number / 30, (640, 480), [pose] if pose else []) for number, pose in enumerate(poses)]
    return [frame.bodies[0] if frame.bodies else None for frame in frames]


def test_a_body_is_put_back_where_it_stood():
    joints = standing()
    body = follow([pose_of(joints)] * 3)[-1]
    measured = [0, 3, 4, 5, 6, 8, 9, 10, *range(12, 20)]
    assert body.joints[measured] == pytest.approx(joints[measured], abs=1e-4)
    assert np.linalg.norm(body.joints - joints, axis=1).max() < 0.07
    assert (body.states == Tracking.TRACKED).all()


def test_close_up_the_legs_are_unseen_and_the_distance_is_still_right():
    joints = standing(0, 1.5, camera_height_m=1.4)
    body = follow([pose_of(joints)] * 3)[-1]
    assert np.flatnonzero(body.states == Tracking.UNSEEN).tolist() == [13, 14, 15, 17, 18, 19]
    assert body.joints[Joint.HEAD] == pytest.approx(joints[Joint.HEAD], abs=1e-4)


@pytest.mark.parametrize(
    "poses",
    [[pose_of(standing(), visibility=0.4)] * 5, [pose_of(standing(z_m=12))] * 5, [pose_of(standing())] * 2],
    ids=["doubtful", "tiny", "fleeting"],
)
def test_a_phantom_is_nobody(poses):
    assert not any(follow(poses))


@pytest.mark.parametrize(
    ("n_missing", "place", "tracking_id"), [(3, (0.5, 3.1), 1), (15, (0.4, 3), 2), (0, (-0.4, 3), 2), (0, (0.3, 2), 2)]
)
def test_the_id_changes_whenever_the_person_may_have(n_missing, place, tracking_id):
    bodies = follow([pose_of(standing())] * 3 + [None] * n_missing + [pose_of(standing(*place))] * 3)
    assert (bodies[2].tracking_id, bodies[-1].tracking_id) == (1, tracking_id)


def test_two_people_keep_their_ids_in_any_order_and_one_found_twice_is_one():
    follower, left, right = Follower(), pose_of(standing(-0.6)), pose_of(standing(0.6))
    for number, poses in enumerate([(left, right), (right, left)] * 2 + [(right, right, left)]):
        bodies = follower.frame(number / 30, (640, 480), poses).bodies
    assert [(body.tracking_id, round(float(body.joints[0, 0]), 1)) for body in bodies] == [(2, 0.6), (1, -0.6)]


def test_a_child_before_a_wide_lens_seems_far_away_and_is_still_the_player():
    body = follow([pose_of(standing(0.3, 9))] * 3)[-1]
    assert BodyLock().follow(Frame(0, (body,))).bodies == (body,)


@pytest.fixture
def opencv(monkeypatch):
    opencv, lister = Mock(), Mock()
    lister.enumerate_cameras.return_value = [SimpleNamespace(index=2, name="USB"), SimpleNamespace(index=0, name="Lid")]
    monkeypatch.setitem(sys.modules, "cv2", opencv)
    monkeypatch.setitem(sys.modules, "cv2_enumerate_cameras", lister)
    monkeypatch.setattr(capture, "_RETRY_S", 0)
    return opencv


def test_the_cameras_are_listed_and_an_empty_first_read_is_forgiven(opencv):
    opencv.VideoCapture().read.side_effect = [(False, None), (True, "first")]
    cameras, (_, first) = islice(capture._camera(0), 2)
    assert (list(cameras.items()), first) == ([(0, "Lid"), (2, "USB")], "first")
    opencv.VideoCapture().set.assert_called_once_with(opencv.CAP_PROP_BUFFERSIZE, 2)


@pytest.mark.parametrize(("platform", "trouble"), [("darwin", ASKING), ("linux", NO_CAMERA)])
def test_a_mac_is_given_time_to_ask_for_permission(opencv, monkeypatch, platform, trouble):
    opencv.VideoCapture().isOpened.return_value = False
    monkeypatch.setattr(capture, "sys", SimpleNamespace(platform=platform))
    assert list(islice(capture._camera(0), 2))[1] == trouble


def test_a_camera_that_stops_is_released_and_opened_again(opencv):
    opencv.VideoCapture().read.side_effect = [(True, "first"), *[(False, None)] * 20, (True, "second")]
    _, (_, first), trouble, _, (_, second) = islice(capture._camera(0), 5)
    assert (first, trouble, second) == ("first", NO_CAMERA, "second")
    assert opencv.VideoCapture().release.call_count == 1


class Rig:
    """Stands in for the capture process."""

    def __init__(self):
        self.messages, self.n_closed, self.clock = deque(), 0, ManualClock()
        self.source = WebcamSource(lambda: self, Controls(), self.clock)

    def receive(self):
        message = self.messages.popleft() if self.messages else None
        if isinstance(message, Exception):
            raise message
        return message

    def close(self):
        self.n_closed += 1

    def after(self, seconds, message=None):
        self.clock.advance(seconds)
        self.messages.append(message)
        return self.source.poll(Scene())


def test_a_camera_starts_fails_and_comes_back():
    rig = Rig()
    assert (rig.after(1).signal, rig.source.trouble) == (False, STARTING)
    assert (rig.after(1, Snapshot(0, (1280, 720))).signal, rig.source.trouble) == (True, None)
    assert rig.source.camera.half_width / rig.source.camera.half_height == pytest.approx(16 / 9)
    assert rig.after(0.1) is None
    assert (rig.after(1).signal, rig.source.trouble) == (False, NO_CAMERA)
    assert rig.after(1, Snapshot(9, (1280, 720))).time_s == pytest.approx(4.1)


@pytest.mark.parametrize(("seconds", "message"), [(1, EOFError()), (HUNG_S + 1, None)], ids=["crash", "hang"])
def test_a_dead_process_is_replaced(seconds, message):
    rig = Rig()
    rig.after(1, Snapshot(5, (640, 480)))
    assert (rig.after(seconds, message).signal, rig.n_closed) == (False, 1)
    assert rig.after(1, Snapshot(0, (640, 480))).signal


def test_a_process_that_never_worked_is_an_error():
    with pytest.raises(SourceError, match="crashed as it started"):
        Rig().after(1, EOFError())


@pytest.fixture
def published(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "truststore", Mock())
    (tmp_path / "published").write_bytes(b"weights")
    return {"url": (tmp_path / "published").as_uri(), "sha256": hashlib.sha256(b"weights").hexdigest()}


def test_the_model_is_fetched_once_and_again_if_damaged(tmp_path, published):
    kept = tmp_path / "cache" / "model"
    assert fetch_model(kept, **published) == b"weights"
    kept.write_bytes(b"wei")
    assert fetch_model(kept, **published) == b"weights"
    (tmp_path / "published").unlink()
    assert fetch_model(kept, **published) == b"weights"


def test_a_wrong_or_failed_download_is_not_kept(tmp_path, published):
    (tmp_path / "published").write_bytes(b"a login page")
    with pytest.raises(SourceError, match="arrived damaged"):
        fetch_model(tmp_path / "model", **published)
    (tmp_path / "published").unlink()
    with pytest.raises(SourceError, match=f"could not be downloaded.*{MODEL_VARIABLE}"):
        fetch_model(tmp_path / "model", **published)
    assert not list(tmp_path.iterdir())


def test_a_model_named_but_missing_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv(MODEL_VARIABLE, str(tmp_path / "absent.task"))
    with pytest.raises(SourceError, match="not a file"):
        given_model()
