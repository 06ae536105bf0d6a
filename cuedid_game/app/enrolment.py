"""Enrolling someone: who they are, their consent, and a game of every cue."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING

from cuedid_game.app.consent import ask_consent
from cuedid_game.app.play import Play
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Mood, Page
from cuedid_game.errors import CuedIdError
from cuedid_game.game.directors import Planned, make_plan
from cuedid_game.game.records import Header, Purpose, Session
from cuedid_game.game.rules import cues_for_mode
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.people import SHORT_ID, Consent, Person, clean_name
from cuedid_game.storage.store import Store

if TYPE_CHECKING:
    from cuedid_game.recognition.recognizer import Recognizer

SAME_PERSON_S = 60.0
MOST_NAMESAKES = 4
TOLD_S = 1.0


class Joining(Enum):
    """What to do when a name is taken."""

    ADD = auto()
    REFRESH = auto()  # add, and then set that person's earlier visits aside
    NEW = auto()


@dataclass(frozen=True)
class Enrolled:
    """How an enrolment went. ``lookalike`` is someone else whom these responses would have been taken for."""

    person: Person
    session: Session
    added_to: bool
    resumed: bool
    complete: bool
    score: int
    lookalike: Person | None
    needs_more: bool

    @property
    def n_responses(self) -> int:
        return sum(trial.usable for trial in self.session.trials)


def ask_name(station: Station) -> Script[str | None]:
    hint = ""
    while (text := (yield from station.ask(Page("What's your name?", hint), {"Back": None}, name=True))) is not None:
        try:
            return clean_name(text)
        except CuedIdError as error:
            hint = str(error)
    return None


def enrol(
    station: Station, name: str, consent: Consent | None = None, joining: Joining | None = None
) -> Script[Enrolled | None]:
    """Enrol the player as ``name``, asking for whatever is not given. None means that they declined."""
    store, wording = station.library.store, station.library.study.protocol.consent
    who = yield from _who(station, name, joining)
    if who is None:
        return None
    known, joining = who
    # At a kiosk anyone can type a name, so an earlier consent under that name is not enough.
    agreed = known and not station.unattended and (yield from station.do(store.people.has_consented, known.id, wording))
    if not (agreed or consent or (consent := (yield from ask_consent(station)))):
        return None
    needs_practice = known is None and not station.headless and station.source.kind != SourceKind.SIMULATED
    if needs_practice and not (yield from _practise(station, name)):
        return None
    player = station.player
    if known is None:
        assert consent is not None
        known = yield from station.do(store.people.add, name, consent)
    elif consent:
        yield from station.do(store.people.record_consent, known.id, consent)
    return (yield from _enrol_person(station, known, joining, player))


def _enrol_person(station: Station, person: Person, joining: Joining, player: int | None) -> Script[Enrolled]:
    """Enrol the ``player`` who has consented, or go on with an enrolment that was cut short."""
    library, store, kind = station.library, station.library.store, station.source.kind
    earlier_model = yield from station.wait(library.model(kind))
    stopped = yield from station.do(store.recordings.unfinished_enrolment, person.id, kind)
    rest = _rest_of(station, stopped) if stopped and joining != Joining.REFRESH else ()
    play = yield from _play(station, person, rest or full_plan(station), player, joining)
    session, complete = play.session(), play.game.director.finished
    yield from station.do(store.people.record_score, person.id, play.game.score.points)
    if stopped and play.kept:
        yield from station.do(store.recordings.finish, stopped.header.id)
    if complete:
        yield from station.do(_finish_refresh, store, person, session)

    other = yield from station.wait(library.think(_lookalike, earlier_model, session, person))
    lookalike = (yield from station.do(store.people.get, other)) if other else None
    model = yield from station.wait(library.model(kind))
    needs_more = yield from station.wait(library.think(_needs_more, model, person))
    added_to = joining != Joining.NEW
    return Enrolled(person, session, added_to, bool(rest), complete, play.game.score.points, lookalike, needs_more)


def _play(
    station: Station, person: Person, plan: tuple[str, ...], player: int | None, joining: Joining
) -> Script[Play]:
    """Play and store a plan. If another body takes over before the first hit, what was recorded until then goes."""
    store = station.library.store
    best = yield from station.do(store.people.best_score, person.id)
    while True:
        play = Play(station.header(Purpose.ENROLMENT, plan), Planned(plan), f"Getting to know {person.name}", best)
        play.player, player = player, None
        play.keep(station.library, person.id)
        if joining == Joining.REFRESH:
            yield from station.do(store.set_setting, _refresh_setting(person, play.header), play.header.id)
        ended = yield from station.run(play, partial(_goes_on, station, play, person.name))
        replaced = not ended and not play.begun
        if replaced:
            play.discard()
        yield from station.do(play.saved)
        if not (replaced and (station.headless or (yield from still_the_same(station, person.name)))):
            return play


def _goes_on(station: Station, play: Play, name: str) -> Script[bool]:
    return play.begun and (yield from still_the_same(station, name))


def _refresh_setting(person: Person, header: Header) -> str:
    """Where the first session of a fresh start is noted, since the start may take more than one."""
    return f"refreshing {header.source} {person.id}"


def _finish_refresh(store: Store, person: Person, last: Session) -> None:
    """If this enrolment ends a fresh start and most of its cues were hit, set the visits before that aside."""
    setting = _refresh_setting(person, last.header)
    first = store.setting(setting)
    if first and 2 * sum(trial.usable for trial in last.trials) > len(last.header.plan):
        if store.sessions.has(first):
            store.sessions.retire_visits(person.id, last.header.source, first)
        store.set_setting(setting, "")


def enrolled_page(enrolled: Enrolled) -> Page:
    """What the player is told. Whom they resemble is for the operator alone."""
    name = enrolled.person.name
    if not enrolled.complete:
        return Page("Stopped early", f"What you played is saved. Enrol as {name} again to go on from there.")
    if not enrolled.n_responses:
        return Page("No asteroid was hit", "So there was nothing to learn from. Try again, or choose an easier mode.")
    advice = "One more game would help me to know you." if enrolled.needs_more else "I should know you next time."
    if n_left_out := len(enrolled.session.remaining()):
        advice = f"I left out {n_left_out} of the asteroids, which were out of your reach or my view."
    if enrolled.lookalike:
        advice = "You move much like someone who is enrolled already. If that is you, please tell the operator."
    return Page(f"Nice to meet you, {name}!", f"You scored {enrolled.score:,}. {advice}", mood=Mood.GREETING)


def full_plan(station: Station) -> tuple[str, ...]:
    study = station.library.study
    cues = cues_for_mode(study.cue_set, station.mode)
    if not cues:
        raise CuedIdError(f"The cue set has no upper-body cue, which {station.mode.posture} play needs.")
    return make_plan(cues, study.protocol.enrolment, study.protocol.seed)


def _practise(station: Station, name: str) -> Script[bool]:
    """One asteroid that is not recorded. False means that the player gave up."""
    plan = full_plan(station)[:1]
    play = Play(station.header(Purpose.PLAY, plan), Planned(plan), "Practice")
    yield from station.run(play, lambda: still_the_same(station, name))
    return play.game.director.finished


def _who(station: Station, name: str, joining: Joining | None) -> Script[tuple[Person | None, Joining] | None]:
    """Whether ``name`` is someone who is enrolled already, and what to do about it."""
    store = station.library.store
    people = yield from station.do(store.people.all)
    by_id = [person for person in people if len(name) >= SHORT_ID and person.id.startswith(name)]
    namesakes = (yield from station.do(store.people.named, name)) or by_id
    if joining == Joining.NEW or not namesakes:
        return None, Joining.NEW
    if joining or station.headless:
        known = yield from station.do(store.people.get, name)
        if joining is None:
            page = Page(f"{known.name} is enrolled already", "this adds to that person. For a new person, use --new.")
            yield from station.ask(page, seconds=TOLD_S)
        return known, joining or Joining.ADD

    options: dict[str, tuple[Person | None, Joining] | None] = {}
    if len(namesakes) == 1:
        options["Add to me"] = namesakes[0], Joining.ADD
        options["I've changed: start afresh"] = namesakes[0], Joining.REFRESH
    else:
        for number, person in list(enumerate(namesakes, 1))[-MOST_NAMESAKES:]:
            options[f"Add to no. {number}, of {person.added.astimezone():%d %b %Y}"] = person, Joining.ADD
    options |= {"I'm someone new": (None, Joining.NEW), "Back": None}
    page = Page(f"I know {namesakes[0].name} already", "This game can add to that person, or enrol someone new.")
    return (yield from station.ask(page, options))


def _rest_of(station: Station, stopped: Session) -> tuple[str, ...]:
    """What is left of an enrolment, if it was of the same cues in the same mode."""
    same = (stopped.header.cue_set, stopped.header.mode) == (station.library.study.cue_set, station.mode)
    return stopped.remaining() if same else ()


def still_the_same(station: Station, name: str) -> Script[bool]:
    page = Page(f"Is this still {name}?", "I lost sight of the player for a moment.")
    return bool((yield from station.ask(page, {"Yes, go on": True, "No, stop": False}, seconds=SAME_PERSON_S)))


def _lookalike(model: "Recognizer | None", session: Session, person: Person) -> str | None:
    usable = [trial for trial in session.trials if trial.usable]
    if model is None or not usable:
        return None
    other = model.lookalike([session.response(trial) for trial in usable], [trial.key for trial in usable])
    return None if other == person.id else other


def _needs_more(model: "Recognizer | None", person: Person) -> bool:
    return model is None or person.id not in model.classes_ or model.needs_more(person.id)
