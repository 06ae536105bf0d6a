"""The walk-by mode as its window shows it, with simulated walkers."""

import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from cuedid_game.app.library import Library
from cuedid_game.app.station import Station
from cuedid_game.app.study import read_study
from cuedid_game.app.walk.enrolment import Enrolment
from cuedid_game.app.walk.watching import Watch
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import PlayMode
from cuedid_game.skeleton import SourceKind
from cuedid_game.sources.simulated.walkers import SimulatedWalkers
from cuedid_game.storage.erasure import forget


@contextmanager
def showing(folder, script):
    """Gives the station, and a function that runs it until a view meets a condition."""
    with Library(folder, read_study()) as library:
        station, clock = Station(library, script, PlayMode()), iter(range(20_000))

        def until(condition):
            while not condition(view := station.update(next(clock) / 10)):
                library.submit(time.time).result()
                library.think(time.time).result()
            return view

        yield station, until
        station.close()


def press(choices, label):
    next(choice for choice in choices if choice.label.startswith(label)).act()


def titled(title):
    return lambda view: view.page and view.page.title == title


def shows(text):
    return lambda view: any(text in figure.label for figure in view.figures)


def test_a_labelled_run_is_learnt_only_with_consent_and_a_forgotten_walker_goes_unnamed(tmp_path):
    events = []
    watch = Watch(lambda _: SimulatedWalkers([1], day=1, rounds=None, heading_deg=90), "sim", events.append)
    with showing(tmp_path, watch) as (station, until):
        store = station.library.store
        for answer, n_people in (("No", 0), ("They agree", 1)):
            view = until(lambda view: view.panel and view.panel.choices and not view.page)
            assert view.notice.text.startswith("Walk-by recognition is on") and view.by_pointer
            press(view.panel.choices, "Label #1")
            until(titled("Who was run 1?")).page.on_name("Ada")
            press(until(titled("Does Ada agree?")).page.choices, answer)
            if answer == "No":
                press(until(titled("Not stored")).page.choices, "OK")
            else:
                until(shows("Ada"))
            assert len(store.people.all()) == len(store.sessions.all()) == n_people
        forget(store, store.people.get("Ada").id)
        until(lambda view: view.notice and "nobody is enrolled" in view.notice.text)
        n_events = len(events)
        until(lambda _: len(events) > n_events + 2)
        assert {event.person for event in events[n_events:]} == {None}


class Shadowed(SimulatedWalkers):
    """Someone else is in view during the first pass."""

    kind = SourceKind.KINECT

    def poll(self, scene):
        frame = super().poll(scene)
        others = tuple(replace(body, tracking_id=999) for body in frame.bodies if body.tracking_id == 1)
        return replace(frame, bodies=frame.bodies + others)


def test_enrolment_leaves_out_passes_in_company_and_asks_before_it_stores(tmp_path):
    enrolment = Enrolment(lambda _: Shadowed([1], day=1, rounds=None), "sim", "Ada", consented=True)
    with showing(tmp_path, enrolment) as (station, until):
        until(lambda view: view.notice and view.notice.text.startswith("Someone else"))
        press(until(titled("Was that always Ada?")).page.choices, "No")
        with pytest.raises(CuedIdError, match="Nothing was stored"):
            until(lambda _: station.done)
        assert not station.library.store.path.exists()
    with showing(tmp_path, enrolment) as (station, until):
        press(until(titled("Was that always Ada?")).page.choices, "Yes")
        until(lambda _: station.done)
        stored = {
            int(station.library.store.recordings.load(ref).track.tracking_ids[0]) for ref in station.result.sessions
        }
        assert station.result.seconds >= 20 and min(stored) == 2 and 999 not in stored
