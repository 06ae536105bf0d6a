"""Enrolling someone on the screen: their name, their consent, and a game of every cue."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Any
from uuid import uuid4

from cuedid_game.app.admission import Admission, Admitted, consent_wording
from cuedid_game.app.dialogue import Options, way_back
from cuedid_game.app.live_session import LiveSession
from cuedid_game.app.loop import Script
from cuedid_game.app.station import Station
from cuedid_game.app.view import Icon, Mood, Page
from cuedid_game.errors import CuedIdError
from cuedid_game.game.directors import Planned
from cuedid_game.game.records import Header, Purpose, Session
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.people import Person, clean_name
from cuedid_game.texts import N_, _, ngettext, number

SAME_PERSON_S = 30.0
MOST_NAMESAKES = 4
TOLD_S = 1.0
SHARING = {
    "on_scoreboard": (N_("Show my name on the scoreboard"), Icon.COUNTS),
    "named_to_programs": (N_("Tell other programs my name"), Icon.SENSOR),
}


class Joining(Enum):
    """What to do when a name is taken."""

    ADD = auto()
    REFRESH = auto()  # add, and then set that person's earlier visits aside
    NEW = auto()


@dataclass(frozen=True)
class Enrolled:
    """How an enrolment went. ``player`` is the lock's number for the body that played it."""

    admission: Admission
    admitted: Admitted
    session: Session
    player: int | None
    resumed: bool
    score: int
    needs_more: bool

    @property
    def person(self) -> Person:
        return self.admitted.person

    @property
    def complete(self) -> bool:
        return self.session.finished

    @property
    def n_responses(self) -> int:
        return sum(trial.usable for trial in self.session.trials)


# Name and consent, which walk-by and claims ask for in the same way.


def ask_name(station: Station, title: str = "") -> Script[str | None]:
    page = Page(title or _("What's your name?"))
    while (text := (yield from station.ask(page, way_back(), name=True))) is not None:
        try:
            return clean_name(text)
        except CuedIdError as error:
            page = replace(page, text=_(str(error)))
    return None


def find(station: Station, name: str, wording: str, joining: Joining | None = None) -> Script[Admission]:
    """The admission of whoever has this name or id, or else of someone new."""
    new, refresh = joining == Joining.NEW, joining == Joining.REFRESH
    admission = partial(Admission, station.store, station.models, wording, name, new=new, refresh=refresh)
    return (yield from station.do(admission, vouched=station.privacy.trusts_names))


def ask_who(
    station: Station, name: str, wording: str, joining: Joining | None = None, may_refresh: bool = True
) -> Script[Admission | None]:
    """As `find`, but a player whose name is taken is asked what to do about it. None means that they went back."""
    namesakes = [] if joining else (yield from station.do(station.store.people.named, name))
    if not namesakes or station.headless:
        admission = yield from find(station, name, wording, joining)
        if admission.person and not joining and station.headless:
            page = Page(f"{admission.name} is enrolled already", "this adds to that person. For a new one, use --new.")
            yield from station.ask(page, seconds=TOLD_S)
        return admission

    options: dict[Any, tuple[str, Joining] | None] = {}
    if len(namesakes) == 1:
        options[_("Add to me"), Icon.PERSON] = namesakes[0].id, Joining.ADD
        if may_refresh:
            options[_("I've changed: start afresh"), Icon.REPLAY] = namesakes[0].id, Joining.REFRESH
    else:
        for place, person in list(enumerate(namesakes, 1))[-MOST_NAMESAKES:]:
            label = _("Add to no. {place}, of {day}").format(place=place, day=person.added.astimezone().date())
            options[label, Icon.PERSON] = person.id, Joining.ADD
    options |= {(_("I'm someone new"), Icon.ENROL): (name, Joining.NEW), **way_back()}
    title = _("I know {name} already").format(name=namesakes[0].name)
    answer = yield from station.ask(Page(title, _("I can add to that person, or enrol someone new.")), options)
    return (yield from find(station, answer[0], wording, answer[1])) if answer else None


def ask_consent(station: Station, wording: str, title: str = "") -> Script[str | None]:
    """Gives who agreed, "self" or "guardian", or None."""
    options: Options = {
        (_("I agree"), Icon.YES): "self",
        (_("I agree, as their guardian"), Icon.GUARDIAN): "guardian",
        (_("No, thanks"), Icon.NO): None,
    }
    return (yield from station.ask(Page(title or _("May I record you?"), wording), options))


