"""Backups, and taking in what another store holds. A backup is a compact copy of the store's file."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.database import UNDECODABLE, DamageError, StoreError, private_file
from cuedid_game.storage.erasure import DRAFT, Removal, buried, mask_names, possible_players
from cuedid_game.storage.people import SHORT_ID, Consent, Person
from cuedid_game.storage.schema import digest
from cuedid_game.storage.session_file import Contents, read_session
from cuedid_game.storage.sessions import Hold, SessionInfo, SessionLabels
from cuedid_game.storage.store import FILE_NAME, Store
from cuedid_game.texts import N_

MAX_BACKUP_BYTES = 100_000_000_000
FROM_ELSEWHERE = Hold(N_("it came from another store, and has not been compared with their gallery here"))

_FILE_PREFIX = "file:"
_SQLITE_MAGIC = b"SQLite format 3\0"
_SUFFIXES = (".sqlite", ".sqlite3")


@dataclass
class Merge:
    """What was taken in.

    Attributes
    ----------
    people : names of the people who were added
    sessions : ids of the sessions that were added, completed or mended
    held : ids of those that would add to someone who was here already. They wait for the check of their claim.
    mended : numbers of the sessions that were damaged here, and were replaced by sound copies
    damaged : what was left out because it is damaged there, in words
    namesakes : new people whose name was in use, and who were kept apart
    forgotten_there, deleted_there : names of people and numbers of sessions that only the other store has erased
    """

    people: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    mended: list[int] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)
    n_present: int = 0
    n_forgotten: int = 0
    n_deleted: int = 0
    namesakes: list[str] = field(default_factory=list)
    forgotten_there: list[str] = field(default_factory=list)
    deleted_there: list[int] = field(default_factory=list)

    @property
    def summary(self) -> str:
        lines = [f"People added: {len(self.people)}. Sessions added: {len(self.sessions) - len(self.mended)}."]
        lines += [f"Session {number} was damaged here, and is mended." for number in self.mended]
        lines += [f"Left out because it is damaged there: {what}." for what in self.damaged]
        if self.n_present:
            lines.append(f"Sessions that were here already: {self.n_present}.")
        if self.n_forgotten:
            lines.append(f"Sessions left out because their player was forgotten here: {self.n_forgotten}.")
        if self.n_deleted:
            lines.append(f"Sessions left out because they were deleted here: {self.n_deleted}. See --bring-back.")
        for name in self.namesakes:
            lines.append(f"More than one person is now called {name}. Tell them apart with `cuedid people rename`.")
        for name in self.forgotten_there:
            lines.append(f"{name} was forgotten at the other station. Do so here too with `cuedid people forget`.")
        for number in self.deleted_there:
            lines.append(f"Session {number} of this store was deleted at the other station, and is still here.")
        return "\n".join(lines)


def write_backup(store: Store, path: Path, overwrite: bool = False) -> None:
    """Copy the store as it is at one moment, with the protocol and cue files beside it, and log where the copy went.

    The copy is read back to the last frame first. If sessions are damaged, it replaces nothing; under a new name it
    is still written, for the sake of the sound ones. Either way `DamageError` says so.
    """
    if not store.path.exists():
        raise CuedIdError(f"There is no store in {store.folder} to back up. Give its folder with --data.")
    subjects: list[str] = []
    try:
        with store.exporting(path, subjects, overwrite) as draft:
            backup = _copy(store, draft)
            if (damaged := backup.recordings.damaged()) and path.exists():
                raise store.sessions.damaged(*damaged)
            subjects += _ids_in(backup)
    except DamageError as error:
        raise DamageError(f"No backup was written, and {path} is as it was. {_fault_of(store, path)}") from error
    if damaged:
        raise DamageError(f"Wrote {path}, but not all of it can be restored. {store.sessions.damaged(*damaged)}")


def is_backup(path: Path) -> bool:
    """Whether ``path`` is meant to be a backup or a store's folder, by its name or start. It may still be damaged."""
    if not (path := _file_of(path)).is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() in _SUFFIXES or file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC


