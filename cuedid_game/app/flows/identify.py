"""Finding out who is playing, checking who they say they are, and what becomes of the session."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from cuedid_game.app.admission import Admission, checking_settings, consent_wording
from cuedid_game.app.dialogue import Options, way_back
from cuedid_game.app.flows.enrol import ask_consent, ask_name, get_consent, held_page
from cuedid_game.app.live_session import LiveSession
from cuedid_game.app.loop import Script
from cuedid_game.app.presenter import leaders
from cuedid_game.app.recordings import tells_strangers
from cuedid_game.app.station import Station
from cuedid_game.app.view import Icon, Mood, Page
from cuedid_game.game.arcade.round import RoundScore
from cuedid_game.game.directors import Identifying, Planned, director_for
from cuedid_game.game.records import Header, Purpose, Trial
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.database import StoreError
from cuedid_game.storage.people import Person
from cuedid_game.texts import _

AFRESH_S = 2.5
N_LIKELY = 3


@dataclass
class Identified:
    """A finished identification, and the ``names`` of the people in it.

    One that is ``for_study`` is kept whoever played. ``truth`` is who really did, on the operator's word.
    """

    live: LiveSession
    verdict: Verdict
    names: dict[str, str]
    for_study: bool
    truth: str | None = None
    earlier: tuple[Trial, ...] = ()  # of a first look, which score too
    replaced: dict[str, Any] = field(default_factory=dict)  # the named person's preferences, before `welcome`

    @property
    def name(self) -> str | None:
        return self.names.get(self.verdict.person or "")

    @property
    def closed_set(self) -> bool:
        """Whether the protocol's method gives everyone a name."""
        return not tells_strangers(self.live.header.protocol.identification)

    @property
    def overruled(self) -> bool:
        return self.verdict.person is not None and self.truth not in (None, self.verdict.person)

    @property
    def opening(self) -> RoundScore:
        """What these asteroids count for in the round that follows."""
        return RoundScore.opened_by([*self.earlier, *self.live.game.trials])

    @property
    def posterior(self) -> dict[str, float]:
        trials = self.live.game.trials
        return (trials[-1].posterior or {}) if trials else {}

    @property
    def guess(self) -> str | None:
        """The likeliest person, whatever the verdict."""
        return next((person for person in leaders(self.posterior, 2) if person in self.names), None)


def identify(
    station: Station, consented: bool = False, truth: str | None = None, claim: str | None = None
) -> Script[Identified | None]:
    """Identify the player, or check a ``claim``, starting afresh whenever they may have changed.

    None means that there is nobody to compare with or, at a kiosk, that the player changed.
    ``consented`` and ``truth`` are the operator's word about whoever plays first: a study's consent, and their id.
    """
    privacy, kind = station.privacy, station.source.kind
    while True:
        header = yield from station.plan(Purpose.IDENTIFICATION, claim or truth, claim=claim is not None)
        director = yield from _director(station, header, claim)
        if director is None:
            return None
        names = yield from station.do(station.store.people.names)
        if privacy.asks_to_keep_every_game(kind) and not consented:
            consented = bool((yield from ask_consent(station, consent_wording(station.study.protocol.consent))))
        for_study = privacy.keeps_every_game(kind, consented)

        live = LiveSession(header, director, _("Checking that it's you") if claim else _("Working out who you are"))
        station.presenter.show_belief(director, names)
        if for_study:
            station.keep(live)
        if (yield from station.run(live)):
            break
        text = _("I lost sight of the player, so this may be someone else.")
        if live.begun:
            text += " " + _("The true identity that was given no longer applies.") if truth else ""
            consented, truth = False, None
        else:
            yield from station.do(live.discard)
        if not live.begun and station.loop.feed and station.loop.feed.lock.took_over:
            continue  # the lock was on a dummy or a bystander, and has found the player
        if not privacy.identifies_newcomers:
            return None
        yield from station.ask(Page(_("Starting afresh"), text), seconds=AFRESH_S)

    identified = Identified(live, director.verdict, names, for_study)
    yield from (vouch(station, identified, truth) if truth else _keep_or_drop(station, identified, director.verdict))
    if identified.verdict.person:
        station.mark_seen(identified.verdict.person)
    more: dict[str, Any] = {"cues": live.session().cues_shown(), "session": header.id if live.kept else None}
    if identified.closed_set and not claim:
        more["closed_set"] = True
    station.events.verdict(station.stay, kind, identified.verdict, identified.name, **more)
    return identified


