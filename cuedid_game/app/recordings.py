"""Recordings from the store or from files, as sessions to watch or responses to identify."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuedid_game.app.rescoring import Response, responses_of
from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Header, Purpose, Session
from cuedid_game.skeleton import KINECT_V1, SourceKind, Track
from cuedid_game.sources.choose import open_source
from cuedid_game.sources.recorded import RecordedSource
from cuedid_game.sources.source import Source
from cuedid_game.storage.session_file import SUFFIX, read_session
from cuedid_game.storage.store import Store


@dataclass(frozen=True)
class Recording:
    """A session, the names of the people in its posteriors, and its responses."""

    session: Session
    names: dict[str, str]
    responses: Sequence[Response]


def find_recording(ref: str, folder: Path) -> Recording:
    """A file, or else a session of the store in ``folder`` by its id or number."""
    path = Path(ref)
    if path.is_file() or path.suffix:
        return read_recording(path)
    with Store(folder) as store:
        session = store.load(ref)
        return Recording(session, store.names(), responses_of(session))


def read_recording(path: Path) -> Recording:
    """A session file, or a skeleton table of one body."""
    if path.suffix.lower() == SUFFIX:
        file = read_session(path)
        return Recording(file.session, file.names, responses_of(file.session))

    from cuedid_game.storage.tables import reader

    table = reader.read_recording(path)
    if len(table.bodies) > 1:
        raise CuedIdError(f"{path} holds {len(table.bodies)} bodies. Use `cuedid import` to take them one by one.")
    kind = SourceKind.KINECT_V1 if table.layout == KINECT_V1.name else SourceKind.KINECT
    track = Track.join([Track.from_clip(clip) for clip in table.clips])
    responses = [(take.cue or None, take.clip) for take in table.takes]
    return Recording(Session(Header(purpose=Purpose.IMPORT, source=kind), track), {}, responses)


def open_any_source(spec: str) -> Source:
    """`open_source`, and ``file:PATH`` for recorded skeletons."""
    if not spec.startswith("file:"):
        return open_source(spec)
    session = read_recording(Path(spec.removeprefix("file:"))).session
    return RecordedSource(session.track, session.header.source, session.header.camera)
