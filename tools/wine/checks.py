"""The Kinect source through the real pykinect2 and comtypes. Run with ``python -m tools.wine``."""

import ctypes
import json
import os
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from typer.testing import CliRunner

from cuedid_game.app.connecting import open_source
from cuedid_game.app.feed import Feed
from cuedid_game.cli.main import app
from cuedid_game.game.rules import LONGEST_GAP_S
from cuedid_game.skeleton import Body, Frame, Joint, Tracking
from cuedid_game.sources import kinect
from cuedid_game.sources.live import LiveSource, Worker
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.simulated.sensor import Sensor
from cuedid_game.sources.source import Scene
from cuedid_game.storage.store import Store
from tests.sources.clocks import Inline, ManualClock
from tools.wine.fake import FakeKinect, read_running_fake

POLL = LiveSource.poll


@pytest.fixture
def fake(monkeypatch):
    """A plugged-in sensor, read in this process. Afterwards it must be closed, with every object released once."""
    monkeypatch.setattr(kinect, "Worker", lambda work: Inline(work()))
    fake = FakeKinect.load()
    ctypes.memset(ctypes.addressof(fake), 0, ctypes.sizeof(fake))
    fake.plugged = True
    yield fake
    assert (fake.is_open, fake.alive, fake.misuses) == (0, 0, 0)


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def source(fake, clock):
    source = kinect.kinect_source(lambda: Inline(kinect.read_kinect(clock=clock)), clock)
    yield source
    source.close()


@pytest.fixture
def watch(fake, source, clock):
    """Poll for some seconds, with the sensor showing ``player`` if there is one."""

    def watch(seconds, player=None):
        frames = []
        for _ in range(round(30 * seconds)):
            clock.advance(1 / 30)
            if player:
                fake.show(player.poll(Scene()))
            frames += iter(lambda: source.poll(Scene()), None)
        return frames

    return watch


def test_a_player_and_a_bystander_arrive_exactly(fake, source):
    shown = SimulatedPlayer(1, 0, sensor=Sensor(tilt_deg=8)).poll(Scene())
    bystander = replace(SimulatedPlayer(2, 0, place=(1.5, 4)).poll(Scene()).bodies[0], tracking_id=2**64 - 1)
    fake.show(replace(shown, bodies=(*shown.bodies, bystander)))
    frame = source.poll(Scene())
    for seen, body in zip(frame.bodies, (bystander, *shown.bodies), strict=True):
        assert seen.tracking_id == body.tracking_id
        assert np.array_equal(seen.joints, body.joints)
        assert np.array_equal(seen.states, body.states)
    assert frame.floor == pytest.approx(shown.floor)
    assert source.poll(Scene()) is None


def test_impossible_joints_and_a_missing_floor_are_not_passed_on(fake, source):
    joints = np.ones((25, 3))
    joints[Joint.HEAD, 0], joints[Joint.NECK, 2] = np.inf, -0.1
    fake.show(Frame(1.0, (Body(7, joints, np.full(25, Tracking.TRACKED)),)))
    frame = source.poll(Scene())
    assert np.flatnonzero(frame.bodies[0].states == Tracking.UNSEEN).tolist() == [Joint.NECK, Joint.HEAD]
    assert frame.floor is None


def test_legs_below_the_view_arrive_as_guesses_and_reach_the_game_unseen(fake, source):
    fake.show(SimulatedPlayer(1, 0, place=(0, 1.3), sensor=Sensor(height_m=1.4)).poll(Scene()))
    assert fake.slots[-1].joints[Joint.ANKLE_LEFT].state == Tracking.INFERRED
    (body,) = next(Feed(source).frames(0, Scene)).bodies
    assert (body.states[Joint.ANKLE_LEFT], body.states[Joint.HEAD]) == (Tracking.UNSEEN, Tracking.TRACKED)


def test_one_failed_frame_is_skipped_and_restarts_are_given_their_cure(fake, source, watch):
    player = SimulatedPlayer(1, 0)
    watch(1, player)
    fake.failure = 0x80004005
    frames = watch(0.04, player)
    fake.failure = 0
    assert all(frame.signal for frame in frames + watch(1, player))
    for plugged in (False, True, False):
        fake.plugged = plugged
        watch(3, player)
    assert source.trouble == kinect.RESTARTING


def test_no_frame_is_lost_while_a_call_holds_pythons_lock():
    """A call through PyDLL holds the lock, as pygame's does while its window is dragged."""
    with closing(kinect.kinect_source(partial(Worker, read_running_fake))) as source:
        feed, frames = Feed(source), []
        while not frames:
            frames += [frame for frame in feed.frames(0, Scene) if frame.signal]
        ctypes.PyDLL("kernel32").Sleep(3000)
        while len(frames) < 120:
            frames += feed.frames(0, Scene)
    assert all(frame.bodies for frame in frames)
    assert np.diff([frame.time_s for frame in frames]).max() < LONGEST_GAP_S
    assert feed.lock.player == 1


def test_a_minute_of_frames_holds_only_the_sensor_and_its_reader(fake, watch):
    began = time.perf_counter()
    assert len(watch(60, SimulatedPlayer(1, 0))) == 1800
    print(f"\n{(time.perf_counter() - began) / 1.8:.2f} ms a frame, with the simulated player")
    assert fake.alive == 2


