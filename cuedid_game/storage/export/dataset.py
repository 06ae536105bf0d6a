"""Writing a store, or one player's part of it, as a data set."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Session
from cuedid_game.storage.catalogue import Ref, SessionInfo
from cuedid_game.storage.export.contents import Labeller, Row, draw_pseudonyms, trial_frames, trial_row, trials_of
from cuedid_game.storage.export.outputs import CSV_FILES, Archive, CsvTables, write_csv
from cuedid_game.storage.files import private_file
from cuedid_game.storage.people import Person
from cuedid_game.storage.session_file import anonymised
from cuedid_game.storage.store import Store

ARCHIVE_FILE = "dataset.npz"


@dataclass(frozen=True)
class Selection:
    """What to export. Unless it is ``whole``, the people outside it go unnamed in its posteriors and verdicts."""

    people: list[Person]
    sessions: list[SessionInfo]
    whole: bool

    @classmethod
    def of(cls, store: Store, person: str | None = None, session: Ref | None = None) -> "Selection":
        """Everything, or only what belongs to one person (by name or id), or one session."""
        with store.db.reading():
            person_id = store.people.get(person).id if person is not None else None
            sessions = store.sessions.all(person_id)
            if session is not None:
                session_id = store.sessions.info(session).id
                sessions = [info for info in sessions if info.id == session_id]
            if not sessions:
                raise CuedIdError(f"Found no session to export in {store.folder}. `cuedid sessions list` shows them.")
            whole = person is None and session is None
            players = {info.player for info in sessions}
            return cls([one for one in store.people.all() if whole or one.id in players], sessions, whole)


@dataclass
class Export:
    """What was written."""

    files: list[Path] = field(default_factory=list)
    people: int = 0
    sessions: int = 0
    trials: int = 0
    frames: int = 0


@dataclass(frozen=True)
class Target:
    """Where and how to write. ``path`` is a folder, or the archive itself if there are no ``tables``.

    ``key`` is a file apart from the data set, which says whom each pseudonym stands for.
    """

    path: Path
    tables: bool = True
    archive: bool = True
    pseudonyms: bool = False
    key: Path | None = None
    overwrite: bool = False

    def files(self) -> dict[str, Path]:
        if not self.tables:
            return {ARCHIVE_FILE: self.path}
        return {name: self.path / name for name in CSV_FILES + [ARCHIVE_FILE] * self.archive}


def write_dataset(store: Store, selection: Selection, target: Target) -> Export:
    """Write a data set and log it in the store. No file appears until all are complete."""
    _check(store, target)
    files = target.files()
    export = Export(list(files.values()), len(selection.people), len(selection.sessions))
    first_day = date.fromisoformat(min(info.day for info in selection.sessions))
    labeller = Labeller(first_day, draw_pseudonyms(selection.people) if target.pseudonyms else None)
    people_ids = [person.id for person in selection.people]
    with ExitStack() as closing:
        drafts = {name: closing.enter_context(private_file(path, target.overwrite)) for name, path in files.items()}
        if target.key:
            key = [(labeller.person(person.id), person.id, person.name) for person in selection.people]
            draft = closing.enter_context(store.exporting(target.key, people_ids, target.overwrite))
            write_csv(draft, ["pseudonym", "id", "name"], sorted(key))
        # Logged first, so that forgetting also points to what a killed export leaves behind.
        subjects = people_ids + [info.id for info in selection.sessions]
        store.log_export(target.path, subjects, holding=list(files))
        with ExitStack() as writing:
            outputs: list[CsvTables | Archive] = [CsvTables(drafts, writing)] if target.tables else []
            outputs += [Archive(drafts[ARCHIVE_FILE], writing)] if target.archive else []
            _write(store, selection, labeller, outputs, export)
    return export


def _check(store: Store, target: Target) -> None:
    if target.key and not target.pseudonyms:
        raise CuedIdError("A key says whom the pseudonyms stand for, so --key needs --pseudonyms.")
    if target.key and target.key.resolve().is_relative_to(target.path.resolve()):
        raise CuedIdError("The key must not travel with the data. Give --key a file outside the export.")
    if target.path.resolve() == store.path.resolve():
        raise CuedIdError(f"{target.path} is the store itself. Choose another name.")
    if target.tables and target.path.is_file():
        raise CuedIdError(f"{target.path} is a file, and the tables need a folder. Choose another name.")
    if target.tables and not target.archive and (target.path / ARCHIVE_FILE).exists():
        raise CuedIdError(f"{target.path / ARCHIVE_FILE} would not match the new tables. Delete it, or export it too.")
    if taken := [path for path in target.files().values() if path.exists() and not target.overwrite]:
        raise CuedIdError(f"{taken[0]} exists already. Choose another name, or give --overwrite.")


def _write(
    store: Store, selection: Selection, labeller: Labeller, outputs: Sequence[CsvTables | Archive], export: Export
) -> None:
    def add(table: str, rows: list[Row]) -> None:
        for output in outputs:
            output.add_rows(table, rows)

    add("people", labeller.people_rows(selection.people))
    for count, info in enumerate(selection.sessions, start=1):
        session = _load(store, info, selection)
        labels = labeller.session_row(info, session, count)
        add("sessions", [labels])
        for trial in trials_of(session):
            frames = trial_frames(session, trial)
            row = labels | trial_row(session, trial) | {"first_frame": export.frames, "n_frames": len(frames.times)}
            add("trials", [row])
            add("posteriors", list(labeller.posterior_rows(trial, row)))
            for output in outputs:
                output.add_frames(row, frames, session.track.joints.shape[1])
            export.trials += 1
            export.frames += len(frames.times)
    for output in outputs:
        output.finish()


def _load(store: Store, info: SessionInfo, selection: Selection) -> Session:
    session = store.recordings.load(info.id)
    return session if selection.whole else anonymised(session, info.player)