def recognise(station: Station) -> Script[Identified | None]:
    """As `identify`, for a player who only wants to play, and so should not have to choose their mode first.

    Someone who plays seated or with one arm moves otherwise in the usual game. If nobody is named and such
    a person is among the likeliest, there is a second look in their mode.
    """
    first = yield from identify(station)
    if first is None or first.verdict.outcome == Outcome.KNOWN or first.live.game.abandoned:
        return first
    if station.source.kind == SourceKind.POINTER or station.privacy.keep_unattributed:  # a study's game stays as it is
        return first
    likely = [person for person in leaders(first.posterior, N_LIKELY + 1) if person in first.names][:N_LIKELY]
    modes = yield from station.do(lambda: [station.store.people.preferences(person).mode for person in likely])
    with station.trying_mode(next((mode for mode in modes if mode != station.mode), station.mode)):
        if station.mode == first.live.header.mode or station.loop.player != first.live.player:
            return first
        second = yield from identify(station)
    return second and replace(second, earlier=(*first.live.game.trials,))


def verdict_page(verdict: Verdict, name: str | None, closed_set: bool = False) -> Page:
    if verdict.outcome == Outcome.KNOWN:
        caution = _("This method cannot tell a stranger: it names whoever is nearest.")
        text = caution if closed_set else _("I knew you by how you move.")
        return Page(greeting(name or ""), text, mood=Mood.GREETING)
    if verdict.outcome == Outcome.STRANGER:
        return Page(_("I don't think we've met"), _("If we have, tell me your name, and I'll check."))
    return Page(_("I'm not sure who you are"), _("If we have met, tell me your name, and I'll check."))


def greeting(name: str) -> str:
    return _("Hello, {name}!").format(name=name)


def greeting_in_play(identified: Identified) -> tuple[str, str]:
    """The words of the verdict's page, for a round that shows them over its stage."""
    page = verdict_page(identified.verdict, identified.name, identified.closed_set)
    return page.title, page.text


def welcome(station: Station, person_id: str, identified: Identified | None = None) -> Script[Person]:
    """Give a recognised player their own mode and language. What they have just chosen here becomes their own.

    If that rests on a verdict, give it as ``identified``, so that `disown` can take the change back.
    """
    people = station.store.people
    if chosen := station.chosen:
        before = yield from station.do(people.preferences, person_id)
        if identified:
            identified.replaced = {key: getattr(before, key) for key in chosen}
        yield from _prefer(station, person_id, chosen)
    person = yield from station.do(people.get, person_id)
    station.adopt((yield from station.do(people.preferences, person_id)))
    return person


def _prefer(station: Station, person_id: str, preferences: dict[str, Any]) -> Script[None]:
    with suppress(StoreError):  # a disk that is full or read-only must not stand in the way of a game
        yield from station.do(station.store.people.set_preferences, person_id, **preferences)


def confirm(station: Station, identified: Identified, person_id: str) -> Script[None]:
    """Learn from a session, on the player's word that its verdict was right, if that claim passes the check."""
    live = identified.live
    vouched = not identified.closed_set or identified.truth == person_id
    admission = yield from station.do(Admission, station.store, station.models, "", person_id, vouched=vouched)
    if admission.person is None or (yield from station.think(admission.check, [live.session()])).objections:
        return
    station.keep(live)
    yield from station.do(live.flush)
    if live.fault:
        raise live.fault
    yield from station.do(station.store.sessions.confirm, live.header.id, person_id)


