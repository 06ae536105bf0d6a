"""Whole games by simulated players, with no store or screen: for tests and benchmarks, never for accuracy."""

from typing import Any

from cuedid_game.app.live_session import LiveSession
from cuedid_game.app.study import read_study
from cuedid_game.game.directors import Director, Planned, make_plan
from cuedid_game.game.lock import GuessFilter
from cuedid_game.game.protocol import EnrolmentSettings, PlayMode, Protocol
from cuedid_game.game.records import Header, Purpose, Session
from cuedid_game.game.rules import cues_for_mode
from cuedid_game.skeleton import Clip, SourceKind
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.source import Scene, Source


def play_out(source: Source, header: Header, director: Director, raw: bool = False) -> Session:
    """Play one game to its end, as fast as a source that is not live can go. ``raw`` keeps the sensor's guesses."""
    guesses = GuessFilter()
    play = LiveSession(header, director)
    while not play.game.over and (frame := source.poll(Scene(play.game.flight, header.mode))):
        play.step(frame if raw else guesses.apply(frame, header.camera), player=1)
    play.finish()
    return play.session()


def simulated_enrolment(
    seed: int,
    day: int = 0,
    mode: PlayMode | None = None,
    repetitions: int = 1,
    raw: bool = False,
    **player_options: Any,
) -> Session:
    """An enrolment on the standard cues. ``player_options`` go to `SimulatedPlayer`."""
    mode, cue_set = mode or PlayMode(), read_study().cue_set
    protocol = Protocol(seed=seed, enrolment=EnrolmentSettings(repetitions=repetitions, rest_s=0))
    plan = make_plan(cues_for_mode(cue_set, mode), protocol.enrolment, seed)
    header = Header(
        purpose=Purpose.ENROLMENT, source=SourceKind.SIMULATED, protocol=protocol, mode=mode, cue_set=cue_set, plan=plan
    )
    return play_out(SimulatedPlayer(seed, day, **player_options), header, Planned(plan), raw)


def simulated_responses(seed: int, day: int = 0, **options: Any) -> tuple[list[Clip], list[str]]:
    """The usable responses of a `simulated_enrolment`, and their cues' labels."""
    session = simulated_enrolment(seed, day, **options)
    usable = [trial for trial in session.trials if trial.usable]
    return [session.response(trial) for trial in usable], [trial.key for trial in usable]
