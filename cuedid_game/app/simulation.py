"""Games and whole studies by simulated players, with no screen. They try things out, and say nothing of accuracy."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import Any

from cuedid_game.app.live_session import LiveSession
from cuedid_game.app.models import Models
from cuedid_game.app.study import Study, read_study
from cuedid_game.errors import CuedIdError
from cuedid_game.game.directors import Director, Planned, director_for, make_plan
from cuedid_game.game.lock import GuessFilter
from cuedid_game.game.protocol import EnrolmentSettings, PlayMode, Protocol
from cuedid_game.game.records import Header, Purpose, Session
from cuedid_game.game.rules import cues_for_mode
from cuedid_game.skeleton import Clip, SourceKind
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.source import Scene, Source
from cuedid_game.storage.people import Consent
from cuedid_game.storage.store import Store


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


def rehearse(store: Store, study: Study, n_people: int) -> Iterator[tuple[int, list[Session]]]:
    """Play every visit of the schedule into an empty store, so that the last is today. Gives each day's sessions."""
    protocol = study.protocol
    if not protocol.schedule.days:
        raise CuedIdError("The protocol has no visits to rehearse. Give it [schedule] days, such as [0, 7, 30].")
    if store.people.all() or store.sessions.all():
        raise CuedIdError(f"{store.folder} holds a study already. Give --data a new folder for the rehearsal.")
    protocol.check_loaded()
    models, consent = Models(store, protocol.identification), Consent(protocol.consent, datetime.now(UTC))
    people = [store.people.add(f"Simulated {number}", consent) for number in range(1, n_people + 1)]
    first = date.today() - timedelta(protocol.schedule.last_day)
    for day in protocol.schedule.days:
        today, sessions = first + timedelta(day), []
        purpose = Purpose.IDENTIFICATION if day else Purpose.ENROLMENT
        due = study.due(store, today)
        for person in people:
            player = SimulatedPlayer(person.number, day)
            for _ in due[person.id].conditions or [None]:
                header = study.plan(store, purpose, player.kind, player.camera, PlayMode(), person.id, today)
                model = models.get(player.kind, settings=header.protocol.identification) if day else None
                if day and model is None:
                    raise CuedIdError("Nobody hit an asteroid at enrolment. `cuedid cues` checks the protocol's cues.")
                sessions.append(play_out(player, header, director_for(header, model)))
                with store.db.writing():
                    store.recordings.save(sessions[-1], None if day else person.id)
                    if day:
                        store.sessions.set_truth(header.id, person.id)
        yield day, sessions
