"""A room in which simulated players come and go, and a visitor who works a station's screens."""

import time
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial

from cuedid_game.app.connecting import Connector
from cuedid_game.app.consent import consent_now
from cuedid_game.app.kiosk import kiosk
from cuedid_game.app.library import Library
from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.app.station import Station
from cuedid_game.app.study import Study, read_cues
from cuedid_game.game.protocol import CONSENT, PlayMode, Protocol
from cuedid_game.game.records import Camera, Header
from cuedid_game.skeleton import Frame, SourceKind
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.storage.store import Store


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
        self.station, self.room, self.store = station, room, station.library.store
        self.now_s, self.advance, station.dress = 0.0, station.update, self._look
        self.advance(self.now_s)

    def _look(self, view):
        self.view = view
        return view

    def until(self, condition, seconds=400):
        ends_s = self.now_s + seconds
        while not condition(self.view):
            assert self.now_s < ends_s, f"stuck at {self.view.page or self.view.notice}"
            if self.view.page and self.view.page.title == "One moment…":
                time.sleep(0.002)
            else:
                self.now_s += 0.1
            self.advance(self.now_s)
        return self.view

    def page(self, title):
        return self.until(lambda view: view.page and view.page.title.startswith(title)).page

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
def visiting(folder, script=None, opener=None, **protocol):
    room = Room()
    connector = Connector(opener or (lambda spec: room))
    with Library(folder, Study(Protocol(seed=0, **protocol), read_cues())) as library:
        station = Station(library, script(connector) if script else partial(kiosk, connector=connector), PlayMode())
        try:
            yield Visitor(station, room)
        finally:
            station.close()


_enrolment = cache(simulated_enrolment)


def enrol_directly(folder, names, kind=SourceKind.KINECT):
    """Enrol ``names`` as the simulated players 1, 2 and so on. Gives their ids."""
    ids = []
    with Store(folder) as store:
        for seed, name in enumerate(names, 1):
            session = _enrolment(seed)
            header = Header(**session.header.model_dump(exclude={"id"}) | {"source": kind})
            ids.append(store.people.add(name, consent_now(CONSENT)).id)
            store.recordings.save(replace(session, header=header), ids[-1])
    return ids