def get_consent(station: Station, admission: Admission, given_by: str | None = None, title: str = "") -> Script[bool]:
    """See to an admission's consent, unless it was ``given_by`` "self" or "guardian" beforehand."""
    if admission.needs_consent and not given_by:
        given_by = yield from ask_consent(station, admission.wording, title)
    if given_by:
        admission.agree(guardian=given_by == "guardian")
    return not admission.needs_consent


def still_the_same(station: Station, name: str) -> Script[bool]:
    page = Page(_("Is this still {name}?").format(name=name), _("I lost sight of the player for a moment."))
    options: Options = {(_("Yes, go on"), Icon.YES): True, (_("No, stop"), Icon.NO): False}
    return bool((yield from station.ask(page, options, seconds=SAME_PERSON_S)))


# The enrolment.


def enrol(
    station: Station, name: str, consent_by: str | None = None, joining: Joining | None = None
) -> Script[Enrolled | None]:
    """Enrol the player as ``name``, asking for whatever is not given. None means that they declined."""
    admission = yield from ask_who(station, name, consent_wording(station.study.protocol.consent), joining)
    if admission is None or not (yield from get_consent(station, admission, consent_by)):
        return None
    needs_practice = admission.is_newcomer and not station.headless and station.source.kind != SourceKind.SIMULATED
    if needs_practice and not (yield from _practise(station, name)):
        return None
    return (yield from _enrol(station, admission))


def resume(station: Station, enrolled: Enrolled) -> Script[Enrolled | None]:
    """Go on with an enrolment that stopped early. Another body than the one that began it is making a claim."""
    if station.loop.player == enrolled.player:
        return (yield from _enrol(station, enrolled.admission, may_resume=True))
    return (yield from enrol(station, enrolled.person.id, joining=Joining.ADD))


def tell_outcome(station: Station, enrolled: Enrolled, options: Options, seconds: float | None = None) -> Script[Any]:
    """Say how it went, and give the answer from ``options``."""
    page = enrolled_page(enrolled)
    if page.mood == Mood.GREETING:
        return (yield from offer_sharing(station, enrolled.person, page, options, seconds))
    return (yield from station.ask(page, options, seconds=seconds))


def offer_sharing(
    station: Station,
    person: Person,
    page: Page,
    options: Options,
    seconds: float | None = None,
    scoreboard: bool = True,
) -> Script[Any]:
    """Ask a page that also has switches for where a person's name may show. Each is off until they turn it on."""
    people, keys = station.store.people, [key for key in SHARING if scoreboard or key != "on_scoreboard"]
    while True:
        preferences = yield from station.do(people.preferences, person.id)
        switches = []
        for key in keys:
            (label, icon), is_on = SHARING[key], bool(getattr(preferences, key))
            switches.append(station.dialogue.choice(_(label), {key: not is_on}, is_on, icon=icon))
        answer = yield from station.ask(replace(page, choices=(*switches, *page.choices)), options, seconds=seconds)
        if not isinstance(answer, dict):
            return answer
        yield from station.do(people.set_preferences, person.id, **answer)


def enrolled_page(enrolled: Enrolled) -> Page:
    """What the player is told. Whom they resemble is for the operator alone."""
    name = enrolled.person.name
    if not enrolled.complete:
        text = _("What you played is saved. Play on now, or enrol as {name} again to go on from there.")
        return Page(_("Stopped early"), text.format(name=name))
    if not enrolled.n_responses:
        text = _("So there was nothing to learn from. Try again, or choose an easier mode.")
        return Page(_("No asteroid was hit"), text)
    if enrolled.admitted.held:
        return held_page(name)
    score = _("You scored {points}.").format(points=number(enrolled.score))
    return Page(_("Nice to meet you, {name}!").format(name=name), f"{score} {_advice(enrolled)}", mood=Mood.GREETING)


def held_page(name: str) -> Page:
    text = _("I couldn't tell that you are {name}. This visit is kept aside until the operator approves it.")
    return Page(_("Waiting for the operator"), text.format(name=name))


def lookalike_advice() -> str:
    return _("You move much like someone who is enrolled already. If that is you, please tell the operator.")


