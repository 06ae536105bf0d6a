"""The demo: simulated players enrol and are identified, in a store that is thrown away."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from cuedid_game.app.consent import consent_now
from cuedid_game.app.enrolment import enrol
from cuedid_game.app.greeting import verdict_page
from cuedid_game.app.identification import identify
from cuedid_game.app.library import Library
from cuedid_game.app.station import Script, Station
from cuedid_game.app.study import read_study
from cuedid_game.app.view import Page
from cuedid_game.game.protocol import PlayMode
from cuedid_game.recognition.verdict import Outcome
from cuedid_game.sources.simulated.player import SimulatedPlayer

CAST = {"Sim Red": 1, "Sim Green": 2, "Sim Blue": 3, "Sim Gold": 4}
STRANGER_SEED = 5
SHOWN_ENROLLING_S = 4.5
SHOWN_SPEED = 1.3
HURRIED_SPEED = 50.0
VERDICT_S = 2.5


@dataclass(frozen=True)
class Visit:
    """One identification of the demo. ``player`` is None for the one who never enrolled."""

    player: str | None
    outcome: Outcome
    person: str | None
    probability: float
    cues: list[str]


def demo(station: Station) -> Script[list[Visit]]:
    """Enrol the cast, then bring them and a stranger back on another day. A window shows one of each."""
    own = station.library, station.mode
    study = read_study()
    study = replace(study, protocol=study.protocol.model_copy(update={"seed": 0}))
    with TemporaryDirectory(prefix="cuedid-demo-") as folder, Library(Path(folder), study) as library:
        station.library, station.mode = library, PlayMode()
        try:
            for number, (name, seed) in enumerate(CAST.items(), 1):
                yield from _enrol(station, name, seed, number)
            returning = list(CAST.items())[: None if station.headless else 1]
            visits = []
            for player, seed in [*returning, (None, STRANGER_SEED)]:
                visits.append((yield from _identify(station, player, seed)))
            return visits
        finally:
            station.forget_player()
            station.use(None)
            station.library, station.mode = own


def _enrol(station: Station, name: str, seed: int, number: int) -> Script[None]:
    """Enrol one of the cast. Only the first few seconds of the first are played at a speed to watch."""
    station.use(SimulatedPlayer(seed, day=0))
    assert station.feed is not None
    hurry_s = station.clock_s + (SHOWN_ENROLLING_S if number == 1 else 0)
    for _ in enrol(station, name, consent_now("Simulated player")):
        if station.clock_s >= hurry_s:
            station.feed.speed = HURRIED_SPEED
            station.page = Page("Enrolling simulated players", f"{name}, {number} of {len(CAST)}")
        yield
    station.page = None


def _identify(station: Station, player: str | None, seed: int) -> Script[Visit]:
    station.use(SimulatedPlayer(seed, day=1))
    assert station.feed is not None
    station.feed.speed = SHOWN_SPEED
    identified = yield from identify(station)
    assert identified is not None
    verdict = identified.verdict
    person = verdict.person and station.names[verdict.person]
    if not station.headless:
        truth = f"This was {player}, on another simulated day." if player else "This simulated player never enrolled."
        yield from station.ask(replace(verdict_page(verdict, person), text=truth), seconds=VERDICT_S)
    return Visit(player, verdict.outcome, person, verdict.probability, identified.play.session().cues_shown())
