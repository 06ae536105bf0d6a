"""A player's whole turn: what follows a verdict or an enrolment, at a kiosk and under a command."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cuedid_game.app.connecting import Connector
from cuedid_game.app.dialogue import Options, way_back
from cuedid_game.app.flows.enrol import Enrolled, Joining, ask_name, enrol, resume, tell_outcome
from cuedid_game.app.flows.identify import (
    Identified,
    confirm,
    disown,
    greeting,
    greeting_in_play,
    identify,
    played_before,
    recognise,
    verdict_page,
    vouch,
    welcome,
)
from cuedid_game.app.flows.play import NOT_ME, Played, keep_score, play_rounds
from cuedid_game.app.flows.preferences import my_data
from cuedid_game.app.loop import Script
from cuedid_game.app.presenter import leaders
from cuedid_game.app.recordings import nobody_enrolled
from cuedid_game.app.station import Station
from cuedid_game.app.view import Icon, Page
from cuedid_game.errors import CuedIdError
from cuedid_game.game.arcade.round import RoundScore
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import SourceKind
from cuedid_game.texts import _

GREETING_S = 12.0
TOLD_S = 3.0
CLOSING_S = 10.0
N_TRUTHS_OFFERED = 4

Sequel = Callable[[], Script[Any]]
"""What a button leads to."""


# At a kiosk.


def play(station: Station) -> Script[None]:
    """Recognise whoever stepped up within the round's first asteroids, and play on."""
    identified = yield from recognise(station)
    if identified is None or identified.live.game.abandoned:
        return
    if identified.verdict.person and not station.privacy.keep_unattributed:
        yield from _play_recognised(station, identified, identified.verdict.person, asks_afterwards=True)
    else:  # in a study, the operator is to say who it was before play goes on
        yield from greet(station, identified)


def join(station: Station, as_guest: Played | None = None) -> Script[None]:
    """Enrol a player who gives their name on the screen. What they have played ``as_guest`` becomes theirs."""
    name = yield from ask_name(station)
    enrolled = (yield from enrol(station, name)) if name else None
    while enrolled:
        has_joined = enrolled.complete and not enrolled.admitted.held
        if has_joined and as_guest:
            yield from keep_score(station, enrolled.person, as_guest)
        options: Options = {(_("Play on"), Icon.PLAY): True, (_("Done"), Icon.YES): False}
        if not (yield from tell_outcome(station, enrolled, options)):
            return
        if enrolled.complete:
            yield from (_play_as(station, enrolled.person.id) if has_joined else play_as_guest(station))
            return
        enrolled = yield from resume(station, enrolled)


def play_as_guest(station: Station, opening: RoundScore | None = None) -> Script[None]:
    played = yield from play_rounds(station, opening=opening, offers={(_("Enrol to keep my score"), Icon.ENROL): join})
    if played.choice:
        yield from join(station, played)


def find_my_data(station: Station) -> Script[None]:
    """Recognise the player in a few asteroids, and show their data with no round between."""
    identified = yield from recognise(station)
    if identified and identified.live.game.abandoned:
        return
    is_mouse = station.source.kind == SourceKind.POINTER
    if identified and (person_id := identified.verdict.person or (is_mouse and _guess(identified))):
        person = yield from station.do(station.store.people.get, person_id)
        if is_checked := _is_checked(identified):
            yield from welcome(station, person_id)
        if (yield from my_data(station, person, is_checked)):
            station.forget_player()
    else:
        text = _("If you have enrolled, the operator can show you your data and erase it.")
        yield from station.ask(Page(_("I'm not sure who you are"), text), way_back())


def greet(station: Station, identified: Identified) -> Script[None]:
    """Tell the player the verdict on a page. Only their own "That's me" makes the session part of the gallery."""
    player, person_id = station.loop.player, identified.verdict.person
    page = verdict_page(identified.verdict, identified.name, identified.closed_set)
    if person_id is None:
        yield from _offer_ways_in(station, page, identified)
        return
    options: Options = {(_("That's me"), Icon.YES): True, (_("Not me"), Icon.NO): False}
    answer = yield from _ask_with_truths(station, page, options, identified, GREETING_S)
    if identified.overruled:
        return
    if answer is False:
        yield from _not_me(station, identified)
    elif answer:
        yield from confirm(station, identified, person_id)
        if not station.dialogue.has_left(player):
            yield from _play_recognised(station, identified, person_id, asks_afterwards=False)


# Under a command.


def enrol_once(
    station: Station, connector: Connector, spec: str | None, name: str, consent_by: str | None, joining: Joining | None
) -> Script[Enrolled]:
    yield from connector.connect(station, spec)
    enrolled = yield from enrol(station, name, consent_by, joining)
    if enrolled is None:
        hint = "" if consent_by else " If consent was given beforehand, add --consent."
        raise CuedIdError(f"The enrolment did not begin, so nothing was recorded.{hint}")
    while not (station.headless or (yield from _tell_if_finished(station))):
        station.loop.conclude(enrolled)
        options = {} if enrolled.complete else {(_("Play on"), Icon.PLAY): True}
        if not (yield from tell_outcome(station, enrolled, options | {(_("Done"), Icon.YES): False}, CLOSING_S)):
            break
        enrolled = (yield from resume(station, enrolled)) or enrolled
    return enrolled


