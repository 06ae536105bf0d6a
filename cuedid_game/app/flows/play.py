"""Playing for the score: rounds, their results, and the scoreboard. Of a known player, a best and a difficulty stay."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from cuedid_game.app.dialogue import Options, way_back
from cuedid_game.app.flows.enrol import still_the_same
from cuedid_game.app.live_round import ENDING_S, LiveRound
from cuedid_game.app.loop import Script
from cuedid_game.app.station import Station
from cuedid_game.app.view import Choice, Icon, Mood, Page, ResultsCard, ScoreboardCard, ScoreColumn
from cuedid_game.game.arcade.round import Round, RoundScore, rank_of
from cuedid_game.game.arcade.waves import FIRST_DIFFICULTY
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Purpose
from cuedid_game.storage.database import StoreError
from cuedid_game.storage.people import People, Person, Preferences
from cuedid_game.texts import _, ngettext, number

NOT_ME = "not me"
"""The answer of an offer by which the player says that they are someone else. No score of theirs is then kept."""
MOST_COLUMNS = 6

Asides = dict[tuple[str, Icon], Callable[[], Script[bool]]]
"""Buttons that lead back to the results, unless what they call gives True."""


@dataclass(frozen=True)
class Played:
    """How some rounds ended: with the ``choice`` of an offer, or None, and with these best ``points``."""

    choice: Any
    points: int
    mode: PlayMode
    difficulty: float | None = None


class Turn:
    """One player's rounds, one after another. ``person`` is None for a guest, of whom nothing is stored.

    ``points`` is the most of any of these rounds, and ``best`` their most ever. ``last`` is the latest round, and
    ``player`` the number of the body that played it.
    """

    def __init__(self, station: Station, person: Person | None, guest_name: str) -> None:
        self.person, self.name = person, person.name if person else guest_name
        self.mode = station.mode
        self.points, self.n_rounds = 0, 0
        self.best: int | None = None
        self.difficulty: float | None = None
        self.is_named = False
        self.last: Round | None = None
        self._station, self._people = station, station.store.people
        self._before: tuple[int | None, Preferences] | None = None
        self._best_to_beat: int | None = None
        self._first_rank = 0
        self._is_saved = True
        self.player: int | None = None

    def play(self, opening: RoundScore | None, greeting: tuple[str, str] | None, offers: Options) -> Script[Any]:
        """Play a round. Gives the answer of one of the ``offers`` if that was chosen in a pause, and else None.

        What was scored is stored as the round ends, however it ends.
        """
        station, chosen = self._station, []
        header = yield from station.plan(Purpose.PLAY)
        self.mode = header.mode
        if self.person and self._before is None:
            self.best, preferences = self._before = yield from station.do(self._look_up, self.person.id)
            self.difficulty, self.is_named = preferences.difficulty, bool(preferences.on_scoreboard)
        seed = None if header.seed is None else header.seed + self.n_rounds
        game = self.last = Round(header, seed, self.difficulty, opening)
        live = LiveRound(game, self.name, self.best, greeting)
        self._best_to_beat, self._first_rank = self.best, rank_of(self.difficulty or FIRST_DIFFICULTY)[0]

        def on_pause() -> Script[bool]:
            answer = yield from station.ask_to_go_on(offers)
            chosen.extend([] if isinstance(answer, bool) else [answer])
            return answer is True

        try:
            yield from station.run(live, partial(still_the_same, station, self.name), on_pause)
        finally:
            saving, self.player = self._take(game), live.player
        if chosen:
            return chosen[0]
        score, is_whole = game.score, game.is_won or game.is_lost
        if is_whole or score.points:
            more = {"mode": self.mode.key, "hits": score.n_hits, "streak": score.best_streak, "stars": game.stars}
            station.report_score(score.points, self.person, **more)
        if is_whole:
            yield from show_ending(station, live)
        self._is_saved = saving is None or (yield from station.loop.wait(saving))
        return None

    def undo(self) -> Script[None]:
        """The player is not who they were taken for, so put that person's records back as they were."""
        if self.person and self._before:
            yield from self._station.do(self._put_back, self.person.id, *self._before)
        self.person, self.is_named = None, False

    def name_switch(self) -> tuple[Choice, ...]:
        """The button by which a known player chooses whether scoreboards name them. Its answer is `switch_name`."""
        switch = self._station.dialogue.choice(_("Show my name"), self.switch_name, self.is_named, icon=Icon.PERSON)
        return (switch,) if self.person else ()

    def switch_name(self) -> Script[None]:
        assert self.person is not None
        yield from self._station.do(self._people.set_preferences, self.person.id, on_scoreboard=not self.is_named)
        self.is_named = not self.is_named

    def show_results(self, offers: Options, asides: Asides) -> Script[Any]:
        """Gives True to play again, the answer of one of the ``offers``, or nothing true once the turn is over."""
        station = self._station
        choice = partial(station.dialogue.choice, row="next")
        choices = (
            choice(_("Play again"), True, icon=Icon.PLAY),
            choice(_("Best scores"), self._show_scoreboard, icon=Icon.COUNTS),
            choice(_("Done"), False, icon=Icon.BACK),
        )
        while not (station.dialogue.has_left(self.player) or station.source.exhausted):
            answer = yield from station.ask(replace(self._results_page(), choices=choices), {**asides, **offers})
            if answer not in (self._show_scoreboard, *asides.values()):
                return answer
            if (yield from answer()):
                break
        return None

    def _results_page(self) -> Page:
        """Only a round that went well is celebrated."""
        assert self.last is not None
        game, score, to_beat = self.last, self.last.score, self._best_to_beat
        rank, progress = rank_of(self.difficulty or FIRST_DIFFICULTY)
        card = ResultsCard(score, game.stars, rank, progress, rank > self._first_rank)
        is_best = to_beat is not None and score.points > to_beat
        if not score.n_hits:
            card, text = ResultsCard(score, 0, None, 0.0), _("Nothing hit this time.")
            text += "" if self.mode.slow else " " + _("Slow mode gives you longer.")
        elif not self._is_saved:
            text = _("This score could not be saved. The disk may be full.")
        elif is_best:
            text = _("A new personal best!")
        else:
            text = _("You made it!") if game.is_won else _("You reached wave {n}.").format(n=game.wave + 1)
            text += " " + _("Your best is {points}.").format(points=number(to_beat)) if to_beat else ""
        mood = Mood.GREETING if is_best or game.is_won else Mood.PLAIN
        return Page(points_text(score.points), text, mood=mood, card=card)

    def _show_scoreboard(self) -> Script[None]:
        """The highest bests of this play mode, and the player's own wherever it comes."""
        station, own_id = self._station, self.person and self.person.id
        standings = yield from station.do(self._people.standings, self.mode.key)
        others = [ScoreColumn(one.name or _("Someone"), one.score) for one in standings if one.person != own_id]
        while True:
            own = ScoreColumn(self.name if self.is_named else _("You"), self.best or 0, is_latest=True)
            place = 1 + sum(other.points > own.points for other in others)
            text = _("You are number {place} of {total}.").format(place=place, total=len(others) + 1)
            page = Page(_("Best scores"), text, self.name_switch(), card=scoreboard([own, *others]))
            if not (yield from station.ask(page, way_back())):
                return
            yield from self.switch_name()

    def _take(self, game: Round) -> Future[bool] | None:
        """Count a round, and begin to store it. One that was only watched says nothing of how hard it should be."""
        self.n_rounds += 1
        if not game.score.points:
            return None
        self.points, self.best = max(self.points, game.score.points), max(self.best or 0, game.score.points)
        if any(fate.is_cleared for fate in game.fates):
            self.difficulty = game.difficulty
        played = Played(None, self.points, self.mode, self.difficulty)
        return self._station.loop.submit(_store, self._people, self.person.id, played) if self.person else None

    def _look_up(self, person_id: str) -> tuple[int | None, Preferences]:
        return self._people.best_score(person_id, self.mode.key), self._people.preferences(person_id)

    def _put_back(self, person_id: str, best: int | None, before: Preferences) -> None:
        with suppress(StoreError):  # then nothing was stored in the first place
            self._people.set_best(person_id, best, self.mode.key)
            self._people.set_preferences(person_id, difficulty=before.difficulty, on_scoreboard=before.on_scoreboard)


