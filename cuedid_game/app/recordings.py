"""Recordings from the store or from files, to watch, to identify or to play as a source."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Session
from cuedid_game.sources.choose import open_source
from cuedid_game.sources.recorded import RecordedSource
from cuedid_game.sources.source import Source
from cuedid_game.storage.session_file import is_session_file, read_session
from cuedid_game.storage.store import Store

GLIMPSE = 0.1  # a body seen for less than this share of the main one's frames is left out


@dataclass(frozen=True)
class NamedSession:
    """A session, the names of the people in its posteriors, and what was assumed in reading it.

    A table has no id of its own, so the one in its session's header refers to nothing.
    """

    session: Session
    names: dict[str, str]
    notes: tuple[str, ...] = ()
    has_id: bool = True


def find_session(ref: str, folder: Path) -> NamedSession:
    """A file, or else a session of the store in ``folder`` by its id or number."""
    path = Path(ref).expanduser()
    if path.is_file() or path.suffix:
        return open_file(path)
    with Store(folder) as store:
        return NamedSession(store.recordings.load(ref), store.people.names())


def open_file(path: Path) -> NamedSession:
    """A session file, or a skeleton table of one body, cut into responses as an import would."""
    if is_session_file(path):
        file = read_session(path)
        return NamedSession(file.session, file.names)

    from cuedid_game.storage.tables.options import Filing
    from cuedid_game.storage.tables.reader import read_recording
    from cuedid_game.storage.tables.sessions import make_sessions

    recording = read_recording(path)
    try:
        session, *others = make_sessions(recording, Filing(), datetime.now(UTC))
    except CuedIdError as error:
        raise CuedIdError(f"Cannot use {path}: {error}") from error
    if any(len(other.track) > GLIMPSE * len(session.track) for other in others):
        raise CuedIdError(f"{path} holds {len(others) + 1} bodies. `cuedid import` makes a session of each.")
    return NamedSession(session, {}, recording.notes, has_id=False)


def open_any_source(spec: str) -> Source:
    """`open_source`, and ``file:PATH`` for recorded skeletons."""
    if not spec.startswith("file:"):
        return open_source(spec)
    session = open_file(Path(spec.removeprefix("file:")).expanduser()).session
    return RecordedSource(session.track, session.header.source, session.header.camera)
