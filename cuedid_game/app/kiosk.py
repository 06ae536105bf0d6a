"""The game as a player meets it: the attract screen, the menu and all that follows from it."""

from collections.abc import Callable
from functools import partial

from cuedid_game.app.connecting import OFFERS, QUESTION, Connector
from cuedid_game.app.greeting import greet, join, play_rounds
from cuedid_game.app.identification import identify
from cuedid_game.app.station import Script, Station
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
    station.unattended, usual_mode, lingering = True, station.mode, None
    while not station.source.exhausted:
        try:
            station.mode = usual_mode
            station.library.model(station.source.kind)
            yield from _attract(station, lingering)
            player = station.player
            while (yield from _menu(station, connector)) and not station.has_left(player):
                station.forget_player()
            lingering = player
        except SourceError as error:
            station.use(None)
            yield from station.ask(Page("The sensor stopped", str(error), mood=Mood.TROUBLE), seconds=TROUBLE_S)
            yield from connector.connect(station, station.source_spec)
            lingering = None
        except CuedIdError as error:  # a full disk, say, or the player being erased from another terminal
            yield from station.ask(Page("That didn't work", str(error), mood=Mood.TROUBLE), seconds=TROUBLE_S)
        station.forget_player()


def _attract(station: Station, lingering: int | None) -> Script[None]:
    """Wait for someone new to step up, or for the ``lingering`` player to press Start."""

    def text() -> str | None:
        if station.source.exhausted or station.player not in (None, lingering):
            return None
        return station.source.trouble.text if station.source.trouble else INVITATION

    while shown := text():
        page = Page("CuedId", shown, mood=Mood.ATTRACT)
        if (yield from station.ask(page, {"Start": True}, until=lambda: text() != shown, can_leave=False)):
            return


def _menu(station: Station, connector: Connector) -> Script[bool]:
    """Offer everything once. False means that nobody chose."""
    trained = yield from station.do(station.library.store.galleries.has_responses, station.source.kind)
    options: dict[str, Callable[[Station], Script]] = {"Play": _play} if trained else {}
    options |= {"Enrol": join, "Guest game": play_rounds, "Play mode": _choose_mode}
    change_source = partial(_change_source, connector=connector)
    if not station.source.kind.is_sensor:  # with a sensor, a passer-by must not be able to switch it off
        options["Source"] = change_source
    page = Page("Ready?", TRAINED if trained else UNTRAINED)
    chosen = yield from station.ask(page, options, operator={"Change the source": change_source}, can_leave=False)
    if chosen:
        yield from chosen(station)
    return chosen is not None


def _play(station: Station) -> Script[None]:
    if identified := (yield from identify(station)):
        yield from greet(station, identified)


def _choose_mode(station: Station) -> Script[None]:
    while True:
        choices = []
        for row, changes in MODE_ROWS.items():
            for label, change in changes.items():
                mode = station.mode.model_copy(update=change)
                choices.append(station.answer(label, mode, mode == station.mode, row))
        chosen = yield from station.ask(Page("Play your way", choices=tuple(choices)), {"Done": None})
        if chosen is None:
            return
        station.mode = chosen


def _change_source(station: Station, connector: Connector) -> Script[None]:
    if spec := (yield from station.ask(Page(QUESTION), {**OFFERS, "Back": None})):
        yield from connector.connect(station, spec)