def open_backup(path: Path) -> Store:
    """A backup or another store's folder, ready to be read. It is never changed."""
    if not is_backup(path):
        raise CuedIdError(f"{path} is damaged or is not a CuedId backup. `cuedid export` makes one.")
    path = _file_of(path)
    if path.stat().st_size > MAX_BACKUP_BYTES:
        raise CuedIdError(f"{path} is beyond the limit of {MAX_BACKUP_BYTES / 1e9:.0f} GB. Check that it is a backup.")
    return Store(path.parent, path.name, foreign=True)


def merge_backup(store: Store, path: Path, bring_back: bool = False) -> Merge:
    """Add all that is sound in a backup or another store, in one commit. Into a new store, that restores it whole.

    People and sessions are matched by id, never by name. Where both stores have one, this store's labels stand.
    Sessions that were deleted here stay out, unless they are asked for with ``bring_back``.
    """
    if _file_of(path).resolve() == store.path.resolve():
        raise CuedIdError(f"{path} is this store itself. Give the store to merge it into with --data.")
    other, merge = open_backup(path), Merge()
    try:
        other.db.verify()
    except DamageError:
        other.db.salvage()
        merge.damaged.append("part of the file's structure, so more may be missing than is named here")
    with other.db.reading():
        people = other.people.all()
        with store.db.writing():
            _Merging(store, other, people, merge, bring_back).run()
    return merge


def import_session(store: Store, path: Path, person_id: str | None = None) -> Merge:
    """Add a session file, with its player if it is known whose it is, or under ``person_id`` if that is given.

    To name the file of a deleted session is to ask for it back.
    """
    file, merge = read_session(path), Merge()
    session_id, player = file.session.header.id, file.contents.player
    with store.db.writing():
        if buried(store.db, Removal.FORGOTTEN, [session_id, file.player]):
            raise CuedIdError(f"{path} holds a session of someone who was forgotten here. Delete the file.")
        if store.sessions.has(session_id):
            here = store.sessions.info(session_id)
            if person_id not in (None, here.person, here.player):
                raise CuedIdError(f"{path} is session {here.number} already. `cuedid sessions relabel` moves it.")
            store.log_export(path, [session_id])
            return Merge(n_present=1)
        enrolled = _enrolled(store)
        if person_id is None and player and player.basis != "verdict":
            _adopt_person(store, Person(player.id, player.name, player.added), player.consents, merge)
        store.recordings.adopt(file.session, _labels(file.contents, person_id and store.people.get(person_id).id))
        _hold_if_adding(store, session_id, enrolled, merge)
        store.log_export(path, filter(None, [session_id, store.sessions.info(session_id).player]))
    merge.sessions.append(session_id)
    return merge


