"""One session as one portable file that names nobody but its player. docs/storage.md describes the format."""

import json
import zipfile
import zlib
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import AwareDatetime, Field

from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import Document
from cuedid_game.game.records import Header, Input, Session, Trial
from cuedid_game.recognition.verdict import STRANGER, Verdict
from cuedid_game.skeleton import KINECT_V1, KINECT_V2, Track
from cuedid_game.storage.people import Consent, clean_name
from cuedid_game.storage.recordings import frame_type, from_bytes, to_records
from cuedid_game.storage.sessions import Ref
from cuedid_game.storage.store import Store

SUFFIX = ".cuedid"
FORMAT = "cuedid-session"
VERSION = 2
MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = {"session.json": 50_000_000, "frames.bin": 500_000_000}

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)


class _Unsupported(CuedIdError):
    """A file that may well be sound, but is too new or too large."""


class Player(Document):
    """Whose session it is. ``basis`` says how that is known: filed under them, vouched for, or by the verdict alone."""

    id: str = Field(pattern=r"^[0-9a-f]{32}$")
    name: str
    basis: Literal["filed", "truth", "verdict"]
    added: AwareDatetime
    consents: tuple[Consent, ...] = ()


class Contents(Document):
    """session.json: everything but the frames."""

    format: Literal["cuedid-session"]
    version: Literal[1, 2]
    header: Header
    player: Player | None
    stranger: bool
    confirmed: bool
    excluded: bool
    finished: bool
    day: date
    verdict: Verdict | None
    trials: tuple[Trial, ...]
    inputs: tuple[Input, ...]
    layout: str
    n_joints: int
    n_frames: int


@dataclass(frozen=True)
class SessionFile:
    """``names`` labels everyone in the posteriors and the verdict. ``player`` is the player's key in it, if known."""

    session: Session
    names: dict[str, str]
    player: str | None
    contents: Contents


