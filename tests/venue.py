"""A room in which simulated players come and go, and a visitor who works a station's screens."""

from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial

from cuedid_game.app.admission import consent_now
from cuedid_game.app.connecting import Connector
from cuedid_game.app.flows.kiosk import kiosk
from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.app.station import Orders, Station
from cuedid_game.app.study import Study, read_cues
from cuedid_game.game.protocol import CONSENT, Protocol
from cuedid_game.game.records import Camera, Header
from cuedid_game.skeleton import Frame, SourceKind
from cuedid_game.sources.registry import KINECT, POINTER, WEBCAM
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.storage.store import Store
from cuedid_game.texts import language, set_language


class Room:
    """Passes simulated players off as a Kinect's, so that the rules for real people's data apply."""

    kind, camera, live, exhausted, trouble = SourceKind.KINECT, Camera(), False, False, None

    def __init__(self):
        self.player, self.bystanders, self.fault, self.time_s = None, (), None, 0.0

    def enter(self, seed, day=1, **options):
        self.player = SimulatedPlayer(seed, day, start_s=self.time_s + 1 / 30, **options)

    def poll(self, scene):
        if fault := self.fault:
            self.fault = None
            raise fault
        frame = self.player.poll(scene) if self.player else Frame(self.time_s + 1 / 30)
        self.time_s = frame.time_s
        return replace(frame, bodies=(*self.bystanders, *frame.bodies))

    def close(self):
        pass


class Visitor:
    def __init__(self, station, room):
        self.station, self.room, self.store = station, room, station.store
        self.now_s = 0.0
        self.advance(self.now_s)

    def advance(self, now_s):
        """One frame of the screen, with no time passing while the store or a model is at work."""
        self.view = self.station.update(now_s)
        self.station.loop.submit(int).result()
        self.station.loop.submit_slow(int).result()

    def until(self, condition, seconds=400):
        ends_s = self.now_s + seconds
        while not condition(self.view):
            assert self.now_s < ends_s, f"stuck at {self.view.page or self.view.notice}"
            self.now_s += 0.1
            self.advance(self.now_s)
        return self.view

    def page(self, title):
        return self.until(lambda view: view.page and view.page.title.startswith(title)).page

    def greeted(self, name):
        """Wait for the greeting within play."""
        return self.until(lambda view: view.arcade and getattr(view.arcade.headline, "title", "") == f"Hello, {name}!")

    def results(self):
        return self.until(lambda view: view.page and view.page.title.endswith("points")).page

    def stop(self):
        self.act(self.view.back)
        self.press("Paused", "Stop")

    def short_round(self):
        """Stop the round after its first hit. Gives the results."""
        hits = self.until(lambda view: view.arcade and not view.page).arcade.score.n_hits
        self.until(lambda view: view.arcade.score.n_hits > hits)
        self.stop()
        return self.results()

    def press(self, title, label):
        self.act(next(choice.act for choice in self.page(title).choices if choice.label.startswith(label)))

    def operate(self, label):
        self.act(next(choice.act for choice in self.view.panel.choices if choice.label == label))

    def type(self, name):
        self.act(partial(self.page("What's your name").on_name, name))

    def act(self, action):
        action()
        self.advance(self.now_s)


@contextmanager
def visiting(folder, flow=None, opener=None, events=None, **protocol):
    """A kiosk, or with a ``flow`` that takes a ``connector``, a station under an operator's command."""
    room = Room()
    connector = Connector(opener or (lambda spec: room), offers=lambda walkers: [POINTER, WEBCAM, KINECT])
    study, orders = Study(Protocol(seed=0, **protocol), read_cues()), Orders(attended=flow is not None)
    with Station(Store(folder), study, partial(flow or kiosk, connector=connector), orders, events) as station:
        yield Visitor(station, room)


_enrolment = cache(simulated_enrolment)


def played(seed, day=0, kind=SourceKind.KINECT, mode=None):
    """A simulated player's enrolment, under a new id, as if from this kind of source."""
    session = _enrolment(seed, day, mode)
    return replace(session, header=Header(**session.header.model_dump(exclude={"id"}) | {"source": kind}))


def enrol_directly(folder, names, kind=SourceKind.KINECT):
    """Enrol ``names`` as the simulated players 1, 2 and so on. Gives their ids."""
    ids = []
    with Store(folder) as store:
        for seed, name in enumerate(names, 1):
            ids.append(store.people.add(name, consent_now(CONSENT)).id)
            store.recordings.save(played(seed, kind=kind), ids[-1])
    return ids


@contextmanager
def speaking(code=None):
    """Put the screen's language back afterwards."""
    before = language()
    set_language(code or before)
    try:
        yield
    finally:
        set_language(before)
