"""The walk-by mode as its window shows it, with simulated walkers."""

from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import pytest

from cuedid_game.app.flows.walk import watch
from cuedid_game.app.flows.walk_enrol import enrol_walk
from cuedid_game.app.station import Station
from cuedid_game.app.study import read_study
from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import SourceKind
from cuedid_game.sources.simulated.walkers import SimulatedWalkers
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.store import Store


@contextmanager
def showing(folder, walkers, flow):
    """Gives the station, and a function that runs it until a view meets a condition."""
    with Station(Store(folder), read_study(), flow) as station:
        station.loop.use(walkers)
        clock = iter(range(20_000))

        def until(condition):
            while not condition(view := station.update(next(clock) / 10)):
                station.loop.submit(int).result()
                station.loop.submit_slow(int).result()
            return view

        yield station, until


def press(choices, label):
    next(choice for choice in choices if choice.label.startswith(label)).act()


def titled(title):
    return lambda view: view.page and view.page.title == title


def shows(text):
    return lambda view: any(text in figure.label for figure in view.figures)


def test_a_labelled_run_is_learnt_only_with_consent_and_a_forgotten_walker_goes_unnamed(tmp_path):
    events = []
    walkers = SimulatedWalkers([1], day=1, rounds=None, heading_deg=90)
    with showing(tmp_path, walkers, partial(watch, report=events.append)) as (station, until):
        store = station.store
        for answer, n_people in (("No", 0), ("I agree", 1)):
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
    enrolment = partial(enrol_walk, name="Ada", consent_by="self")
    with showing(tmp_path, Shadowed([1], day=1, rounds=None), enrolment) as (station, until):
        until(lambda view: view.notice and view.notice.text.startswith("Someone else"))
        press(until(titled("Was that always Ada?")).page.choices, "No")
        with pytest.raises(CuedIdError, match="Nothing was stored"):
            until(lambda _: station.done)
        assert not station.store.path.exists()
    with showing(tmp_path, Shadowed([1], day=1, rounds=None), enrolment) as (station, until):
        press(until(titled("Was that always Ada?")).page.choices, "Yes")
        press(until(titled("I know your walk now, Ada!")).page.choices, "Done")
        until(lambda _: station.done)
        stored = {
            int(station.store.recordings.load(ref).track.tracking_ids[0])
            for ref in station.loop.result.admitted.sessions
        }
        assert station.loop.result.seconds >= 20 and min(stored) == 2 and 999 not in stored
