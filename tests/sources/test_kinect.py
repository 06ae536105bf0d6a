"""The Kinect's logic, on a plain fake. tools/wine checks the layers beneath it."""

import ctypes
import sys
import sysconfig

import numpy as np
import pytest

from cuedid_game.app.connecting import open_source
from cuedid_game.skeleton import Frame
from cuedid_game.sources import kinect
from cuedid_game.sources.kinect import NO_FRAMES, NO_SENSOR, RESTARTING, STARTING, UNPLUGGED, UPDATING, kinect_source
from cuedid_game.sources.source import Scene, SourceError
from tests.sources.clocks import Inline, ManualClock


class Rig:
    """A device whose clock advances by ``step_s`` with each frame, and the source that reads it."""

    def __init__(self):
        self.plugged, self.broken, self.n_openings = True, False, 0
        self.time_s, self.step_s = 500.0, 1 / 30
        self.clock, self.frames = ManualClock(), []
        self.source = kinect_source(lambda: Inline(kinect.read_kinect(self, self.clock)), self.clock)

    def open(self):
        self.n_openings += 1

    def close(self):
        pass

    def is_available(self):
        if self.broken:
            raise OSError("code 0x80004005")
        return self.plugged

    def read(self):
        self.time_s += self.step_s
        return Frame(self.time_s)

    def run(self, seconds):
        """The signals of the frames that come in this time."""
        first = len(self.frames)
        for _ in range(round(seconds / 0.04)):
            self.clock.advance(0.04)
            self.frames += filter(None, [self.source.poll(Scene())])
        assert (np.diff([frame.time_s for frame in self.frames]) > 0).all()
        return {frame.signal for frame in self.frames[first:]}


def test_frames_keep_the_sensors_spacing():
    rig = Rig()
    assert rig.run(60) == {True}
    assert np.diff([frame.time_s for frame in rig.frames]) == pytest.approx(1 / 30)
    assert (rig.source.trouble, rig.n_openings) == (None, 1)


def test_an_absent_sensor_is_given_time_to_start_and_is_found_later():
    rig = Rig()
    rig.plugged = False
    assert (rig.run(2), rig.source.trouble) == ({False}, STARTING)
    assert (rig.run(60), rig.source.trouble, rig.n_openings) == ({False}, UPDATING, 1)
    assert (rig.run(10), rig.source.trouble) == ({False}, NO_SENSOR)
    rig.plugged = True
    assert (rig.run(1), rig.source.trouble) == ({True}, None)


def test_a_replugged_sensor_may_count_from_zero():
    rig = Rig()
    rig.run(1)
    rig.plugged = False
    assert (rig.run(20), rig.source.trouble, rig.n_openings) == ({False}, UNPLUGGED, 2)
    rig.plugged, rig.time_s = True, 0.0
    assert rig.run(1) == {True}
    assert rig.frames[-1].time_s == pytest.approx(22, abs=0.5)


def test_a_repeated_frame_is_silence():
    rig = Rig()
    rig.run(1)
    rig.step_s = 0
    assert (rig.run(1), rig.source.trouble) == ({False}, NO_FRAMES)


@pytest.mark.parametrize("leap_s", [-100, 3600])
def test_a_leap_of_the_sensors_clock_is_not_passed_on(leap_s):
    rig = Rig()
    rig.run(1)
    rig.time_s += leap_s
    rig.run(1)
    assert rig.frames[-1].time_s == pytest.approx(50 / 30, abs=0.05)


def test_a_failing_driver_is_named_and_reopened():
    rig = Rig()
    rig.run(1)
    rig.broken = True
    assert rig.run(3) == {False}
    assert "0x80004005" in str(rig.source.trouble)
    rig.broken = False
    rig.run(1.2)
    assert rig.run(1) == {True}


def test_one_failed_frame_is_skipped():
    rig = Rig()
    rig.run(1)
    rig.broken = True
    rig.run(0.1)
    rig.broken = False
    rig.run(5)
    assert ({frame.signal for frame in rig.frames}, rig.n_openings) == ({True}, 1)


def test_a_sensor_that_keeps_restarting_is_given_the_cure_for_that():
    rig, troubles = Rig(), []
    for running_s in (5, 12, 60):
        rig.plugged = True
        rig.run(running_s)
        rig.plugged = False
        rig.run(2)
        troubles.append(rig.source.trouble)
    assert troubles == [UNPLUGGED, RESTARTING, UNPLUGGED]


def no_library(name):
    raise FileNotFoundError(name)


@pytest.mark.parametrize(
    ("platform", "build", "load_library", "message"),
    [
        ("linux", "linux-x86_64", None, kinect.WRONG_PLATFORM),
        ("win32", "win32", None, kinect.WRONG_PYTHON),
        ("win32", "win-arm64", None, kinect.WRONG_PYTHON),
        ("win32", "win-amd64", no_library, kinect.NO_SDK),
        ("win32", "win-amd64", str, kinect.NO_PACKAGE),
    ],
)
def test_each_missing_piece_has_its_own_cure(monkeypatch, platform, build, load_library, message):
    with monkeypatch.context() as patch, pytest.raises(SourceError) as refusal:
        patch.setattr(sys, "platform", platform)
        patch.setattr(sysconfig, "get_platform", lambda: build)
        patch.setattr(ctypes, "WinDLL", load_library, raising=False)
        patch.setattr(kinect, "find_spec", lambda name: None)
        open_source("kinect")
    assert str(refusal.value) == message
