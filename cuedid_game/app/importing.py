"""Taking files into the store, each in one commit and only once. Whatever bears a name goes through `Admission`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from cuedid_game.app.admission import Admission, Admitted, review
from cuedid_game.app.models import Models
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import Protocol
from cuedid_game.game.records import Session
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.backup import Merge, import_session, is_backup, merge_backup
from cuedid_game.storage.database import StoreError
from cuedid_game.storage.people import name_key
from cuedid_game.storage.recordings import Copies
from cuedid_game.storage.session_file import is_session_file
from cuedid_game.storage.store import Store
from cuedid_game.storage.tables.options import Filing, ReadOptions

REFIT_GROWTH = 1 / 8


@dataclass
class Imported:
    """What came of one file. ``added`` holds the ids of the new sessions, and ``held`` of those that await approval."""

    file: Path
    added: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    summary: str = ""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)
    error: str | None = None

    def include(self, admitted: Admitted) -> None:
        self.held += admitted.held
        self.warnings += admitted.warnings


@dataclass(frozen=True)
class Naming:
    """Whose the recordings are: ``person``'s, ``nobody``'s, or else those of the people whom a table names."""

    person: str | None = None
    new: bool = False
    nobody: bool = False
    consented: bool = False


class _ImportModels(Models):
    """An import changes the gallery at every step, so this fits again only once it has an eighth more people."""

    def __init__(self, store: Store, protocol: Protocol) -> None:
        super().__init__(store, protocol.identification)
        self._people = store.people
        self.kept: dict[object, tuple[int, Any]] = {}

    def get(self, kind: SourceKind, walks: bool = False, without: Collection[str] = (), *more: Any, **rest: Any) -> Any:
        key, n_people = (kind, walks, frozenset(without)), len(self._people.all())
        if key not in self.kept or n_people > self.kept[key][0] * (1 + REFIT_GROWTH):
            self.kept = {key: (n_people, super().get(kind, walks, without, *more, **rest))}
        return self.kept[key][1]


class Importer:
    """Takes in skeleton tables, session files and backups. ``meet`` gets people's consent, or raises."""

    def __init__(
        self,
        store: Store,
        protocol: Protocol,
        naming: Naming,
        meet: Callable[[list[Admission]], None],
        filing: Filing | None = None,
        options: ReadOptions | None = None,
        bring_back: bool = False,
    ) -> None:
        self._store, self._wording, self._models = store, protocol.consent, _ImportModels(store, protocol)
        self._naming, self._meet, self._filing, self._options = naming, meet, filing or Filing(), options
        self._bring_back, self._copies = bring_back, Copies(store)
        self._met: dict[str, Admission] = {}
        self._owner = None if naming.person is None else self._admissions([naming.person])[0]

    def take(self, path: Path) -> Imported:
        """A fault of the file is part of the result. A fault of the store is raised, as no other file could go in."""
        try:
            if is_backup(path):
                return self._take_backup(path)
            return self._take_session(path) if is_session_file(path) else self._take_table(path)
        except (CuedIdError, OSError) as error:
            if isinstance(error, StoreError) and str(self._store.path) in str(error):
                raise
            # Whoever came with this file was not stored after all.
            self._met = {name: one for name, one in self._met.items() if self._is_stored(one)}
            self._models.kept.clear()
            named = str(path) in str(error)
            return Imported(path, error=str(error) if named else f"Cannot import {path}: {error}")

    def _is_stored(self, admission: Admission) -> bool:
        return admission.person is not None and self._store.people.find(admission.person.id) is not None

    def _admissions(self, names: list[str]) -> list[Admission]:
        """One for each name, however many files have it."""
        admission = partial(Admission, self._store, self._models, self._wording, vouched=True, copies=self._copies)
        unmet = [name for name in names if name_key(name) not in self._met]
        fresh = {name_key(name): admission(name, new=self._naming.new) for name in unmet}
        self._meet(list(fresh.values()))
        self._met |= fresh
        return [self._met[name_key(name)] for name in names]

    def _take_backup(self, path: Path) -> Imported:
        if self._owner:
            raise CuedIdError("a backup says whose each session is. Leave out --person.")
        return self._reviewed(path, merge_backup(self._store, path, self._bring_back))

    def _take_session(self, path: Path) -> Imported:
        if self._owner is None:
            return self._reviewed(path, import_session(self._store, path))
        newcomers = [] if self._owner.person else [self._owner.name]
        with self._owner.committing() as (person, hold):
            merge = import_session(self._store, path, person.id)
            if hold and merge.held:
                self._store.sessions.hold(merge.held[0], hold)  # their consent waits with it
        merge.people += newcomers
        return self._reviewed(path, merge)

    def _reviewed(self, path: Path, merge: Merge) -> Imported:
        """Check the sessions that would add to someone who was here already."""
        result = Imported(path, merge.sessions, summary=merge.summary, damaged=merge.damaged)
        self._models.kept.clear()
        for session_id in merge.held:
            result.include(review(self._store, self._models, session_id))
        return result

    def _take_table(self, path: Path) -> Imported:
        from cuedid_game.storage.tables.reader import read_recording  # pandas is slow to import
        from cuedid_game.storage.tables.sessions import sessions_by_owner

        recording, naming = read_recording(path, self._options), self._naming
        result = Imported(path, notes=list(recording.notes))
        if recording.date_doubt and not self._filing.started:
            raise CuedIdError(recording.date_doubt)
        if not (recording.started or self._filing.started):
            result.notes.append("No date was found, so it is filed under the day it was last changed (see --date).")
        # One subject's number in an undated file is not yet a wish to enrol them.
        is_study = len(recording.people) > 1 or bool(recording.people and (recording.started or naming.consented))
        filing = replace(self._filing, by_person=is_study and not (self._owner or naming.nobody))
        owners = sessions_by_owner(recording, filing, datetime.fromtimestamp(path.stat().st_mtime, UTC))
        missing = [name for name in recording.people if name not in owners]
        del recording  # its frames are in the sessions now
        sessions = [session for each in owners.values() for session in each]
        if self._owner and len(owners) > 1 and not filing.bodies:
            first, second, *_ = owners
            raise CuedIdError(
                f"it holds {len(owners)} bodies, such as {first!r} and {second!r}. Say which are {self._owner.name}'s "
                "with --body ID or --body all; `cuedid inspect` lists them."
                + " To enrol everyone whom it names, leave out --person."
                * is_study
            )
        visits = [(self._owner, sessions)] if self._owner else []
        if filing.by_person:
            if owners.pop("", None):
                result.notes.append("Takes that are nobody's were left out.")
            if missing and not filing.bodies:
                result.notes.append(f"Not enrolled, as their takes are too short: {', '.join(missing)}.")
            visits = list(zip(self._admissions(list(owners)), owners.values(), strict=True))
        checks = [admission.check(each) for admission, each in visits[:1]]  # before the store is locked
        with self._store.db.writing():
            lines = [] if visits or filing.by_person else [self._keep(session, result) for session in sessions]
            for admission, each in visits:
                admitted = admission.admit(each, checks.pop() if checks else None)
                result.added += admitted.added
                result.include(admitted)
                lines += [self._say(admitted, *pair) for pair in zip(admitted.sessions, each, strict=True)]
            # So that forgetting a person points to this copy too.
            self._store.log_export(path, [*result.added, *(one.person.id for one, _ in visits if one.person)])
        result.summary = lines[0] if len(lines) == 1 else "".join(f"\n  {line}" for line in lines)
        return result

    def _keep(self, session: Session, result: Imported) -> str:
        """Store a session under nobody, unless a copy of it is there."""
        if copy := self._copies.find(session, None):
            return f"Session {copy.number} holds this recording already. Nothing was added."
        number = self._store.recordings.save(session, None)
        result.added.append(session.header.id)
        return f"Added as session {number}, under nobody (--person NAME would enrol it). {_facts(session)}"

    def _say(self, admitted: Admitted, session_id: str, session: Session) -> str:
        number, name = self._store.sessions.info(session_id).number, admitted.person.name
        whose = f"held for {name}" if session_id in admitted.held else f"under {name}"
        if session_id in admitted.added:
            return f"Added as session {number}, {whose}. {_facts(session)}"
        return f"Session {number} holds this recording already, {whose}. Nothing was added."


def _facts(session: Session) -> str:
    return f"Day: {session.header.started.astimezone().date()}. Responses: {len(session.trials)}."
