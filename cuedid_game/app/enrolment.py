"""Enrolling someone: who they are, their consent, and a game of every cue."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from cuedid_game.app.consent import ask_consent
from cuedid_game.app.play import Play
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Mood, Page
from cuedid_game.errors import CuedIdError
from cuedid_game.game.directors import Planned, make_plan
from cuedid_game.game.reach import cues_for_mode
from cuedid_game.game.records import Purpose, Session
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.people import SHORT_ID, Consent, Person, clean_name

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
    agreed = known and not station.unattended and (yield from station.do(store.has_consented, known.id, wording))
    if not (agreed or consent or (consent := (yield from ask_consent(station)))):
        return None
    if known is None:
        if (
            not station.headless
            and station.source.kind != SourceKind.SIMULATED
            and not (yield from _practise(station, name))
        ):
            return None
        assert consent is not None
        person = yield from station.do(store.add_person, name, consent)
    else:
        person = known
        if consent:
            yield from station.do(store.record_consent, person.id, consent)
    return (yield from _play(station, person, joining))


def _play(station: Station, person: Person, joining: Joining) -> Script[Enrolled]:
    """Play an enrolment for someone who has consented, or the rest of one that was cut short."""
    library, store, kind = station.library, station.library.store, station.source.kind
    earlier = library.model(kind)
    stopped = yield from station.do(store.unfinished_enrolment, person.id, kind)
    rest = _rest_of(station, stopped) if stopped and joining != Joining.REFRESH else ()
    model = yield from station.wait(earlier)

    plan = rest or full_plan(station)
    best = yield from station.do(store.best_score, person.id)
    play = Play(station.header(Purpose.ENROLMENT, plan), Planned(plan), f"Getting to know {person.name}", best)
    play.keep(library, person.id)
    if stopped:
        yield from station.do(store.finish, stopped.header.id)
    yield from station.run(play, lambda: _still_the_same(station, person.name))
    yield from station.do(play.saved)

    session, complete = play.session(), play.game.director.finished
    n_usable = sum(trial.usable for trial in session.trials)
    if complete and joining == Joining.REFRESH and n_usable > len(plan) / 2:
        yield from station.do(store.retire_visits, person.id, kind, session.header.id)
    yield from station.do(store.record_score, person.id, play.game.score.points)
    other = yield from station.wait(library.think(_lookalike, model, session, person))
    lookalike = (yield from station.do(store.person, other)) if other else None
    model = yield from station.wait(library.model(kind))
    needs_more = model is None or person.id not in model.classes_ or model.needs_more(person.id)
    added_to = joining != Joining.NEW
    return Enrolled(person, session, added_to, bool(rest), complete, play.game.score.points, lookalike, needs_more)


def enrolled_page(enrolled: Enrolled) -> Page:
    """What the player is told. Whom they resemble is for the operator alone."""
    name = enrolled.person.name
    if not enrolled.complete:
        return Page("Stopped early", f"What you played is saved. Enrol as {name} again to go on from there.")
    if not enrolled.n_responses:
        return Page("No asteroid was hit", "So there was nothing to learn from. Try again, or choose an easier mode.")
    advice = "One more game would help me to know you." if enrolled.needs_more else "I should know you next time."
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
    yield from station.run(play, lambda: _still_the_same(station, name))
    return play.game.director.finished


def _who(station: Station, name: str, joining: Joining | None) -> Script[tuple[Person | None, Joining] | None]:
    """Whether ``name`` is someone who is enrolled already, and what to do about it."""
    store = station.library.store
    people = yield from station.do(store.people)
    by_id = [person for person in people if len(name) >= SHORT_ID and person.id.startswith(name)]
    namesakes = (yield from station.do(store.named, name)) or by_id
    if joining == Joining.NEW or not namesakes:
        return None, Joining.NEW
    if joining or station.headless:
        known = yield from station.do(store.person, name)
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


def _still_the_same(station: Station, name: str) -> Script[bool]:
    page = Page(f"Is this still {name}?", "I lost sight of the player for a moment.")
    return bool((yield from station.ask(page, {"Yes, go on": True, "No, stop": False}, seconds=SAME_PERSON_S)))


def _lookalike(model: "Recognizer | None", session: Session, person: Person) -> str | None:
    usable = [trial for trial in session.trials if trial.usable]
    if model is None or not usable:
        return None
    other = model.lookalike([session.response(trial) for trial in usable], [trial.key for trial in usable])
    return None if other == person.id else other