def write_session(store: Store, ref: Ref, path: Path, overwrite: bool = False) -> None:
    """Export a session, and log where it went."""
    with store.db.reading():
        info, session = store.sessions.info(ref), store.recordings.load(ref)
        player = _describe_player(store, ref)
    session = anonymised(session, player.id if player else None)
    contents = Contents(
        format="cuedid-session",
        version=2,
        header=session.header,
        player=player,
        stranger=info.truth == STRANGER,
        confirmed=info.confirmed and not info.held and info.person == info.player,
        excluded=info.excluded,
        finished=session.finished,
        day=date.fromisoformat(info.day),
        verdict=session.verdict,
        trials=session.trials,
        inputs=session.inputs,
        layout=session.track.layout,
        n_joints=session.track.joints.shape[1],
        n_frames=len(session.track),
    )
    members = {"session.json": contents.model_dump_json().encode(), "frames.bin": _pack(session.track)}
    _check_sizes(path, {name: len(data) for name, data in members.items()})
    with (
        store.exporting(Path(path), [info.id, player.id] if player else [info.id], overwrite) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, data in members.items():
            archive.writestr(name, data)


def is_session_file(path: Path) -> bool:
    """Whether ``path`` is meant to be a session file, by its suffix or by what it holds. It may still be damaged."""
    if path.suffix.lower() == SUFFIX:
        return path.is_file()
    try:
        with zipfile.ZipFile(path) as archive:
            return "session.json" in archive.namelist()
    except _DAMAGE:
        return False


def read_session(path: Path) -> SessionFile:
    """Open a session file, or say what is wrong with it."""
    path = Path(path)
    try:
        _check_limit(path, "is", path.stat().st_size, MAX_FILE_BYTES)
        with zipfile.ZipFile(path) as archive:
            _check_sizes(path, {member.filename: member.file_size for member in archive.infolist()})
            contents = _parse(path, _read_member(archive, "session.json"))
            track = _unpack(_read_member(archive, "frames.bin"), contents)
        return _as_session_file(contents, track)
    except _Unsupported:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise CuedIdError(f"Cannot open {path} ({error.strerror}). Check the file's name and rights.") from error
    except _DAMAGE as error:
        raise CuedIdError(
            f"{path} is damaged or is not a CuedId session file ({error}). Export the session again."
        ) from error


def _as_session_file(contents: Contents, track: Track) -> SessionFile:
    session = Session(contents.header, track, contents.trials, contents.inputs, contents.verdict, contents.finished)
    names = {key: clean_name(key) for key in _mentioned(session)}
    if player := contents.player:
        names[player.id] = clean_name(player.name)
    return SessionFile(session, names, player.id if player else None, contents)


def anonymised(session: Session, keep: str | None) -> Session:
    """The session with everyone but ``keep`` called "Person 1", "Person 2" and so on.

    The numbers follow this session's probabilities, so they do not link one file to another or to the store's order.
    """
    first = next((trial.posterior for trial in session.trials if trial.posterior), {})
    others = sorted(_mentioned(session) - {keep}, key=lambda person: -first.get(person, 0.0))
    labels = {person: f"Person {n}" for n, person in enumerate(others, 1)}

    def relabelled(trial: Trial) -> Trial:
        if not trial.posterior:
            return trial
        ranked = sorted(trial.posterior.items(), key=lambda entry: -entry[1])
        return trial.model_copy(update={"posterior": {labels.get(person, person): p for person, p in ranked}})

    verdict = session.verdict
    if verdict and verdict.person in labels:
        verdict = replace(verdict, person=labels[verdict.person])
    return replace(session, trials=tuple(map(relabelled, session.trials)), verdict=verdict)


def _mentioned(session: Session) -> set[str]:
    people = {person for trial in session.trials for person in trial.posterior or ()}
    if session.verdict and session.verdict.person:
        people.add(session.verdict.person)
    return people - {STRANGER}


def _describe_player(store: Store, ref: Ref) -> Player | None:
    info = store.sessions.info(ref)
    person = next((person for person in store.people.all() if person.id == info.player), None)
    if person is None:
        return None
    consents = store.people.consents(person.id) if info.identity else []
    return Player(
        id=person.id,
        name=person.name,
        basis="filed" if person.id == info.person and not info.held else "truth" if info.truth else "verdict",
        added=person.added,
        consents=tuple(replace(consent, guardian_name=None) for consent in consents),
    )


def _pack(track: Track) -> bytes:
    """Byte 0 of every frame, then byte 1 of every frame, and so on: slowly changing bytes then compress well."""
    records = to_records(track)
    return records.view(np.uint8).reshape(len(records), records.itemsize).T.tobytes()


def _unpack(data: bytes, contents: Contents) -> Track:
    planes = np.frombuffer(data, np.uint8).reshape(frame_type(contents.layout).itemsize, contents.n_frames)
    return from_bytes(planes.T.tobytes(), contents.layout)


def _parse(path: Path, text: bytes) -> Contents:
    table = json.loads(text)
    if not isinstance(table, dict) or table.get("format") != FORMAT:
        raise ValueError("it has another format")
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise _Unsupported(
            f"{path} has format version {version}, and this CuedId reads up to {VERSION}. Upgrade CuedId to open it."
        )
    if version == 1:  # told the layout by its number of joints
        table["layout"] = KINECT_V1.name if table.get("n_joints") == KINECT_V1.n_joints else KINECT_V2.name
    return Contents.from_table(table, "its session.json")


def _read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unpack no more than the size that the archive declares, which has been checked."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not deflated")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _check_sizes(path: Path, sizes: dict[str, int]) -> None:
    for name, limit in MAX_UNPACKED_BYTES.items():
        _check_limit(path, f"has a {name} that unpacks to", sizes.get(name, 0), limit)


def _check_limit(path: Path, what: str, n_bytes: int, limit: int) -> None:
    if n_bytes > limit:
        raise _Unsupported(
            f"{path} {what} {n_bytes / 1e6:,.0f} MB, beyond the limit of {limit / 1e6:,.0f} MB for a session file. "
            "Check that it is the right file; a longer recording needs several sessions."
        )
