"""The operator's pages, behind the PIN: people, held visits, replays, counts and settings."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, TypeVar

from cuedid_game.app.connecting import Connector
from cuedid_game.app.dialogue import way_back
from cuedid_game.app.flows.enrol import ask_name
from cuedid_game.app.flows.preferences import agrees_to_erase, choose_language, erase, facts_of, show_consent
from cuedid_game.app.flows.replay import replay
from cuedid_game.app.flows.unlock import set_pin, unlock
from cuedid_game.app.loop import Script
from cuedid_game.app.pin import Pin
from cuedid_game.app.station import Station
from cuedid_game.app.view import Icon, Page
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import Outcome
from cuedid_game.storage.erasure import erase_session, expire, find_expired
from cuedid_game.storage.people import Person, name_key
from cuedid_game.storage.sessions import SessionInfo
from cuedid_game.storage.store import Store
from cuedid_game.texts import N_, _, ngettext, number

T = TypeVar("T")

N_LISTED = 6
VOLUMES = (0, 25, 50, 75, 100)
EXPIRIES = (7, 30, 90, 365)
_PURPOSES = {
    Purpose.ENROLMENT: N_("Enrolment"),
    Purpose.IDENTIFICATION: N_("Identification"),
    Purpose.WALK: N_("Walk"),
}


def apply_settings(station: Station) -> Script[None]:
    """Start a kiosk as its operator left it."""
    volume = yield from station.do(station.store.setting, "volume")
    station.presenter.volume = min(int(volume), 100) / 100 if volume and volume.isdecimal() else 1.0
    station.presenter.is_panel_locked = yield from station.do(Pin(station.store).is_set)


def operate(station: Station, connector: Connector) -> Script[None]:
    """The operator's menu. Leaving it, or leaving it alone, locks it again."""
    with station.dialogue.at_the_desk():
        if not (yield from unlock(station)):
            return
        while flow := (yield from _menu(station, connector)):
            yield from flow(station)


def choose_replay(station: Station) -> Script[None]:
    with station.dialogue.at_the_desk():
        if (yield from unlock(station)):
            yield from _replays(station)


# The menu and its settings.


def _menu(station: Station, connector: Connector) -> Script[Any]:
    n_held = len((yield from station.do(station.store.sessions.held)))
    choice = station.dialogue.choice
    choices = (
        choice(_("People"), _people, row="data", icon=Icon.PARTY),
        choice(_("Held visits: {n}").format(n=n_held), _held, row="data", icon=Icon.PAUSE),
        choice(_("Replay"), _replays, row="data", icon=Icon.REPLAY),
        choice(_("Counts"), _counts, row="data", icon=Icon.COUNTS),
        choice(_("Volume"), _volume, row="settings", icon=Icon.VOLUME),
        choice(_("Expiry"), _expiry, row="settings", icon=Icon.CLOCK),
        choice(_("Source"), connector.choose, row="settings", icon=Icon.SENSOR),
        choice(_("Language"), _language, row="settings", icon=Icon.LANGUAGE),
        choice(_("Back"), None, row="others", icon=Icon.BACK),
        choice(_("New PIN"), set_pin, row="others", icon=Icon.LOCK),
        choice(_("Panel on Tab"), _toggle_panel, not station.presenter.is_panel_locked, "others", Icon.MODE),
    )
    return (yield from station.ask(Page(_("Operator"), choices=choices)))


def _toggle_panel(station: Station) -> Script[None]:
    station.presenter.is_panel_locked = not station.presenter.is_panel_locked
    yield from ()  # The menu runs every choice as a flow.