def identify_once(
    station: Station,
    connector: Connector,
    spec: str | None,
    consented: bool = False,
    truth: str | None = None,
    claim: str | None = None,
) -> Script[Identified]:
    """Identify one player, or check their ``claim``. Both that and ``truth`` are a name or an id."""
    people = station.store.people
    if truth and truth != STRANGER:
        truth = (yield from station.do(people.get, truth)).id
    claimed = (yield from station.do(people.get, claim)) if claim else None
    yield from connector.connect(station, spec)
    kind = station.source.kind
    if not (yield from station.do(station.store.galleries.has, kind)):
        raise nobody_enrolled(kind)
    mode = (yield from station.do(people.preferences, claimed.id)).mode if claimed else station.mode
    with station.trying_mode(mode):
        identified = yield from identify(station, consented, truth, claimed.id if claimed else None)
    if identified is None:
        if claimed:
            raise CuedIdError(
                f"{claimed.name} has not enrolled with the source {kind.value!r}, so nothing can be checked."
            )
        raise nobody_enrolled(kind)
    station.loop.conclude(identified)
    if not (station.headless or (yield from _tell_if_finished(station)) or identified.live.game.abandoned):
        yield from (_tell_check(station, identified, claimed.name) if claimed else greet(station, identified))
    return identified


def _tell_if_finished(station: Station) -> Script[bool]:
    if station.source.exhausted:
        yield from station.tell_finished()
    return station.source.exhausted


def _tell_check(station: Station, identified: Identified, name: str) -> Script[None]:
    page = verdict_page(identified.verdict, name)
    if identified.verdict.person is None:
        page = Page(_("I couldn't tell that you are {name}").format(name=name))
    yield from station.ask(page, seconds=TOLD_S)


# What follows a verdict.


def _play_recognised(station: Station, identified: Identified, person_id: str, asks_afterwards: bool) -> Script[None]:
    person = yield from welcome(station, person_id, identified)
    offers = {(_("I'm not {name}").format(name=person.name), Icon.NO): NOT_ME}
    played = yield from play_rounds(
        station,
        person,
        opening=identified.opening,
        greeting=greeting_in_play(identified) if asks_afterwards else None,
        offers=offers,
        on_confirm=partial(confirm, station, identified, person_id) if asks_afterwards else None,
        on_my_data=partial(my_data, station, person, _is_checked(identified)),
    )
    if played.choice == NOT_ME:
        station.forget_player()
        yield from _not_me(station, identified)


def _play_as(station: Station, person_id: str, opening: RoundScore | None = None) -> Script[None]:
    person = yield from welcome(station, person_id)
    on_my_data = partial(my_data, station, person, is_checked=station.source.kind != SourceKind.POINTER)
    yield from play_rounds(
        station, person, opening=opening, greeting=(greeting(person.name), ""), on_my_data=on_my_data
    )


def _is_checked(identified: Identified) -> bool:
    """A mouse, or a model that cannot tell a stranger, gives anyone a name. That must not open the person's data."""
    return identified.live.header.source != SourceKind.POINTER and not identified.closed_set


def _not_me(station: Station, identified: Identified) -> Script[None]:
    yield from disown(station, identified)
    page = Page(_("Sorry about that"), _("Tell me who you are, and I'll learn to tell you apart."))
    yield from _offer_ways_in(station, page, identified)


def _offer_ways_in(station: Station, page: Page, identified: Identified) -> Script[None]:
    """What a player without a name can do. A claim that does not pass brings them back here."""
    opening = identified.opening
    options: dict[Any, Sequel | None] = {}
    if station.source.kind != SourceKind.POINTER:
        options[_("I've played before"), Icon.PERSON] = partial(played_before, station, identified)
    elif guess := _guess(identified):
        name = identified.names[guess]
        text = _("A mouse shows too little of you to be sure, or to tell a stranger. A Kinect or a webcam shows more.")
        page = Page(_("My guess: {name}").format(name=name), text)
        options[_("Yes, I'm {name}").format(name=name), Icon.YES] = partial(_play_as, station, guess, opening)
    options[_("Enrol"), Icon.ENROL] = partial(join, station)
    options[_("Guest game"), Icon.GUEST] = partial(play_as_guest, station, opening)
    options[_("Done"), Icon.BACK] = None
    player = station.loop.player
    while sequel := (yield from _ask_with_truths(station, page, options, identified)):
        person = yield from sequel()
        if person:
            yield from _play_as(station, person.id, opening)
        if person or sequel.func is not played_before or station.dialogue.has_left(player):
            return


def _guess(identified: Identified) -> str | None:
    """One puppet serves every mouse, so the model never names its player. Whom it leans to is still worth offering."""
    return identified.guess if identified.live.begun and identified.verdict.person is None else None


def _ask_with_truths(
    station: Station, page: Page, options: Options, identified: Identified, seconds: float | None = None
) -> Script[Any]:
    """Ask the player, while the operator can record who it really was."""
    names, likely = identified.names, leaders(identified.posterior, N_TRUTHS_OFFERED)
    truths = {_("It was {name}").format(name=names[person]): person for person in likely if person in names}
    truths[_("It was a stranger")] = STRANGER
    answer = yield from station.ask(page, options, operator=truths, seconds=seconds)
    if answer not in truths.values():
        return answer
    yield from vouch(station, identified, answer)
    return None if identified.overruled else (yield from station.ask(page, options, seconds=seconds))
