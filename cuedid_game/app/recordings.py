"""Recorded sessions: finding them in the store or in files, and judging them with today's gallery."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cuedid_game.app.models import Models
from cuedid_game.errors import CuedIdError
from cuedid_game.game.directors import observe
from cuedid_game.game.protocol import IdentificationSettings
from cuedid_game.game.records import Purpose, Session, Trial
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.session_file import is_session_file, read_session
from cuedid_game.storage.store import Store
from cuedid_game.storage.tables.options import Filing, ReadOptions

GLIMPSE = 0.1  # a body seen for less than this share of the main one's frames is left out
NO_RESPONSE = "The recording holds no response, so there is nothing to identify."


@dataclass(frozen=True)
class NamedSession:
    """A session, the names of the people in its posteriors, and what was assumed in reading it.

    A table has no id of its own, so the one in its session's header refers to nothing.
    """

    session: Session
    names: dict[str, str]
    notes: tuple[str, ...] = ()
    has_id: bool = True


@dataclass(frozen=True)
class Judgement:
    """The ``verdict`` on several recordings that are said to be of one person, and that on ``each`` alone."""

    verdict: Verdict
    each: tuple[Verdict, ...]
    disagree: bool


def find_session(ref: str, folder: Path, reading: ReadOptions | None = None) -> NamedSession:
    """A file, or else a session of the store in ``folder`` by its id or number."""
    path = Path(ref).expanduser()
    if path.is_file() or path.suffix:
        return open_file(path, reading)
    with Store(folder) as store:
        return NamedSession(store.recordings.load(ref), store.people.names())


def open_file(path: Path, reading: ReadOptions | None = None) -> NamedSession:
    """A session file, or a skeleton table of one body, cut into responses as an import would."""
    if is_session_file(path):
        file = read_session(path)
        return NamedSession(file.session, file.names)

    from cuedid_game.storage.tables.reader import read_recording
    from cuedid_game.storage.tables.sessions import make_sessions

    recording = read_recording(path, reading)
    try:
        session, *others = make_sessions(recording, Filing(), datetime.now(UTC))
    except CuedIdError as error:
        raise CuedIdError(f"Cannot use {path}: {error}") from error
    if any(len(other.track) > GLIMPSE * len(session.track) for other in others):
        raise CuedIdError(f"{path} holds {len(others) + 1} bodies. `cuedid import` makes a session of each.")
    return NamedSession(session, {}, recording.notes, has_id=False)


def nobody_enrolled(kind: SourceKind, walks: bool = False) -> CuedIdError:
    who, command = ("Nobody's walk", "walk enroll") if walks else ("Nobody", "enroll")
    return CuedIdError(f"{who} is enrolled with the source {kind.value!r}. Start with: cuedid {command} NAME")


def tells_strangers(settings: IdentificationSettings) -> bool:
    """Whether a method can say that a player is nobody who is enrolled. The others give everyone a name."""
    return settings.method == "cuedid"


def todays_model(models: Models, sessions: Sequence[Session], **settings: Any) -> Any:
    """The recogniser for some sessions, fitted without them."""
    kind, *other_kinds = {session.header.source for session in sessions}
    if other_kinds:
        raise CuedIdError("These recordings come from different kinds of source, which never share a gallery.")
    model = models.get(kind, without={session.header.id for session in sessions}, **settings)
    if model is None:
        raise nobody_enrolled(kind)
    return model


def judge(model: Any, sessions: Sequence[Session], claim: str | None = None) -> Verdict:
    """The verdict on everything in one player's games, or in their walks, whatever the order."""
    if sessions[0].header.purpose == Purpose.WALK:
        return model.judge([session.track.clip() for session in sessions], claim=claim)
    usable = [(session, trial) for session in sessions for trial in session.trials if trial.usable]
    if not usable:
        return Verdict(Outcome.UNDECIDED, None, 0.0)
    enrolled_cues = model.start().cues
    cues = [_action(trial, enrolled_cues) for _, trial in usable]
    return model.judge([session.response(trial) for session, trial in usable], cues, claim)


def judge_each(model: Any, sessions: Sequence[Session], claim: str | None = None) -> Judgement:
    """Judge recordings together and apart. Where they point to different people, nobody is named."""
    if not any(trial.settled for session in sessions for trial in session.trials):
        raise CuedIdError(NO_RESPONSE)
    verdict = judge(model, sessions, claim)
    each = tuple(judge(model, [session], claim) for session in sessions) if len(sessions) > 1 else (verdict,)
    answers = {(one.outcome, one.person) for one in (verdict, *each) if one.outcome != Outcome.UNDECIDED}
    if len(answers) > 1:
        return Judgement(Verdict(Outcome.UNDECIDED, None, 1 / len(answers)), each, True)
    return Judgement(verdict, each, False)


def rescored(session: Session, model: Any) -> Session:
    """The session with the posteriors and the verdict that ``model`` gives it, response by response."""
    n_settled = sum(trial.settled for trial in session.trials)
    if not n_settled:
        raise CuedIdError(NO_RESPONSE)
    identification = model.start(max_cues=n_settled)
    trials: list[Trial] = []
    posterior: Mapping[str, float] | None = None
    for trial in session.trials:
        if trial.settled:
            response = session.response(trial) if trial.usable else None
            observe(identification, _action(trial, identification.cues), response)
            posterior = identification.posterior
        trials.append(trial.model_copy(update={"posterior": posterior, "gains": None}))
    return replace(session, trials=tuple(trials), verdict=identification.verdict)


def _action(trial: Trial, enrolled_cues: Sequence[str]) -> Any:
    """A response's cue. One that was imported with a label that nobody enrolled is an unknown action, None."""
    return trial.key if trial.flight or trial.key in enrolled_cues else None
