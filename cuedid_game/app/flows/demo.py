"""The demo: simulated players enrol, the sensor is moved and tilted, and they are greeted. Its store is thrown away."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory

from cuedid_game.app.events import Events
from cuedid_game.app.flows.enrol import enrol
from cuedid_game.app.flows.identify import identify, verdict_page
from cuedid_game.app.loop import Script
from cuedid_game.app.station import Orders, Station
from cuedid_game.app.study import Study, read_cues
from cuedid_game.app.view import Page, View
from cuedid_game.game.protocol import Protocol
from cuedid_game.recognition.verdict import Outcome
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.simulated.sensor import Sensor
from cuedid_game.storage.store import Store
from cuedid_game.texts import _

CAST = {"Sim Red": 1, "Sim Green": 2, "Sim Blue": 3, "Sim Gold": 4}
STRANGER_SEED = 5
MOVED = Sensor(height_m=1.3, tilt_deg=-10.0, finds_floor=False)
"""Where the sensor is when they come back. It no longer finds the floor, so nothing tells the game of the change."""
SHOWN_ENROLLING_S = 4.5
SHOWN_SPEED = 1.3
HURRIED_SPEED = 50.0
TOLD_S = 2.5


@dataclass(frozen=True)
class Comeback:
    """One identification of the demo. ``player`` is None for the one who never enrolled."""

    player: str | None
    outcome: Outcome
    person: str | None
    probability: float
    cues: list[str]


@contextmanager
def demo_station(headless: bool = False, events: Events | None = None) -> Iterator[Station]:
    """A station that runs `demo` on a store of its own."""
    study = Study(Protocol(seed=0), read_cues())
    with (
        TemporaryDirectory(prefix="cuedid-demo-") as folder,
        Station(Store(folder), study, demo, Orders(headless=headless), events) as station,
    ):
        yield station


def watch_demo(station: Station) -> Script[None]:
    """Show the demo at another station."""
    with demo_station() as own:
        yield from station.hand_over(own)


def demo(station: Station) -> Script[list[Comeback]]:
    """Enrol the cast, then bring them and a stranger back on another day. A window shows one of each."""
    for name in CAST:
        yield from _enrol(station, name)
    station.loop.use(None)
    if not station.headless:
        text = _("It is {rise} cm higher and tilted by {tilt} degrees, and the game has not been told.")
        text = text.format(rise=round(100 * (MOVED.height_m - Sensor().height_m)), tilt=round(abs(MOVED.tilt_deg)))
        yield from station.ask(Page(_("The sensor is moved"), text), seconds=TOLD_S)
    comebacks = []
    for player, seed in [*list(CAST.items())[: None if station.headless else 1], (None, STRANGER_SEED)]:
        comebacks.append((yield from _identify(station, player, seed)))
    return comebacks


def _enrol(station: Station, name: str) -> Script[None]:
    """Enrol one of the cast. Only the first few seconds of the first are played at a speed to watch."""
    loop, place = station.loop, list(CAST).index(name) + 1
    loop.use(SimulatedPlayer(CAST[name], day=0))
    feed, hurry_s = loop.feed, loop.clock_s + (SHOWN_ENROLLING_S if place == 1 else 0)
    assert feed is not None
    text = _("{name}, {place} of {n}").format(name=name, place=place, n=len(CAST))

    def show(view: View) -> View:
        hurrying = View(banner=view.banner, page=Page(_("Enrolling simulated players"), text), by_pointer=True)
        return hurrying if feed.speed == HURRIED_SPEED else view

    with station.presenter.showing(show):
        for step in enrol(station, name, consent_by="self"):
            feed.speed = HURRIED_SPEED if loop.clock_s >= hurry_s else 1.0
            yield step


def _identify(station: Station, player: str | None, seed: int) -> Script[Comeback]:
    station.loop.use(SimulatedPlayer(seed, day=1, sensor=MOVED))
    assert station.loop.feed is not None
    station.loop.feed.speed = SHOWN_SPEED
    identified = yield from identify(station)
    assert identified is not None
    verdict, name = identified.verdict, identified.name
    if not station.headless:
        known = _("This was {name}, on another simulated day, after the sensor was moved.").format(name=player)
        text = known if player else _("This simulated player never enrolled.")
        yield from station.ask(replace(verdict_page(verdict, name), text=text), seconds=TOLD_S)
    return Comeback(player, verdict.outcome, name, verdict.probability, identified.live.session().cues_shown())
