"""The game as a player meets it: the attract screen, the menu and all that follows from it."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from cuedid_game.app.connecting import OFFERS, QUESTION, Connector
from cuedid_game.app.dialogue import Idle
from cuedid_game.app.flows.visit import join, play, play_as_guest
from cuedid_game.app.loop import Script
from cuedid_game.app.station import Station
from cuedid_game.app.view import Mood, Page
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import Arms, Posture
from cuedid_game.sources.source import SourceError

INVITATION = "Step up to play. This game can tell who you are from how you move."
GUEST = "A guest game recognises nobody and keeps nothing."
TRAINED = f"Play, and I'll work out who you are from how you move.\n{GUEST}"
UNTRAINED = f"Enrol, and I'll learn to know you by how you move.\n{GUEST}"
TROUBLE_S = 5.0

MODE_ROWS: dict[str, dict[str, dict[str, object]]] = {
    "Body": {posture.replace("-", " ").capitalize(): {"posture": posture} for posture in Posture},
    "Arms": {arms.capitalize(): {"arms": arms} for arms in Arms},
    "Speed": {"Normal": {"slow": False}, "Slow": {"slow": True}},
}


def kiosk(station: Station, connector: Connector, spec: str | None = None) -> Script[None]:
    """Serve one player after another, for as long as the source lasts."""
    yield from connector.connect(station, spec)
    lingering = None
    while not station.source.exhausted:
        try:
            station.prepare_model()
            yield from _attract(station, lingering)
            lingering = station.loop.player
            with suppress(Idle):
                while (yield from _menu(station, connector)) and not station.dialogue.has_left(lingering):
                    station.presenter.forget()
        except SourceError as error:
            station.loop.use(None)
            yield from station.ask(Page("The sensor stopped", str(error), mood=Mood.TROUBLE), seconds=TROUBLE_S)
            yield from connector.connect(station)
            lingering = None
        except CuedIdError as error:  # a full disk, say, or the player being erased from another terminal
            yield from station.ask(Page("That didn't work", str(error), mood=Mood.TROUBLE), seconds=TROUBLE_S)
            lingering = None
        station.forget_player()
    yield from station.tell_finished()


def _attract(station: Station, lingering: int | None) -> Script[None]:
    """Wait for someone new to step up, or for the ``lingering`` player to press Start."""

    def text() -> str | None:
        if station.source.exhausted or station.loop.player not in (None, lingering):
            return None
        return station.source.trouble.text if station.source.trouble else INVITATION

    while shown := text():
        page = Page("CuedId", shown, mood=Mood.ATTRACT)
        question = station.ask(page, {"Start": True}, seconds=math.inf, until=lambda: text() != shown, can_leave=False)
        if (yield from question):
            return


def _menu(station: Station, connector: Connector) -> Script[bool]:
    """Offer everything once. False means that nobody chose."""
    trained = yield from station.do(station.store.galleries.has, station.source.kind)
    options: dict[str, Callable[[Station], Script]] = {"Play": play} if trained else {}
    options |= {"Enrol": join, "Guest game": play_as_guest, "Play mode": _choose_mode}
    change_source = partial(_change_source, connector=connector)
    if not station.source.kind.is_sensor:  # with a sensor, a passer-by must not be able to switch it off
        options["Source"] = change_source
    page, operator = Page("Ready?", TRAINED if trained else UNTRAINED), {"Change the source": change_source}
    question = station.ask(page, options, operator=operator, until=lambda: station.source.exhausted, can_leave=False)
    if chosen := (yield from question):
        yield from chosen(station)
    return chosen is not None


def _choose_mode(station: Station) -> Script[None]:
    while True:
        choices = []
        for row, changes in MODE_ROWS.items():
            for label, change in changes.items():
                mode = station.mode.model_copy(update=change)
                choices.append(station.dialogue.choice(label, mode, mode == station.mode, row))
        chosen = yield from station.ask(Page("Play your way", choices=tuple(choices)), {"Done": None})
        if chosen is None:
            return
        station.choose_mode(chosen)


def _change_source(station: Station, connector: Connector) -> Script[None]:
    if spec := (yield from station.ask(Page(QUESTION), {**OFFERS, "Back": None})):
        yield from connector.connect(station, spec)
