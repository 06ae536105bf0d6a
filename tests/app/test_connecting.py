"""Choosing a source, framing a webcam, and rooms with more in them than the player."""

from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from cuedid_game.app.connecting import Connector
from cuedid_game.app.flows import framing
from cuedid_game.app.flows.enrol import enrol
from cuedid_game.app.flows.walk_enrol import enrol_walk
from cuedid_game.app.station import Orders, Station
from cuedid_game.app.study import read_study
from cuedid_game.skeleton import Joint
from cuedid_game.sources.registry import POINTER, WEBCAM, Spec
from cuedid_game.sources.simulated.walkers import SimulatedWalkers
from cuedid_game.sources.source import SourceError
from cuedid_game.sources.webcam.capture import NO_CAMERA, Controls, Snapshot
from cuedid_game.sources.webcam.source import WebcamSource
from cuedid_game.storage.store import Store
from tests import figures
from tests.sources.clocks import ManualClock
from tests.sources.test_webcam import pose_of, standing
from tests.venue import Room, Visitor, visiting


class Cameras:
    """Stands in for the capture process of two cameras, of which those in ``broken`` give no picture."""

    def __init__(self, turned=0, broken=()):
        self.turned, self.broken, self.opened, self.clock = turned, broken, [], ManualClock()
        self.joints = standing()

    def open(self, text):
        self.opened.append(text)
        spec = Spec.parse(text)
        if spec.adapter is not WEBCAM:
            raise SourceError("No Kinect here.")
        options = WEBCAM.options.model_validate(spec.options)
        self.controls = Controls(options.turn, options.mirror)
        self.receive = self._messages(int(spec.detail or 0)).__next__
        return WebcamSource(lambda: self, self.controls, self.clock)

    def close(self):
        pass

    def _messages(self, number):
        yield {0: "Built-in", 1: "USB camera"}
        while True:
            self.clock.advance(0.1)
            yield NO_CAMERA if number in self.broken else self._snapshot()
            yield None

    def _snapshot(self):
        roll, joints = np.radians(self.turned + self.controls.turn), self.joints.copy()
        joints[:, :2] = joints[:, :2] @ [[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]]
        preview, self.controls.preview = np.zeros((36, 48, 3), np.uint8) if self.controls.preview else None, False
        return Snapshot(self.clock(), (640, 480), (pose_of(joints),), preview)


@contextmanager
def connecting(folder, opener, spec=None, offered=(POINTER, WEBCAM), **options):
    connector = Connector(opener, offers=lambda walkers: list(offered), **options)
    with Station(Store(folder), read_study(), partial(connector.connect, spec=spec), Orders(attended=False)) as station:
        yield Visitor(station, None)


def until_text(visitor, text):
    return visitor.until(lambda view: view.page and view.page.text.startswith(text), seconds=10).page


def test_a_webcam_is_chosen_framed_and_remembered_with_its_switches(tmp_path):
    cameras = Cameras(turned=90)
    with connecting(tmp_path, cameras.open) as visitor:
        assert [choice.label for choice in visitor.page("How would").choices] == ["Mouse", "Webcam"]
        visitor.press("How would", "Webcam")
        until_text(visitor, framing.TURNED[1])
        visitor.press("", "USB camera")
        assert until_text(visitor, framing.TURNED[1]).picture.shape == (36, 48, 3)
        visitor.press("", "Turn")
        until_text(visitor, framing.ALL_SEEN[1])
        visitor.press("", "Mirror")
        visitor.press("", "Done")
        visitor.until(lambda view: visitor.station.done)
        assert visitor.view.page is None
    assert (cameras.opened, cameras.controls.mirror) == (["kinect", "webcam", "webcam:1"], True)

    with connecting(tmp_path, cameras.open) as visitor:
        visitor.until(lambda view: visitor.station.done, seconds=framing.GLANCE_S + 2)
    assert cameras.opened[-1] == "webcam:1,turn=270,mirror=yes"


