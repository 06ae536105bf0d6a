"""The game as a player meets it: the attract screen, the menu, and a clean slate for whoever comes next."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from cuedid_game.app.connecting import Connector
from cuedid_game.app.dialogue import Idle, way_back
from cuedid_game.app.flows import operator
from cuedid_game.app.flows.help import show_help
from cuedid_game.app.flows.party import party
from cuedid_game.app.flows.preferences import choose_language, choose_mode
from cuedid_game.app.flows.unlock import is_allowed
from cuedid_game.app.flows.visit import find_my_data, join, play, play_as_guest
from cuedid_game.app.flows.walk import watch
from cuedid_game.app.flows.walk_enrol import join_walking
from cuedid_game.app.live_round import Showreel
from cuedid_game.app.loop import Script
from cuedid_game.app.pin import Pin
from cuedid_game.app.presenter import counting_down
from cuedid_game.app.station import Station
from cuedid_game.app.view import TITLE, Guide, Icon, Mood, Notice, Page, View
from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Joint, SourceKind
from cuedid_game.sources.source import SourceError
from cuedid_game.texts import _, language, languages

STARTS_AFTER_S = 8.0
TROUBLE_S = 8.0
_SETTLING_S = 1.0  # Stepping up is itself a sign of life, and must not stop the countdown.

Flow = Callable[[Station], Script[Any]]


class Quit(Exception):
    """The operator has closed the kiosk."""


def kiosk(station: Station, connector: Connector, spec: str | None = None) -> Script[None]:
    """Serve one player after another, for as long as the source lasts."""
    yield from operator.apply_settings(station)
    yield from _connect(station, connector, spec)
    showreel, lingering = Showreel(), None
    # Between two pages there is nothing to go back to, and that must not close the window.
    with suppress(Quit), station.dialogue.going_back(station.dialogue.stir):
        while not (station.loop.feed and station.source.exhausted):
            try:
                if station.loop.feed is None:
                    lingering = None
                    yield from _connect(station, connector)
                station.prepare_model()
                with suppress(Idle):
                    is_newcomer = yield from _attract(station, showreel, lingering)
                    lingering = station.loop.player
                    yield from _serve(station, connector, starts_itself=is_newcomer)
            except SourceError as error:
                station.loop.use(None)
                yield from _tell_trouble(station, _("The sensor stopped"), error)
            except CuedIdError as error:  # a full disk, say, or the player being erased from another terminal
                yield from _tell_trouble(station, _("That didn't work"), error)
                lingering = None
            station.forget_player()
        station.dialogue.stir()
        yield from station.tell_finished()


def _connect(station: Station, connector: Connector, spec: str | None = None) -> Script[None]:
    """Once there is a PIN, a sensor in trouble lets no passer-by change the source or close the window."""
    dialogue = station.dialogue
    connector.guard = is_allowed if (yield from station.do(Pin(station.store).is_set)) else None
    while True:
        with suppress(Idle), dialogue.going_back(dialogue.stir if connector.guard else dialogue.back):
            return (yield from connector.connect(station, spec))


def _tell_trouble(station: Station, title: str, error: CuedIdError) -> Script[None]:
    station.dialogue.stir()
    yield from station.ask(Page(title, _(str(error)), mood=Mood.TROUBLE), seconds=TROUBLE_S)


# While nobody plays.


def _attract(station: Station, showreel: Showreel, lingering: int | None) -> Script[bool]:
    """Show simulated play until someone new steps up (True), or the ``lingering`` player asks for the menu."""
    loop, has_rested = station.loop, False

    def is_newcomer() -> bool:
        return loop.player not in (None, lingering)

    def is_wanted() -> bool:
        nonlocal has_rested  # A coat stand may always have a hand up.
        is_raised = _has_hand_up(station)
        has_rested = has_rested or not is_raised
        return is_newcomer() or (is_raised and has_rested) or station.source.exhausted

    def show(view: View) -> View:
        if view.page is None or view.page.mood != Mood.ATTRACT:
            return view
        page = replace(view.page, steps=(_invitation(station),))
        return replace(showreel.view(loop.clock_s), page=page, banner=view.banner, panel=view.panel, back=view.back)

    page = Page(TITLE, _("This game can tell who you are from how you move."), mood=Mood.ATTRACT)
    with station.presenter.showing(show), station.dialogue.at_the_desk():
        start = {(_("Start"), Icon.PLAY): True}
        while not ((yield from station.ask(page, start, seconds=math.inf, until=is_wanted)) or is_wanted()):
            yield from _quit(station)  # Going back is the only other way out of that page.
    station.dialogue.stir()
    return is_newcomer()


def _invitation(station: Station) -> Notice:
    if station.loop.feed and station.loop.feed.trouble:
        return Notice(station.loop.feed.trouble, Guide.NO_SIGNAL)
    if station.source.kind == SourceKind.POINTER:
        return Notice(_("Play with the mouse"), Guide.MOUSE)
    if station.loop.player is None:
        return Notice(_("Step up to play"), Guide.STAND_HERE)
    return Notice(_("Raise a hand to play"), Guide.CHOOSE)


def _has_hand_up(station: Station) -> bool:
    frame = station.loop.feed and station.loop.feed.latest
    if not (frame and frame.bodies and station.source.kind.is_sensor):
        return False
    heights = frame.bodies[0].joints[:, 1]
    return bool((heights[[Joint.HAND_LEFT, Joint.HAND_RIGHT]] > heights[Joint.SPINE_MID] + 0.1).any())


# The menu.


def _serve(station: Station, connector: Connector, starts_itself: bool) -> Script[None]:
    """Offer the menu until the player leaves or goes back. With a mouse, nobody has stepped up, so it waits."""
    player, starts_itself = station.loop.player, starts_itself and station.source.kind != SourceKind.POINTER
    while flow := (yield from _menu(station, connector, starts_itself)):
        yield from flow(station)
        if station.dialogue.has_left(player):
            return
        station.presenter.forget()
        starts_itself = False


def _menu(station: Station, connector: Connector, starts_itself: bool) -> Script[Flow | None]:
    choice, loop = station.dialogue.choice, station.loop
    is_trained = yield from station.do(station.store.galleries.has, station.source.kind)
    first: Flow = play if is_trained else play_as_guest
    enrol = choice(_("Enrol"), join, row="games", icon=Icon.ENROL)
    together = choice(_("Party"), party, row="games", icon=Icon.PARTY)
    if is_trained:
        text = _("Play, and I'll work out who you are from how you move.")
        guest = choice(_("Guest game"), play_as_guest, row="games", icon=Icon.GUEST)
        games = [choice(_("Play"), first, icon=Icon.PLAY), enrol, guest, together]
    else:
        text = _("Enrol, and I'll learn to know you by how you move.")
        games = [choice(_("Guest game"), first, icon=Icon.PLAY), enrol, together]
    others = (
        choice(_("Play mode"), choose_mode, row="others", icon=Icon.MODE),
        choice(languages()[language()], _choose_own_language, row="others", icon=Icon.LANGUAGE),
        choice(_("Help"), show_help, row="others", icon=Icon.HELP),
        choice(_("More"), partial(_more, connector=connector), row="others", icon=Icon.MORE),
    )
    page = Page(_("Ready?"), text + "\n" + _("A guest game recognises nobody and keeps nothing."), (*games, *others))
    began_s = loop.clock_s

    def countdown() -> float:
        """Whoever just stands there plays. Reaching for any button stops the clock for good."""
        is_untouched = starts_itself and station.dialogue.stirred_s < began_s + _SETTLING_S
        return (loop.clock_s - began_s) / STARTS_AFTER_S if is_untouched else 0.0

    panel = {_("Change the source"): connector.choose}
    with station.presenter.showing(lambda view: counting_down(view, countdown())):
        chosen = yield from station.ask(page, operator=panel, until=lambda: countdown() >= 1 or loop.source.exhausted)
    return chosen or (first if countdown() >= 1 else None)


def _choose_own_language(station: Station) -> Script[None]:
    yield from choose_language(station, station.choose_language)


def _more(station: Station, connector: Connector) -> Script[None]:
    """What a player seldom needs. Whatever shows other people or changes the kiosk is the operator's."""
    options: dict[Any, Flow | None] = {
        (_("My data"), Icon.DATA): find_my_data,
        (_("Walk-by"), Icon.WALK): _walk_by,
        (_("Replay"), Icon.REPLAY): operator.choose_replay,
        (_("Operator"), Icon.LOCK): partial(operator.operate, connector=connector),
    }
    if not station.source.kind.is_sensor:
        options[_("Source"), Icon.SENSOR] = partial(_change_source, connector=connector)
    options |= {(_("Quit"), Icon.QUIT): _quit, **way_back()}
    if flow := (yield from station.ask(Page(_("More")), options)):
        yield from flow(station)


def _change_source(station: Station, connector: Connector) -> Script[None]:
    if (yield from is_allowed(station)):
        yield from connector.choose(station)


def _walk_by(station: Station) -> Script[None]:
    if station.source.kind == SourceKind.POINTER:
        yield from station.ask(Page(_("Walk-by"), _("It needs a Kinect or a webcam to see people walk.")), way_back())
        return
    steps = (
        Notice(_("Enrol your walk once. Games do not count."), Guide.WALK),
        Notice(_("While walk-by is on, you are greeted as you pass."), Guide.KNOWN),
    )
    options = {**way_back(), (_("Enrol my walk"), Icon.ENROL): join_walking, (_("Turn on"), Icon.WALK): watch}
    chosen = yield from station.ask(Page(_("Walk-by"), steps=steps), options)
    question = Page(_("Turn walk-by on?"), _("It stays on until somebody presses Esc."))
    if chosen is join_walking or (chosen and (yield from is_allowed(station, question))):
        yield from chosen(station)


def _quit(station: Station) -> Script[None]:
    if (yield from is_allowed(station, Page(_("Quit the game?")))):
        raise Quit
