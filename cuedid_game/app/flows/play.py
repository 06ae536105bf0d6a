"""Playing for the score. Nothing is kept but a known person's best."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from cuedid_game.app.dialogue import Options
from cuedid_game.app.flows.enrol import still_the_same
from cuedid_game.app.live_session import LiveSession
from cuedid_game.app.loop import Script
from cuedid_game.app.station import Station
from cuedid_game.app.texts import _, number
from cuedid_game.app.view import Icon, Mood, Page
from cuedid_game.game.directors import Planned
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Purpose
from cuedid_game.game.rules import Score, cues_for_mode
from cuedid_game.storage.people import Person

NOT_ME = "not me"
"""The answer of an offer by which the player says that they are someone else. No score of theirs is then kept."""


@dataclass(frozen=True)
class Played:
    """How some rounds ended: with the ``choice`` of an offer, or None, and with these best ``points``."""

    choice: Any
    points: int
    mode: PlayMode


def play_rounds(
    station: Station,
    person: Person | None = None,
    *,
    opening: Score | None = None,
    greeting: str = "",
    offers: Options | None = None,
) -> Script[Played]:
    """Play until the player has had enough, or chooses one of the ``offers``. The first round starts at ``opening``."""
    name, points, answer = person.name if person else _("Guest"), 0, True
    while answer is True:
        header = yield from station.plan(Purpose.PLAY)
        assert header.cue_set is not None
        plan = tuple(cue.id for cue in cues_for_mode(header.cue_set, header.mode))
        live = LiveSession(header, Planned(plan), greeting or name)
        live.game.score, opening, greeting = opening or Score(), None, ""
        yield from station.run(live, partial(still_the_same, station, name))
        if not live.game.director.finished:
            return Played(None, points, station.mode)
        points = max(points, live.game.score.points)
        station.report_score(live.game.score.points, person)
        page = Page(_("{points} points").format(points=number(live.game.score.points)), mood=Mood.GREETING)
        options = {(_("Play again"), Icon.PLAY): True, (_("Done"), Icon.YES): None, **(offers or {})}
        answer = yield from station.ask(page, options)
    played = Played(answer, points, station.mode)
    if person and answer != NOT_ME:
        yield from keep_score(station, person, played)
    return played


def keep_score(station: Station, person: Person, played: Played) -> Script[None]:
    yield from station.do(station.store.people.record_score, person.id, played.points, played.mode.key)
