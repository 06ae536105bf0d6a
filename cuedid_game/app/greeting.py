"""What follows a verdict: a greeting or an offer to enrol, and more play."""

from collections.abc import Callable
from functools import partial

from cuedid_game.app.enrolment import ask_name, enrol, enrolled_page, full_plan, still_the_same
from cuedid_game.app.identification import Identified, confirm, disown, vouch
from cuedid_game.app.panel import leaders
from cuedid_game.app.play import Play
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Mood, Page
from cuedid_game.game.directors import Planned
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.skeleton import SourceKind

GREETING_S = 12.0
N_TRUTHS_OFFERED = 4
NOT_ME = Page("Sorry about that", "Enrol, and I'll learn to tell you apart.")


def verdict_page(verdict: Verdict, name: str | None) -> Page:
    if verdict.outcome == Outcome.KNOWN:
        return Page(f"Hello, {name}!", "I knew you by how you move.", mood=Mood.GREETING)
    if verdict.outcome == Outcome.STRANGER:
        return Page("I don't think we've met", "If we have, enrol under your name, and I'll learn how you move now.")
    return Page("I'm not sure who you are", "If we have met, enrol under your name again: one more game helps.")


def greet(station: Station, identified: Identified) -> Script[None]:
    """Tell the player the verdict. Only their own "That's me" makes the session part of the gallery."""
    player, person = station.player, identified.verdict.person
    if identified.play.game.abandoned:
        return
    page = verdict_page(identified.verdict, person and station.names[person])
    if person is None and station.source.kind == SourceKind.POINTER:
        page = _guess_page(identified, station.names) or page
    if person is None:
        yield from _offer_enrolment(station, page, identified)
        return
    options = {"That's me": True, "Not me": False}
    answer = yield from _ask_with_truths(station, page, options, identified, GREETING_S)
    if identified.overruled:
        return
    if answer is False:
        yield from disown(station, identified)
        yield from _offer_enrolment(station, NOT_ME, identified)
        return
    if answer:
        yield from confirm(station, identified, person)
    if not station.has_left(player):
        yield from play_rounds(station, person, undo=partial(disown, station, identified))


def join(station: Station) -> Script[None]:
    """Enrol a player who gives their name on the screen."""
    name = yield from ask_name(station)
    enrolled = name and (yield from enrol(station, name))
    if enrolled and (yield from station.ask(enrolled_page(enrolled), {"Play on": True, "Done": False})):
        yield from play_rounds(station, enrolled.person.id)


def play_rounds(
    station: Station, person_id: str | None = None, undo: Callable[[], Script] | None = None
) -> Script[None]:
    """Play for the score. Nothing is kept but a known person's best; ``undo`` takes back who they were said to be."""
    store = station.library.store
    name = (yield from station.do(store.people.get, person_id)).name if person_id else "Guest"
    answer = "again"
    while answer == "again":
        best = (yield from station.do(store.people.best_score, person_id)) if person_id else None
        plan = tuple(dict.fromkeys(full_plan(station)))
        play = Play(station.header(Purpose.PLAY, plan), Planned(plan), name, best)
        yield from station.run(play, partial(still_the_same, station, name if person_id else "the same guest"))
        if not play.game.director.finished:
            return
        points = play.game.score.points
        text = "" if best is None else "A new personal best!" if points > best else f"Your best is {best:,}."
        options = {"Play again": "again", "Done": "done"} | ({f"I'm not {name}": "undo"} if undo else {})
        answer = yield from station.ask(Page(f"{points:,} points", text, mood=Mood.GREETING), options)
        if undo and answer == "undo":
            yield from undo()
        elif person_id:
            yield from station.do(store.people.record_score, person_id, points)


def _guess_page(identified: Identified, names: dict[str, str]) -> Page | None:
    """One puppet serves every mouse, so the model never names its player. Whom it leans to is still worth seeing."""
    trials = identified.play.game.trials
    guesses = [person for person in leaders(trials[-1].posterior or {}) if person in names] if trials else []
    if not guesses or not identified.play.begun:
        return None
    text = "A mouse shows too little of you to be sure, or to tell a stranger. A Kinect or a webcam shows more."
    return Page(f"My guess: {names[guesses[0]]}", text)


def _offer_enrolment(station: Station, page: Page, identified: Identified) -> Script[None]:
    options = {"Enrol": join, "Guest game": play_rounds, "Done": None}
    if chosen := (yield from _ask_with_truths(station, page, options, identified)):
        yield from chosen(station)


def _ask_with_truths(
    station: Station, page: Page, options: dict, identified: Identified, seconds: float | None = None
) -> Script:
    """Ask the player, while the operator can record who it really was."""
    trials = identified.play.game.trials
    likely = leaders(trials[-1].posterior or {}, N_TRUTHS_OFFERED) if trials else []
    truths = {f"It was {station.names[person]}": person for person in likely if person in station.names}
    truths["It was a stranger"] = STRANGER
    answer = yield from station.ask(page, options, operator=truths, seconds=seconds)
    if answer not in truths.values():
        return answer
    yield from vouch(station, identified, answer)
    return None if identified.overruled else (yield from station.ask(page, options, seconds=seconds))
