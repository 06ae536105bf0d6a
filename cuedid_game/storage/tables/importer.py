"""Taking files into the store, each in one commit and only once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Session
from cuedid_game.storage.backup import Merge, import_session, is_backup, merge_backup
from cuedid_game.storage.copies import Copies
from cuedid_game.storage.database import StoreError
from cuedid_game.storage.people import Consent, clean_name
from cuedid_game.storage.session_file import is_session_file
from cuedid_game.storage.store import Store
from cuedid_game.storage.tables.options import Filing, ReadOptions


@dataclass(frozen=True)
class Owner:
    """Whom recordings are filed under. ``person_id`` is None for someone new, and ``consent`` is still to be stored."""

    name: str
    person_id: str | None
    consent: Consent | None
    is_namesake: bool = False

    @classmethod
    def find(cls, store: Store, name_or_id: str, wording: str, new: bool = False, guardian: bool = False) -> "Owner":
        consent = Consent(wording, datetime.now(UTC), guardian)
        if new or not (person := store.people.find(name_or_id)):
            return cls(clean_name(name_or_id), None, consent, new)
        return cls(person.name, person.id, None if store.people.has_consented(person.id, wording) else consent)


@dataclass
class Imported:
    """What came of one file. ``added`` holds the ids of the new sessions."""

    file: Path
    added: list[str] = field(default_factory=list)
    summary: str = ""
    notes: tuple[str, ...] = ()
    error: str | None = None


class Importer:
    """Takes in skeleton tables, session files and backups."""

    def __init__(self, store: Store, owner: Owner | None, filing: Filing, options: ReadOptions) -> None:
        self._store, self._owner, self._filing, self._options = store, owner, filing, options
        self._copies = Copies(store)

    def take(self, path: Path) -> Imported:
        """A fault of the file is part of the result. A fault of the store is raised, as no other file could go in."""
        try:
            if is_backup(path):
                return self._take_backup(path)
            return self._take_session(path) if is_session_file(path) else self._take_table(path)
        except (CuedIdError, OSError) as error:
            if isinstance(error, StoreError) and str(self._store.path) in str(error):
                raise
            named = str(path) in str(error)
            return Imported(path, error=str(error) if named else f"Cannot import {path}: {error}")

    def _take_backup(self, path: Path) -> Imported:
        if self._owner:
            raise CuedIdError("a backup says whose each session is. Leave out --person.")
        return _merged(path, merge_backup(self._store, path))

    def _take_session(self, path: Path) -> Imported:
        newcomers = [self._owner.name] if self._owner and not self._owner.person_id else []
        with self._filing_under_owner() as person_id:
            merge = import_session(self._store, path, person_id)
        merge.people += newcomers
        return _merged(path, merge)

    def _take_table(self, path: Path) -> Imported:
        from cuedid_game.storage.tables.reader import read_recording  # pandas is slow to import
        from cuedid_game.storage.tables.sessions import make_sessions

        recording = read_recording(path, self._options)
        sessions = make_sessions(recording, self._filing, datetime.fromtimestamp(path.stat().st_mtime, UTC))
        if self._owner and len(sessions) > 1 and not self._filing.bodies:
            raise CuedIdError(
                f"it holds {len(sessions)} bodies, such as {recording.bodies[0]!r} and {recording.bodies[1]!r}. "
                f"Say which are {self._owner.name}'s with --body ID or --body all; `cuedid inspect` lists them."
            )
        result = Imported(path, notes=recording.notes)
        with self._filing_under_owner() as person_id:
            result.summary = " ".join(self._add(session, person_id, result.added) for session in sessions)
            self._store.log_export(path, result.added)  # so that forgetting the person points to this copy too
        return result

    @contextmanager
    def _filing_under_owner(self) -> Iterator[str | None]:
        """One commit, which also holds the owner and their consent if those are new. Gives the owner's id."""
        owner = self._owner
        with self._store.db.writing():
            if owner and owner.consent and not owner.is_namesake:  # another process may have been quicker
                owner = Owner.find(
                    self._store, owner.person_id or owner.name, owner.consent.wording, guardian=owner.consent.guardian
                )
            if owner and owner.consent and owner.person_id:
                self._store.people.record_consent(owner.person_id, owner.consent)
            elif owner and owner.consent:
                owner = replace(owner, person_id=self._store.people.add(owner.name, owner.consent).id)
            yield owner.person_id if owner else None
        self._owner = owner

    def _add(self, session: Session, person_id: str | None, added: list[str]) -> str:
        """Store a session unless a copy of it is there, and say what was done."""
        whose = self._owner.name if self._owner else "nobody (--person NAME would enrol it)"
        copy = self._copies.find(session, person_id)
        if copy is None:
            number = self._store.recordings.save(session, person_id)
            added.append(session.header.id)
            return f"Added as session {number}, under {whose}. Responses: {len(session.trials)}."
        if person_id and copy.person is None:
            self._store.sessions.relabel(copy.id, person_id)
            return f"Session {copy.number} holds this recording, and is now filed under {whose}."
        return f"Session {copy.number} holds this recording already. Nothing was added."


def _merged(path: Path, merge: Merge) -> Imported:
    return Imported(path, merge.sessions, merge.summary)
