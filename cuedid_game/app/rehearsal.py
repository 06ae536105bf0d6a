"""A whole study, played by simulated people: it tries out a design and its report, and says nothing of accuracy."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from cuedid_game.app.models import Models
from cuedid_game.app.simulation import play_out
from cuedid_game.app.study import Study
from cuedid_game.errors import CuedIdError
from cuedid_game.game.directors import director_for
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Purpose, Session
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.storage.people import Consent
from cuedid_game.storage.store import Store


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