def vouch(station: Station, identified: Identified, truth: str) -> Script[None]:
    """Record who really played: a person's id or `STRANGER`."""
    identified.truth = truth
    if (yield from _keep_or_drop(station, identified, identified.verdict)):
        yield from station.do(station.store.sessions.set_truth, identified.live.header.id, truth)


def disown(station: Station, identified: Identified) -> Script[None]:
    """The player says that the verdict was wrong, so nothing is learnt from the session or from their choices."""
    if identified.verdict.person and identified.replaced:
        yield from _prefer(station, identified.verdict.person, identified.replaced)
    if (yield from _keep_or_drop(station, identified, None)):
        yield from station.do(station.store.sessions.unconfirm, identified.live.header.id)


def played_before(station: Station, earlier: Identified | None = None) -> Script[Person | None]:
    """Take the name of a player who was not recognised, and check it on a few asteroids, which teach the set-up.

    Their ``earlier`` identification counts as evidence too. Gives the person if the claim passes.
    """
    if (name := (yield from ask_name(station))) is None:
        return None
    namesakes = yield from station.think(_enrolled_here, station, name)
    if not namesakes:
        page = Page(_("I haven't seen {name} play here").format(name=name), _("Choose Enrol, and I'll learn."))
        yield from station.ask(page, {(_("OK"), Icon.YES): None})
        return None
    with station.trying_mode((yield from station.do(station.store.people.preferences, namesakes[0].id)).mode):
        header = yield from station.plan(Purpose.IDENTIFICATION, namesakes[0].id, teach=True)
    live = LiveSession(header, Planned(header.plan), _("Checking that it's you"), station.loop.player)
    if not (yield from station.run(live)) or not live.game.director.finished:
        return None

    evidence = [live.session()]
    if earlier and earlier.verdict.person is None and earlier.live.player == live.player:
        evidence.append(earlier.live.session())
    wording = consent_wording(station.study.protocol.consent)
    for person in namesakes:
        admission = yield from station.do(Admission, station.store, station.models, wording, person.id)
        verdict = yield from station.think(admission.top_up, *evidence)
        if verdict.person:
            station.events.verdict(station.stay, header.source, verdict, person.name, cues=evidence[0].cues_shown())
            return person
    page = Page(_("I couldn't tell that it's you"), _("I can keep these asteroids for the operator to approve."))
    options: Options = {(_("Ask the operator"), Icon.LOCK): True, **way_back()}
    if (yield from station.ask(page, options)) and (yield from get_consent(station, admission)):
        yield from station.think(admission.hold, evidence[0], verdict)
        yield from station.ask(held_page(admission.name), {(_("OK"), Icon.YES): None})
    return None


def _enrolled_here(station: Station, name: str) -> list[Person]:
    model = station.models.get(station.source.kind, settings=checking_settings(station.models))
    return [person for person in station.store.people.named(name) if model and person.id in model.classes_]


def _director(station: Station, header: Header, claim: str | None) -> Script[Identifying | None]:
    settings = checking_settings(station.models) if claim else header.protocol.identification
    model = yield from station.think(station.models.get, header.source, settings=settings)
    if model is None or (claim and claim not in model.classes_):
        return None
    prior = None if claim else (yield from station.do(station.study.prior, station.store))
    director = director_for(header, model, claim, prior)
    assert isinstance(director, Identifying)
    return director


def _keep_or_drop(station: Station, identified: Identified, verdict: Verdict | None) -> Script[bool]:
    """Store the session or take it out again, as the policy says. Gives whether it is in the store."""
    live = identified.live
    if identified.for_study or station.privacy.keeps_game(verdict, identified.truth):
        station.keep(live)
        yield from station.do(live.flush)
    else:
        yield from station.do(live.discard)
    return live.kept
