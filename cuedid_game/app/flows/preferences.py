"""What a player can choose and see for themselves: their play mode, their language and their data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cuedid_game.app.dialogue import Idle, Options, way_back
from cuedid_game.app.flows.enrol import offer_sharing
from cuedid_game.app.flows.replay import Replay
from cuedid_game.app.flows.unlock import is_allowed
from cuedid_game.app.loop import Script
from cuedid_game.app.presenter import mode_words
from cuedid_game.app.station import Station
from cuedid_game.app.view import Icon, Page, View
from cuedid_game.game.protocol import Arms, Posture
from cuedid_game.game.records import Session
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.people import Person
from cuedid_game.storage.store import PersonalData, Store
from cuedid_game.texts import N_, _, is_machine_translated, language, languages, ngettext, number

GLIMPSE_S = 20.0
_MODE_ROWS: dict[tuple[str, str], dict[Any, tuple[str, Icon]]] = {
    ("posture", N_("Body")): {
        Posture.STANDING: (N_("Standing"), Icon.STANDING),
        Posture.SEATED: (N_("Seated"), Icon.SEATED),
        Posture.UPPER_BODY: (N_("Upper body"), Icon.UPPER_BODY),
    },
    ("arms", N_("Arms")): {
        Arms.BOTH: (N_("Both"), Icon.BOTH_ARMS),
        Arms.LEFT: (N_("Left"), Icon.LEFT_ARM),
        Arms.RIGHT: (N_("Right"), Icon.RIGHT_ARM),
    },
    ("slow", N_("Speed")): {False: (N_("Normal"), Icon.FAST), True: (N_("Slow"), Icon.SLOW)},
}


def choose_mode(station: Station) -> Script[None]:
    while True:
        switches = []
        for (field, row), values in _MODE_ROWS.items():
            for value, (label, icon) in values.items():
                mode = station.mode.model_copy(update={field: value})
                switches.append(station.dialogue.choice(_(label), mode, mode == station.mode, _(row), icon))
        chosen = yield from station.ask(Page(_("Play your way"), "", tuple(switches)), {(_("Done"), Icon.YES): None})
        if chosen is None:
            return
        station.choose_mode(chosen)


def choose_language(station: Station, speak: Callable[[str], None]) -> Script[str | None]:
    """Give the last language chosen. Each goes by its own name, so whoever cannot read this page finds theirs."""
    chosen = None
    while True:
        switches = [station.dialogue.choice(name, code, code == language()) for code, name in languages().items()]
        note = _("This translation was made by a machine.") if is_machine_translated() else ""
        code = yield from station.ask(Page(_("Language"), note, tuple(switches)), {(_("Done"), Icon.YES): None})
        if code is None:
            return chosen
        speak(chosen := code)


def my_data(station: Station, person: Person, is_checked: bool) -> Script[bool]:
    """Show a player what is kept of them. True if they have erased it.

    Unless it ``is_checked`` that they are this person, as it never is with a mouse, the operator must allow it.
    """
    if not (is_checked or (yield from is_allowed(station, Page(_("Are you {name}?").format(name=person.name))))):
        return False
    player = station.loop.player
    options: Options = {
        **way_back(),
        (_("Watch"), Icon.REPLAY): _watch,
        (_("Consent"), Icon.DATA): show_consent,
        (_("My name"), Icon.PERSON): _share,
        (_("Erase"), Icon.ERASE): erase,
    }
    while True:
        data = yield from station.do(station.store.personal_data, person.id)
        title = _("My data: {name}").format(name=data.person.name)
        chosen = yield from station.ask(Page(title, facts=facts_of(data)), options)
        if chosen and (yield from chosen(station, data)):
            return True
        if station.dialogue.has_left(player):  # Going back a page would leave their buttons to whoever comes next.
            raise Idle
        if chosen is None:
            return False


def facts_of(data: PersonalData, for_operator: bool = False) -> tuple[tuple[str, str], ...]:
    """A player learns that a study has noted something, but not what: that could tell them which group they are in."""
    preferences = data.preferences
    noted = ", ".join(f"{key}: {value}" for key, value in data.attributes.items())
    facts = [
        (_("Enrolled"), f"{data.person.added.astimezone():%Y-%m-%d}"),
        (_("Last recorded"), data.last_visit),
        (_("Recordings of movement"), number(data.n_sessions)),
        (_("Held for approval"), data.n_held and number(data.n_held)),
        (_("Best score"), data.bests and number(max(data.bests.values()))),
        (_("Play mode"), mode_words(preferences.mode)),
        (_("Language"), languages().get(preferences.language or "")),
        (_("Noted by the study"), noted and (noted if for_operator else _("Ask the operator"))),
        (_("Exports and backups"), data.n_copies and number(data.n_copies)),
    ]
    return tuple((name, str(value)) for name, value in facts if value)


def show_consent(station: Station, data: PersonalData) -> Script[None]:
    """The very words that were agreed to, the latest first."""
    consents = data.consents[::-1]
    for consent in consents:
        title = _("Agreed by a guardian on {day}") if consent.guardian else _("Agreed on {day}")
        page = Page(title.format(day=f"{consent.given.astimezone():%Y-%m-%d}"), consent.wording)
        earlier: Options = {} if consent is consents[-1] else {(_("Earlier"), Icon.NEXT): True}
        if not (yield from station.ask(page, {**way_back(), **earlier})):
            return


def erase(station: Station, data: PersonalData) -> Script[bool]:
    """Ask, and erase a person. What is beyond the game's reach is said."""
    title = _("Erase {name}?").format(name=data.person.name)
    page = Page(title, _("The name, the recordings and the scores all go. This cannot be undone."))
    if not (yield from agrees_to_erase(station, page)):
        return False
    traces = yield from station.do(forget, station.store, data.person.id)
    station.presenter.forget()
    station.prepare_model()  # The model in memory was made from their recordings too.
    lines = [_("Nothing of {name} is left in the game.").format(name=data.person.name)]
    if not traces.scrubbed:
        lines = [_("The last traces go from the disk as soon as it has room.")]
    if n := len(traces.exports) + len(traces.possible_exports):
        text = ngettext("The operator must still delete {n} export.", "The operator must still delete {n} exports.", n)
        lines.append(text.format(n=n))
    if traces.unattributed:
        lines.append(_("Some games without a name are kept. The operator can check whose they are."))
    yield from station.ask(Page(_("Erased"), " ".join(lines)), {(_("Done"), Icon.YES): None})
    return True


