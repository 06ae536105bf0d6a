"""Identifying recorded responses with today's gallery."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cuedid_game.app.library import fit_gallery, nobody_enrolled
from cuedid_game.app.study import read_study
from cuedid_game.errors import CuedIdError
from cuedid_game.game.directors import observe
from cuedid_game.game.records import Session
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.storage.store import Store

if TYPE_CHECKING:
    from cuedid_game.recognition.recognizer import Recognizer


def todays_model(
    sessions: Sequence[Session], folder: Path, protocol: Path | None = None
) -> tuple["Recognizer", dict[str, str]]:
    """The recogniser for some sessions, fitted without them, and the names of its people."""
    kind, *other_kinds = {session.header.source for session in sessions}
    if other_kinds:
        raise CuedIdError("These recordings come from different kinds of source, which never share a gallery.")
    settings = read_study(protocol, folder).protocol.identification
    with Store(folder) as store:
        model = fit_gallery(store, kind, settings, without={session.header.id for session in sessions})
        if model is None:
            raise nobody_enrolled(kind)
        return model, store.people.names()


def judge(model: "Recognizer", sessions: Sequence[Session]) -> tuple[Verdict, list[dict[str, float]]]:
    """The verdict on one person's sessions, and the posterior after each settled trial."""
    settled = [(session, trial) for session in sessions for trial in session.trials if trial.settled]
    if not settled:
        raise CuedIdError("The recording holds no response, so there is nothing to identify.")
    identification = model.start(max_cues=len(settled))
    posteriors = []
    for session, trial in settled:
        if trial.flight or trial.key in identification.cues:
            observe(identification, trial.key, session.response(trial) if trial.usable else None)
        else:  # imported, with a label that nobody enrolled: the action is unknown
            identification.observe(None, session.response(trial))
        posteriors.append(identification.posterior)
    assert identification.verdict is not None
    return identification.verdict, posteriors


def rescored(session: Session, model: "Recognizer") -> Session:
    """The session with the posteriors and the verdict that ``model`` gives it."""
    verdict, posteriors = judge(model, [session])
    trials, posterior = [], None
    for trial in session.trials:
        posterior = posteriors.pop(0) if trial.settled else posterior
        trials.append(trial.model_copy(update={"posterior": posterior, "gains": None}))
    return replace(session, trials=tuple(trials), verdict=verdict)