def _counts(station: Station) -> Script[None]:
    sessions = yield from station.do(station.store.sessions.all)
    people = yield from station.do(station.store.people.names)
    today, seen = date.today().isoformat(), station.events.counts
    counts = {
        _("People enrolled"): len(people),
        _("Recordings"): len(sessions),
        _("Recordings today"): sum(info.day == today for info in sessions),
        _("Stepped up, since the start"): seen["arrival"],
        _("Rounds played"): seen["score"],
        _("Recognised"): seen[Outcome.KNOWN],
        _("Strangers"): seen[Outcome.STRANGER],
        _("Not sure"): seen[Outcome.UNDECIDED],
    }
    yield from station.ask(Page(_("Counts"), facts=tuple((name, number(n)) for name, n in counts.items())), way_back())


def _volume(station: Station) -> Script[None]:
    while True:
        now = round(100 * station.presenter.volume)
        switches = [station.dialogue.choice(f"{one}%" if one else _("Off"), one, one == now) for one in VOLUMES]
        percent = yield from station.ask(Page(_("Volume"), choices=tuple(switches)), way_back())
        if percent is None:
            return
        station.presenter.volume = percent / 100
        yield from station.do(station.store.set_setting, "volume", str(percent))


def _language(station: Station) -> Script[None]:
    if code := (yield from choose_language(station, station.set_usual_language)):
        yield from station.do(station.store.set_setting, "language", code)


def _expiry(station: Station) -> Script[None]:
    store, protocol = station.store, station.study.protocol
    page = Page(_("Expiry"), _("Whoever has not been seen for this long is erased."))
    if protocol.expire_after_days:
        facts = ((_("Set by the protocol"), _days(protocol.expire_after_days)),)
        yield from station.ask(replace(page, facts=facts), way_back())
        return
    offered = [0, *(days for days in EXPIRIES if days > protocol.schedule.last_day)]
    while True:
        now = (yield from station.do(store.expiry_days)) or 0
        switches = [station.dialogue.choice(_days(days), days, days == now) for days in offered]
        days = yield from station.ask(replace(page, choices=tuple(switches)), way_back())
        if days is None:
            return
        if days and not (yield from _may_expire(station, days)):
            continue
        yield from station.do(store.set_expiry_days, days or None)
        if days:
            yield from station.do(expire, store, days)


def _may_expire(station: Station, days: int) -> Script[bool]:
    if not (due := (yield from station.do(find_expired, station.store, days))):
        return True
    facts = ((_("People"), number(len(due.people))), (_("Other old recordings"), number(len(due.sessions))))
    return (yield from agrees_to_erase(station, Page(_("Erase these now?"), _("This cannot be undone."), facts=facts)))


def _days(n: int) -> str:
    return ngettext("{n} day", "{n} days", n).format(n=n) if n else _("Never")


# People and their sessions.


