"""A party: people take turns with no menus between them, each is recognised, and their scores stand side by side."""

from dataclasses import dataclass, field, replace
from functools import partial

from cuedid_game.app.flows.identify import Identified, disown, greeting_in_play, recognise, welcome
from cuedid_game.app.flows.play import NOT_ME, Turn, points_text, scoreboard
from cuedid_game.app.loop import Script
from cuedid_game.app.presenter import counting_down
from cuedid_game.app.station import Station
from cuedid_game.app.view import Choice, Guide, Icon, Mood, Notice, Page, ScoreboardCard, ScoreColumn
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.people import Preferences
from cuedid_game.texts import _, language

STEP_UP_S = 4.0  # for which the next player stands there before their turn begins


@dataclass
class PartyScores:
    """The turns so far. Players are numbered as they first come, and one who is known has one column, their best."""

    turns: list[Turn] = field(default_factory=list)

    def columns(self) -> list[ScoreColumn]:
        by_player: dict[object, list[Turn]] = {}
        for turn in self.turns:
            by_player.setdefault(turn.person.id if turn.person else turn, []).append(turn)
        return [
            ScoreColumn(
                own[-1].name if own[-1].is_named else _("Player {n}").format(n=number),
                max(turn.points for turn in own),
                is_latest=own[-1] is self.turns[-1],
            )
            for number, own in enumerate(by_player.values(), 1)
        ]

    def card(self) -> ScoreboardCard:
        return scoreboard(self.columns())


def party(station: Station) -> Script[None]:
    """Go on until somebody ends it. Anyone who is not recognised plays as a guest."""
    scores, usual = PartyScores(), Preferences(mode=station.mode, language=language())
    identified: Identified | None = None
    last_player: int | None = None
    while not station.source.exhausted:
        station.forget_player()
        station.adopt(usual)
        if not (yield from _await_player(station, scores, identified, last_player)):
            if not scores.turns or not (yield from _ask_to_play_on(station, scores)):
                return
            continue
        last_player, n_turns = station.loop.player, len(scores.turns)
        identified = yield from _take_turn(station, scores)
        if len(scores.turns) > n_turns:
            last_player = scores.turns[-1].player


def _take_turn(station: Station, scores: PartyScores) -> Script[Identified | None]:
    """Gives the identification, if it named the player of a round."""
    kind, identified, person, greeting = station.source.kind, None, None, None
    if kind != SourceKind.POINTER and (yield from station.do(station.store.galleries.has, kind)):
        identified = yield from recognise(station)
        if identified is None or identified.live.game.abandoned:
            return None
        if identified.verdict.person:
            person = yield from welcome(station, identified.verdict.person, identified)
            greeting = greeting_in_play(identified)
    turn = Turn(station, person, _("Player {n}").format(n=len(scores.columns()) + 1))
    opening = identified.opening if identified else None
    answer = yield from turn.play(opening, greeting, {(_("Not me"), Icon.NO): NOT_ME} if person else {})
    scores.turns.append(turn)
    if answer == NOT_ME and identified:
        yield from _deny(station, turn, identified)
    return identified if turn.person else None


def _await_player(
    station: Station, scores: PartyScores, identified: Identified | None, last_player: int | None
) -> Script[bool]:
    """Show the scores until somebody new has stood there for a moment. False if the party is to end instead."""
    loop, dialogue = station.loop, station.dialogue
    while not station.source.exhausted:
        player, began_s = loop.player, loop.clock_s
        is_next = player not in (None, last_player)
        own: tuple[Choice, ...] = ()
        if identified and player == last_player == identified.live.player and scores.turns[-1].person:
            not_me = partial(_deny, station, scores.turns[-1], identified)
            own = (*scores.turns[-1].name_switch(), dialogue.choice(_("Not me"), not_me, icon=Icon.NO))

        def progress(is_next: bool = is_next, began_s: float = began_s) -> float:
            return is_next * (loop.clock_s - began_s) / STEP_UP_S

        def has_changed(player: int | None = player) -> bool:
            return loop.player != player or station.source.exhausted

        ways_on = (
            dialogue.choice(_("Play"), True, icon=Icon.PLAY),
            dialogue.choice(_("End the party"), False, icon=Icon.STOP),
        )
        with station.presenter.showing(lambda view: counting_down(view, progress())):
            page = replace(_between_turns(scores, station.source.kind), choices=(*ways_on, *own))
            answer = yield from station.ask(page, until=lambda: has_changed() or progress() >= 1)
        if callable(answer):
            yield from answer()
        elif answer is not None or not has_changed():
            return bool(answer) or (answer is None and progress() >= 1)
    return False


def _between_turns(scores: PartyScores, kind: SourceKind) -> Page:
    if scores.turns:
        return Page(points_text(scores.turns[-1].points), _("Next player, step up!"), card=scores.card())
    steps = [Notice(_("Step up, one at a time"), Guide.STAND_HERE), Notice(_("I'll work out who you are"), Guide.KNOWN)]
    if kind == SourceKind.POINTER:
        steps = [Notice(_("Move the mouse to hit the asteroids"), Guide.MOUSE)]
    return Page(_("Party"), steps=(*steps, Notice(_("The highest score wins"), Guide.STRIKE)))


def _ask_to_play_on(station: Station, scores: PartyScores) -> Script[bool]:
    """Name the winner. The scores are gone after this page, so going back returns to them."""
    card = scores.card()
    first, *others = card.columns
    is_draw = not first.points or any(other.points == first.points for other in others)
    title = _("A draw!") if is_draw else _("{name} wins!").format(name=first.label)
    page = Page(title, mood=Mood.GREETING if first.points else Mood.PLAIN, card=card)
    options = {(_("Play on"), Icon.PLAY): True, (_("Done"), Icon.YES): False}
    return (yield from station.ask(page, options)) is not False


def _deny(station: Station, turn: Turn, identified: Identified) -> Script[None]:
    """The turn becomes a guest's."""
    yield from turn.undo()
    yield from disown(station, identified)