def test_a_remembered_camera_that_has_been_turned_waits_to_be_put_right(tmp_path):
    Store(tmp_path).set_setting("source", "webcam")
    with connecting(tmp_path, Cameras(turned=270).open) as visitor:
        visitor.until(lambda view: visitor.now_s > 20)
        assert visitor.view.page.text.startswith(framing.TURNED[1])


def test_framing_says_when_the_feet_are_out_of_the_picture(tmp_path):
    cameras = Cameras()
    cameras.joints = standing(0, 1.5, camera_height_m=1.4)
    with connecting(tmp_path, cameras.open, "webcam") as visitor:
        assert until_text(visitor, framing.NO_FEET[1])


def test_a_camera_that_cannot_be_read_offers_the_others(tmp_path):
    with connecting(tmp_path, Cameras(broken=[0]).open, "webcam") as visitor:
        until_text(visitor, NO_CAMERA.text)
        visitor.press("How would", "USB camera")
        assert until_text(visitor, framing.ALL_SEEN[1])


def test_a_webcam_is_offered_as_soon_as_it_can_work(tmp_path, monkeypatch):
    offered = [POINTER]
    monkeypatch.setattr("cuedid_game.app.connecting.WEBCAM", replace(WEBCAM, obstacle=lambda: "Plug one in."))
    with connecting(tmp_path, Cameras().open, offered=offered) as visitor:
        assert [choice.label for choice in until_text(visitor, "Plug one in.").choices] == ["Mouse"]
        offered.append(WEBCAM)
        visitor.until(lambda view: view.page and len(view.page.choices) == 2, seconds=5)


@pytest.mark.parametrize("allowed", [False, True])
def test_a_guard_decides_whether_a_source_in_trouble_is_given_up(tmp_path, allowed):
    def opener(spec):
        if spec == "kinect":
            raise SourceError("Unplugged.")
        return Room()

    def guard(station):
        yield
        return allowed

    Store(tmp_path).set_setting("source", "kinect")
    with connecting(tmp_path, opener, guard=guard) as visitor:
        visitor.press("How would", "Mouse")
        visitor.until(lambda view: visitor.now_s > 2)
        assert visitor.station.done == allowed


@pytest.mark.parametrize("head_start_s", [0, 10])
def test_a_dummy_that_was_there_first_leaves_the_enrolment_to_the_player(tmp_path, head_start_s):
    room = Room()
    noise, questions = np.random.default_rng(0), []

    def flow(station, connector):
        yield from connector.connect(station, "kinect")
        while station.loop.clock_s < head_start_s:
            yield
        room.enter(1, place=(0.5, 2.9))
        return (yield from enrol(station, "Ada", "self"))

    with visiting(tmp_path, flow, lambda spec: room) as visitor:
        while not visitor.station.done:
            joints = figures.standing(x=0, z=2.8) + noise.normal(0, 0.004, (25, 3))
            room.bystanders, visitor.now_s = (figures.body(joints, tracking_id=5),), visitor.now_s + 0.1
            visitor.advance(visitor.now_s)
            if visitor.view.page and visitor.view.page.choices:
                questions.append(visitor.view.page.title)
                visitor.press("Is this still Ada?", "Yes")
        enrolled = visitor.station.loop.result
    assert (enrolled.n_responses, len(questions) <= 1) == (15, True)
    assert np.nanmin(enrolled.session.track.joints[:, Joint.SPINE_BASE, 0]) > 0.25


def test_neither_a_dummy_nor_someone_who_shuffles_blocks_a_walk_enrolment(tmp_path):
    class Hall(SimulatedWalkers):
        def poll(self, scene):
            frame = super().poll(scene)
            shuffling = figures.standing(x=-1.5 + 0.15 * np.sin(3 * frame.time_s), z=4)
            others = figures.body(figures.standing(x=2, z=4.2), 998), figures.body(shuffling, 999)
            return replace(frame, bodies=(*others, *frame.bodies))

    def flow(station, connector):
        yield from connector.connect(station, "sim:1")
        yield from enrol_walk(station, "Ada", "self")

    with visiting(tmp_path, flow, lambda spec: Hall([1], day=0, rounds=None)) as visitor:
        assert visitor.page("I know your walk now")