def _browse(
    station: Station,
    title: str,
    listing: Callable[[Store], Sequence[tuple[str, T]]],
    show: Callable[[Station, T], Script[Any]],
) -> Script[None]:
    """Page through labelled entries, or those with some letters in their label, and ``show`` each one chosen."""
    choice, sheet, wanted = station.dialogue.choice, 0, ""
    while True:
        entries = [entry for entry in (yield from station.do(listing, station.store)) if wanted in name_key(entry[0])]
        n_sheets = max(math.ceil(len(entries) / N_LISTED), 1)
        sheet %= n_sheets
        shown = entries[sheet * N_LISTED :][:N_LISTED]
        choices = [choice(label, (value,), row=str(index // 2)) for index, (label, value) in enumerate(shown)]
        choices.append(choice(_("Back"), None, row="moves", icon=Icon.BACK))
        text = "" if entries else _("Nothing here.")
        if n_sheets > 1:
            text = _("Page {page} of {pages}").format(page=sheet + 1, pages=n_sheets)
            choices.append(choice(_("Find"), "find", row="moves", icon=Icon.FIND))
            choices.append(choice(_("Previous"), -1, row="moves", icon=Icon.BACK))
            choices.append(choice(_("Next"), 1, row="moves", icon=Icon.NEXT))
        match (yield from station.ask(Page(title, text, tuple(choices)))):
            case (value,):
                yield from show(station, value)
            case int(step):
                sheet += step
            case "find":
                sheet, wanted = 0, name_key((yield from station.ask(Page(_("Find")), way_back(), name=True)) or "")
            case None if wanted:
                sheet, wanted = 0, ""
            case None:
                return


def _people(station: Station) -> Script[None]:
    def listing(store: Store) -> list[tuple[str, Person]]:
        people = sorted(store.people.all(), key=lambda person: name_key(person.name))
        return [(f"{person.name} · #{person.number}", person) for person in people]

    yield from _browse(station, _("People"), listing, _person)


def _person(station: Station, person: Person) -> Script[None]:
    while True:
        data = yield from station.do(station.store.personal_data, person.id)
        options = {
            **way_back(),
            (_("Consent"), Icon.DATA): partial(show_consent, station, data),
            (_("Rename"), Icon.PERSON): partial(_rename, station, person),
            (_("Erase"), Icon.ERASE): partial(erase, station, data),
        }
        chosen = yield from station.ask(Page(data.person.name, facts=facts_of(data, for_operator=True)), options)
        if chosen is None or (yield from chosen()):
            return


def _rename(station: Station, person: Person) -> Script[None]:
    if name := (yield from ask_name(station, _("New name"))):
        yield from station.do(station.store.people.rename, person.id, name)


def _labelled(store: Store, sessions: Sequence[SessionInfo]) -> list[tuple[str, SessionInfo]]:
    names = store.people.names()
    return [
        (f"{names.get(info.person or info.player or '', '?')}\n{info.day} · #{info.number}", info) for info in sessions
    ]


def _replays(station: Station) -> Script[None]:
    def listing(store: Store) -> list[tuple[str, SessionInfo]]:
        return _labelled(store, [info for info in reversed(store.sessions.all()) if info.n_frames])

    yield from _browse(station, _("Replay"), listing, _replay)


def _replay(station: Station, info: SessionInfo) -> Script[None]:
    session = yield from station.do(station.store.recordings.load, info.id)
    yield from replay(station, session, (yield from station.do(station.store.people.names)))


def _held(station: Station) -> Script[None]:
    """Those that wait come first, and then the approved ones, whose approval can be undone."""

    def listing(store: Store) -> list[tuple[str, SessionInfo]]:
        once_held = [info for info in reversed(store.sessions.all()) if info.hold and info.person]
        labelled = _labelled(store, sorted(once_held, key=lambda info: info.approved))
        return [(label + " · " + _("approved") if info.approved else label, info) for label, info in labelled]

    yield from _browse(station, _("Held visits"), listing, _held_visit)


def _held_visit(station: Station, info: SessionInfo) -> Script[None]:
    assert info.hold and info.person
    store = station.store
    name = (yield from station.do(store.people.get, info.person)).name
    facts = [(_("Recorded"), f"{info.started.astimezone():%Y-%m-%d %H:%M}")]
    if info.purpose in _PURPOSES:
        facts.append((_("Kind"), _(_PURPOSES[info.purpose])))
    if info.hold.refresh:
        facts.append((_("Replaces earlier visits"), _("Yes")))
    title = _("Was this {name}?") if info.held else _("Approved as {name}")
    text = _("Held because {reason}.").format(reason=_(info.hold.reason))
    decision = (_("Approve"), Icon.YES) if info.held else (_("Undo approval"), Icon.NO)
    options = {
        **way_back(),
        (_("Replay"), Icon.REPLAY): "replay",
        decision: "decide",
        (_("Erase"), Icon.ERASE): "erase",
    }
    while answer := (yield from station.ask(Page(title.format(name=name), text, facts=tuple(facts)), options)):
        if answer == "replay":
            yield from _replay(station, info)
        elif answer == "decide":
            yield from station.do(store.sessions.approve if info.held else store.sessions.unapprove, info.id)
            return
        elif (yield from agrees_to_erase(station, Page(_("Erase this recording?"), _("This cannot be undone.")))):
            yield from station.do(erase_session, store, info.id)
            return