def test_no_sensor_is_told_and_one_plugged_in_later_is_found(fake, source, watch):
    fake.plugged = False
    frames = watch(kinect.FIRMWARE_S + 5)
    assert frames
    assert not any(frame.signal for frame in frames)
    assert source.trouble == kinect.NO_SENSOR
    fake.plugged = True
    assert watch(0.1, SimulatedPlayer(1, 0))[-1].bodies


def test_unplugging_gives_silence_and_replugging_resumes_on_the_same_clock(fake, source, watch):
    before = watch(2, SimulatedPlayer(1, 0, start_s=500))
    fake.plugged = False
    during = watch(3)
    assert source.trouble == kinect.UNPLUGGED
    fake.plugged = True
    after = watch(2, SimulatedPlayer(1, 0))
    assert not any(frame.signal or frame.bodies for frame in during)
    assert all(frame.signal and frame.bodies for frame in after)
    times = [frame.time_s for frame in before + during + after]
    assert np.diff(times).min() > 0
    assert times[-1] - times[0] == pytest.approx(7, abs=0.2)


def test_a_failing_driver_is_told_and_reopened(fake, source, watch):
    player = SimulatedPlayer(1, 0)
    watch(1, player)
    fake.failure = 0x80004005
    watch(3, player)
    assert "0x80004005" in str(source.trouble)
    fake.failure = 0
    assert watch(2, player)[-1].bodies


def test_opening_and_closing_leaks_nothing(fake):
    for _ in range(100):
        source = open_source("kinect")
        fake.show(SimulatedPlayer(1, 0).poll(Scene()))
        assert source.poll(Scene()).bodies
        source.close()


class Room:
    """A simulated player and a bystander before the fake sensor. The player has to see the screen."""

    def __init__(self, fake, seed, day, unplugged_s):
        self.fake, self.unplugged_s = fake, unplugged_s
        self.player, self.bystander = SimulatedPlayer(seed, day), SimulatedPlayer(9, 0, place=(1.2, 4.0), idle=True)
        self.behind_s = 0.0  # how far the player's clock is behind the game's, which counts silences in real time

    def poll(self, source, scene):
        flight = scene.flight and replace(
            scene.flight, start_s=scene.flight.start_s - self.behind_s, end_s=scene.flight.end_s - self.behind_s
        )
        shown = self.player.poll(replace(scene, flight=flight))
        self.fake.plugged = not self.unplugged_s[0] <= shown.time_s < self.unplugged_s[1]
        self.fake.show(replace(shown, bodies=shown.bodies + self.bystander.poll(Scene()).bodies))
        time.sleep(0 if self.fake.plugged else 1 / 30)
        frame = POLL(source, scene)
        if frame and frame.signal:
            self.behind_s = round(frame.time_s - shown.time_s, 2)
        return frame


@pytest.fixture
def cuedid(fake, monkeypatch, tmp_path):
    """Run a command on a `Room`."""

    def run(*arguments, seed=1, day=0, unplugged_s=(0, 0)):
        room = Room(fake, seed, day, unplugged_s)
        monkeypatch.setattr(LiveSource, "poll", lambda source, scene: room.poll(source, scene))
        result = CliRunner().invoke(app, [*arguments, "--data", str(tmp_path), "--json"], catch_exceptions=False)
        return json.loads(result.stdout)

    return run


def test_people_enrol_through_an_unplugging_and_are_identified(cuedid, tmp_path):
    live = ("--source", "kinect", "--headless")
    enrolled = cuedid("enroll", "Ada", "--consent", *live, seed=1, unplugged_s=(1.4, 1.9))
    assert (enrolled["source"], enrolled["responses"]) == ("kinect", 15)
    for name, seed in (("Ben", 2), ("Cleo", 3)):
        assert cuedid("enroll", name, "--consent", *live, seed=seed)["complete"]
    assert cuedid("identify", *live, seed=2, day=1)["person"] == "Ben"

    session = Store(tmp_path).recordings.load(enrolled["session"])
    assert session.trials[0].result == "void"
    assert np.nanmax(session.track.joints[:, Joint.HEAD, 2]) < 3.5  # The bystander is never stored.


def test_the_doctor_passes_a_working_sensor(cuedid):
    assert [check["status"] for check in cuedid("doctor")["checks"]] == ["ok"] * 8


@pytest.mark.parametrize(
    ("at_start", "message"),
    [("", kinect.NO_SDK), ("import os; os.add_dll_directory(os.environ['FAKE_KINECT_FOLDER'])", kinect.NO_SENSOR.text)],
    ids=["no SDK", "no sensor"],
)
def test_a_fresh_process_says_what_is_missing(tmp_path, at_start, message):
    (tmp_path / "sitecustomize.py").write_text(at_start)  # The sensor's own process must find the driver too.
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    arguments = ["enroll", "Ada", "--consent", "--headless", "--source", "kinect", "--data", tmp_path, "--json"]
    command = [sys.executable, "-m", "cuedid_game", *arguments]
    result = subprocess.run(command, env=environment, input="", capture_output=True, text=True)
    assert (result.returncode, json.loads(result.stdout)) == (1, {"error": message})