def _advice(enrolled: Enrolled) -> str:
    if enrolled.admitted.lookalike:
        return lookalike_advice()
    if enrolled.session.header.source == SourceKind.POINTER:
        return _("With a mouse I can only guess who is playing, so next time I'll offer you my guess.")
    if n := len(enrolled.session.remaining()):
        return ngettext(
            "I left out {n} asteroid, which was out of your reach or my view.",
            "I left out {n} asteroids, which were out of your reach or my view.",
            n,
        ).format(n=n)
    return _("One more game would help me to know you.") if enrolled.needs_more else _("I should know you next time.")


def _practise(station: Station, name: str) -> Script[bool]:
    """One asteroid that is not recorded. False means that the player gave up."""
    header = yield from station.plan(Purpose.ENROLMENT)
    header = header.model_copy(update={"purpose": Purpose.PLAY, "plan": header.plan[:1]})
    live = LiveSession(header, Planned(header.plan), _("Practice"))
    yield from station.run(live, partial(still_the_same, station, name))
    return live.game.director.finished


def _enrol(station: Station, admission: Admission, may_resume: bool = False) -> Script[Enrolled]:
    """Enrol the player who has consented, or go on with an enrolment of theirs that was cut short."""
    store, kind, player = station.store, station.source.kind, station.loop.player
    person, _hold = yield from station.do(admission.open)
    stopped = yield from _stopped_enrolment(station, admission, person)
    header = yield from station.plan(Purpose.ENROLMENT, person.id)
    same_game = stopped and (stopped.header.cue_set, stopped.header.mode) == (header.cue_set, header.mode)
    rest = stopped.remaining() if stopped and same_game and (may_resume or not admission.refresh) else ()
    live = yield from _play(station, admission, header.model_copy(update={"plan": rest or header.plan}), player)
    admitted, points = (yield from station.think(_settle, admission, live)), live.game.score.points
    if live.kept and not admitted.held:
        if stopped:
            yield from station.do(store.recordings.finish, stopped.header.id)
        yield from station.do(store.people.set_preferences, person.id, **station.chosen | {"mode": header.mode})
        station.report_score(points, person)
    needs_more = yield from station.think(_needs_more, station, kind, person)
    return Enrolled(admission, admitted, live.session(), live.player, bool(rest), points, needs_more)


def _stopped_enrolment(station: Station, admission: Admission, person: Person) -> Script[Session | None]:
    """Their enrolment that was cut short. One that is held may be anyone's, so it has to pass on its own first."""
    store = station.store
    stopped = yield from station.do(store.recordings.unfinished_enrolment, person.id, station.source.kind)
    if stopped and (yield from station.do(store.sessions.info, stopped.header.id)).held:
        if not stopped.cues_shown():  # no model need be waited for
            return None
        check = yield from station.think(admission.check, [stopped], vouched=False)
        if check.objections:
            return None
        yield from station.do(store.sessions.approve, stopped.header.id)
    return stopped


def _play(station: Station, admission: Admission, header: Header, player: int | None) -> Script[LiveSession]:
    """Play and store a plan. If another body takes over before the first hit, what was recorded until then goes."""
    person, hold = yield from station.do(admission.open)
    title = _("Getting to know {name}").format(name=person.name)
    while True:
        live, player = LiveSession(header, Planned(header.plan), title, player), None
        station.keep(live, person.id, hold)
        try:
            ended = yield from station.run(live, partial(_goes_on, station, live, person.name))
        except BaseException:  # the window was closed, say. What was played is still checked.
            station.loop.submit_slow(_settle, admission, live)
            raise
        if ended or live.begun:
            return live
        yield from station.do(live.discard)
        if not (station.headless or (yield from still_the_same(station, person.name))):
            return live
        header = header.model_copy(update={"id": uuid4().hex})


def _settle(admission: Admission, live: LiveSession) -> Admitted:
    assert admission.person is not None
    live.flush()
    if not (live.begun or admission.is_newcomer):  # there is nothing in it to hold or to add
        live.discard()
    return admission.settle(live.session()) if live.kept else Admitted(admission.person, [], [], {}, None)


def _goes_on(station: Station, live: LiveSession, name: str) -> Script[bool]:
    return live.begun and (yield from still_the_same(station, name))


def _needs_more(station: Station, kind: SourceKind, person: Person) -> bool:
    model = station.models.get(kind)
    return model is None or person.id not in model.classes_ or model.needs_more(person.id)