class _Merging:
    """One merge of ``other`` into ``store``, inside a transaction of each."""

    def __init__(self, store: Store, other: Store, people: list[Person], merge: Merge, bring_back: bool) -> None:
        self._store, self._other, self._merge, self._bring_back = store, other, merge, bring_back
        self._people = {person.id: person for person in people}
        self._enrolled = _enrolled(store)
        self._restoring = not store.people.names() and not store.db.rows("SELECT 1 FROM sqlite_sequence")
        self._forgotten = buried(store.db, Removal.FORGOTTEN, self._people)

    def run(self) -> None:
        for person in self._people.values():
            if person.id not in self._forgotten:
                with self._or_leave_out(partial("some of the record of {!r}".format, person.name)):
                    self._take_person(person)
        for number, session_id in self._other.db.rows("SELECT number, id FROM sessions NOT INDEXED"):
            with self._or_leave_out(partial(self._describe, number, session_id)):
                self._take_session(self._other.sessions.info(number))
        with self._or_leave_out(lambda: "the record of what was erased"):
            self._take_tombstones()
        with self._or_leave_out(lambda: "the log of exports"):
            self._take_exports()
        if self._restoring:
            with self._or_leave_out(lambda: "some settings"):
                self._restore_settings()
        for person_id in self._forgotten:
            mask_names(self._store.db, [self._people[person_id].name, *self._other.people.former_names(person_id)])

    @contextmanager
    def _or_leave_out(self, what: Callable[[], str]) -> Iterator[None]:
        """Go on after damage to the other store, but not after a fault of this one or of a disk."""
        try:
            yield
        except UNDECODABLE as error:
            is_theirs = isinstance(error, DamageError) and str(self._other.path) in str(error)
            if isinstance(error, StoreError) and not is_theirs:
                raise
            self._merge.damaged.append(what())

    def _describe(self, number: int, session_id: str) -> str:
        """By its id. Its number there is given only in a restore, where no other session takes that number here."""
        words = f"{f'session {number}' if self._restoring else 'a session'} (id {str(session_id)[:SHORT_ID]}"
        with suppress(CuedIdError):
            info = self._other.sessions.info(number)
            player = self._people.get(info.person or info.player or "")
            words += f", {info.purpose} of {player.name if player else 'someone'}, {info.day}"
        return f"{words})"

    def _take_person(self, person: Person) -> None:
        store, other = self._store, self._other
        if _adopt_person(store, person, other.people.consents(person.id), self._merge):
            columns = "seen, preferences, number, pseudonym" if self._restoring else "seen, preferences"
            (theirs,) = other.db.rows(f"SELECT {columns} FROM people WHERE id = ?", person.id)
            marks = ", ".join("?" * len(theirs))
            store.db.change(f"UPDATE people SET ({columns}) = ({marks}) WHERE id = ?", *theirs, person.id)
        for mode, score in other.people.bests(person.id).items():
            store.people.set_best(person.id, max(score, store.people.bests(person.id).get(mode, score)), mode)
        for key, value in (other.people.attributes(person.id) | store.people.attributes(person.id)).items():
            store.people.set_attribute(person.id, key, value)
        for name in {person.name, *other.people.former_names(person.id)} - {store.people.get(person.id).name}:
            store.db.change("INSERT OR IGNORE INTO former_names VALUES (?, ?)", person.id, name)

    def _take_session(self, info: SessionInfo) -> None:
        store, merge = self._store, self._merge
        if store.sessions.has(info.id):
            self._update_session(info)
        elif buried(store.db, Removal.FORGOTTEN, [info.id, *possible_players(self._other, info)]):
            merge.n_forgotten += 1
        elif not self._bring_back and buried(store.db, Removal.DELETED, [info.id]):
            merge.n_deleted += 1
        else:
            session = self._other.recordings.load(info.number)
            if info.person and not store.people.find(info.person):
                merge.damaged.append(f"the name on {self._describe(info.number, info.id)}")
                info = replace(info, person=None, confirmed=False, held=False, hold=None)
            store.recordings.adopt(session, info, info.number if self._restoring else None)
            _hold_if_adding(store, info.id, self._enrolled, merge)
            merge.sessions.append(info.id)

    def _update_session(self, info: SessionInfo) -> None:
        """Replace the copy here if it is damaged, or if it was played on after an earlier backup of it was merged."""
        store, merge = self._store, self._merge
        number, here = store.sessions.number(info.id), None
        with suppress(DamageError):
            here = store.sessions.info(number)
        damaged = store.recordings.damaged([number])
        if here and not damaged and (here.n_frames, here.finished) >= (info.n_frames, info.finished):
            merge.n_present += 1
            return
        store.recordings.adopt(self._other.recordings.load(info.number), here or info, number)
        merge.sessions.append(info.id)
        merge.mended += damaged

    def _take_tombstones(self) -> None:
        """What was erased there stays out here. What is here already is reported, and not erased unasked."""
        store = self._store
        digests = {row["digest"] for row in self._other.db.rows("SELECT digest FROM tombstones")}
        names, numbers = store.people.names().items(), store.db.rows("SELECT id, number FROM sessions")
        self._merge.forgotten_there = [name for one, name in names if digest(Removal.FORGOTTEN, one) in digests]
        self._merge.deleted_there = [number for one, number in numbers if digest(Removal.DELETED, one) in digests]
        for new in digests - {digest(removal, one) for one in _ids_in(store) for removal in Removal}:
            store.db.change("INSERT OR IGNORE INTO tombstones VALUES (?)", new)

    def _take_exports(self) -> None:
        theirs = _ids_in(self._other)
        shared = _ids_in(self._store) & theirs
        self._store.log_export(self._other.path, shared)
        for subject, path in self._other.db.rows("SELECT subject, path FROM exports WHERE subject != ?", DRAFT):
            if subject in shared or (self._restoring and subject not in theirs):
                self._store.db.change("INSERT OR IGNORE INTO exports VALUES (?, ?)", subject, path)

    def _restore_settings(self) -> None:
        store, other = self._store, self._other
        for counters in other.db.rows("SELECT last_person, last_pseudonym FROM state"):
            store.db.change("UPDATE state SET last_person = ?, last_pseudonym = ?", *counters)
        for (last_number,) in other.db.rows("SELECT seq FROM sqlite_sequence"):
            store.db.change("DELETE FROM sqlite_sequence")
            store.db.change("INSERT INTO sqlite_sequence VALUES ('sessions', ?)", last_number)
        for key, value in other.db.rows("SELECT key, value FROM settings WHERE instr(key, ?) != 1", _FILE_PREFIX):
            if store.setting(key) is None and not any(person_id in f"{key}{value}" for person_id in self._forgotten):
                store.set_setting(key, value)
        for name, text in _study_files(other).items():
            path = store.folder / Path(name).name
            if path.suffix == ".toml" and not path.exists():
                with private_file(path) as draft:
                    draft.write_text(text, encoding="utf-8")