def play_rounds(
    station: Station,
    person: Person | None = None,
    *,
    opening: RoundScore | None = None,
    greeting: tuple[str, str] | None = None,
    offers: Options | None = None,
    on_confirm: Callable[[], Script[None]] | None = None,
    on_my_data: Callable[[], Script[bool]] | None = None,
) -> Script[Played]:
    """Play until the player has had enough, or chooses one of the ``offers``.

    The first round goes on from ``opening``, under the ``greeting``. With ``on_confirm``, the results offer
    "That's me", which calls it. ``on_my_data`` is such a button too, and says whether the person is now erased.
    """
    turn, offers = Turn(station, person, _("Guest")), offers or {}
    asides: Asides = {}

    def confirm() -> Script[bool]:
        assert on_confirm is not None
        del asides[_("That's me"), Icon.YES]
        yield from on_confirm()
        return False

    if on_confirm:
        asides[_("That's me"), Icon.YES] = confirm
    if on_my_data:
        asides[_("My data"), Icon.DATA] = on_my_data
    answer: Any = True
    while answer is True:
        answer = (yield from turn.play(opening, greeting, offers)) or (yield from turn.show_results(offers, asides))
        opening = greeting = None
    if answer == NOT_ME:
        yield from turn.undo()
    return Played(answer or None, turn.points, turn.mode, turn.difficulty)


def show_ending(station: Station, live: LiveRound) -> Script[None]:
    """Stay on the stage for a moment, so that the last hit is seen and no hand in mid-swing meets a button."""
    ends_s = station.loop.clock_s + ENDING_S
    with station.presenter.showing(live.show), station.dialogue.going_back(lambda: None):
        while station.loop.clock_s < ends_s:
            yield


def keep_score(station: Station, person: Person, played: Played) -> Script[None]:
    """Make what was played as a guest a person's own."""
    if played.points:
        yield from station.do(_store, station.store.people, person.id, played)


def points_text(points: int) -> str:
    return ngettext("{points} point", "{points} points", points).format(points=number(points))


def scoreboard(columns: list[ScoreColumn]) -> ScoreboardCard:
    """The highest scores, and the latest even if it is not among them."""
    kept = sorted(columns, key=lambda column: (not column.is_latest, -column.points))[:MOST_COLUMNS]
    return ScoreboardCard(tuple(sorted(kept, key=lambda column: -column.points)))


def _store(people: People, person_id: str, played: Played) -> bool:
    """False if the disk refuses, which must not cost the player their results."""
    try:
        people.record_score(person_id, played.points, played.mode.key)
        if played.difficulty is not None:
            people.set_preferences(person_id, difficulty=round(played.difficulty, 2))
    except StoreError:
        return False
    return True