def agrees_to_erase(station: Station, page: Page) -> Script[bool]:
    options: Options = {(_("No, keep"), Icon.BACK): False, (_("Yes, erase"), Icon.ERASE): True}
    return bool((yield from station.ask(page, options)))


def _share(station: Station, data: PersonalData) -> Script[None]:
    yield from offer_sharing(station, data.person, Page(_("Where may my name show?")), {(_("Done"), Icon.YES): None})


def _watch(station: Station, data: PersonalData) -> Script[None]:
    if session := (yield from station.do(_latest_recording, station.store, data.person.id)):
        yield from station.hand_over(_Glimpse(station, session))
    else:
        yield from station.ask(Page(_("Nothing is recorded")), way_back())


def _latest_recording(store: Store, person_id: str) -> Session | None:
    own = [info for info in store.sessions.all(person_id) if info.identity == person_id and info.n_frames]
    return replace(store.recordings.load(own[-1].id), verdict=None) if own else None


class _Glimpse:
    """The start of a player's own recording. It needs no keys, and has no panel, which would name other people."""

    def __init__(self, station: Station, session: Session) -> None:
        self._replay, self._dialogue, self._player = Replay(session, {}), station.dialogue, station.loop.player

    @property
    def done(self) -> bool:
        is_over = self._replay.position_s >= min(GLIMPSE_S, self._replay.duration_s)
        return is_over or self._dialogue.has_left(self._player)

    def update(self, now_s: float, pointer: tuple[float, float] | None = None) -> View:
        return replace(self._replay.update(now_s), panel=None, transport=None)