def _copy(store: Store, draft: Path) -> Store:
    """Write the store into ``draft``, less the derived blobs and with the study's files. Check its structure."""
    store.db.vacuum(into=draft)
    backup = Store(draft.parent, draft.name, foreign=True)
    with backup.db.writing() as db:
        db.execute("DELETE FROM derived")
        db.execute("DELETE FROM exports WHERE subject = ?", [DRAFT])
        for name, text in _study_files(store).items():
            backup.set_setting(_FILE_PREFIX + name, text)
    backup.db.verify()
    return backup


def _fault_of(store: Store, path: Path) -> str:
    """Why a copy of the store at ``path`` was not sound."""
    try:
        store.verify()
    except DamageError as error:
        return str(error)
    return f"The store is sound, but its copy could not be read back. Check the disk of {path}."


def _adopt_person(store: Store, person: Person, consents: Collection[Consent], merge: Merge) -> bool:
    if is_new := store.people.adopt(person):
        merge.people.append(person.name)
        if len(store.people.named(person.name)) > 1:
            merge.namesakes.append(person.name)
    for consent in consents:
        store.people.record_consent(person.id, consent)
    return is_new


def _enrolled(store: Store) -> set[str]:
    """The people who have a session. Whoever has none has nothing that another could contradict."""
    return {person for (person,) in store.db.rows("SELECT DISTINCT person FROM sessions")}


def _hold_if_adding(store: Store, session_id: str, enrolled: set[str], merge: Merge) -> None:
    info = store.sessions.info(session_id)
    if info.in_gallery and info.person in enrolled:
        store.sessions.label(session_id, held=True, hold=FROM_ELSEWHERE)
        merge.held.append(session_id)


def _labels(contents: Contents, person_id: str | None) -> SessionLabels:
    player = contents.player
    if person_id:
        filed = contents.confirmed or contents.header.purpose != Purpose.IDENTIFICATION
        person, truth = (person_id, None) if filed else (None, person_id)
    else:
        person = player.id if player and player.basis == "filed" else None
        truth = player.id if player and player.basis == "truth" else STRANGER if contents.stranger else None
    confirmed, day = contents.confirmed and bool(person), contents.day.isoformat()
    return SessionLabels(day=day, person=person, truth=truth, confirmed=confirmed, excluded=contents.excluded)


def _file_of(path: Path) -> Path:
    return path / FILE_NAME if path.is_dir() else path


def _ids_in(store: Store) -> set[str]:
    return {one for (one,) in store.db.rows("SELECT id FROM people UNION SELECT id FROM sessions")}


def _study_files(store: Store) -> dict[str, str]:
    """The text of each TOML file in a store's folder, or in a backup, by its name."""
    if store.path.name == FILE_NAME and (paths := list(store.path.parent.glob("*.toml"))):
        return {path.name: path.read_text(encoding="utf-8", errors="backslashreplace") for path in paths}
    rows = store.db.rows("SELECT key, value FROM settings WHERE instr(key, ?) = 1", _FILE_PREFIX)
    return {key.removeprefix(_FILE_PREFIX): text for key, text in rows}
