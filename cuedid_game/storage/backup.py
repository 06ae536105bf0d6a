"""Backups, and taking in what another store holds. A backup is a compact copy of the store's file."""

from dataclasses import dataclass, field
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.catalogue import Labels, SessionInfo
from cuedid_game.storage.erasure import possible_players
from cuedid_game.storage.files import private_file
from cuedid_game.storage.people import Consent, Person
from cuedid_game.storage.session_file import Contents, read_session
from cuedid_game.storage.store import FILE_NAME, Store
from cuedid_game.storage.tombstones import buried, digest

MAX_BACKUP_BYTES = 100_000_000_000

_FILE_PREFIX = "file:"
_SQLITE_MAGIC = b"SQLite format 3\0"


@dataclass
class Merge:
    """What was taken in. The lists hold names, apart from ``sessions``, which holds ids.

    ``namesakes`` are new people whose name was in use, and who were kept apart. ``forgotten_there`` are people of
    this store whom the other one has forgotten.
    """

    people: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)
    n_present: int = 0
    n_forgotten: int = 0
    namesakes: list[str] = field(default_factory=list)
    forgotten_there: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        lines = [f"People added: {len(self.people)}. Sessions added: {len(self.sessions)}."]
        if self.n_present:
            lines.append(f"Sessions that were here already: {self.n_present}.")
        if self.n_forgotten:
            lines.append(f"Sessions left out because their player was forgotten here: {self.n_forgotten}.")
        for name in self.namesakes:
            lines.append(f"More than one person is now called {name}. Tell them apart with `cuedid people rename`.")
        for name in self.forgotten_there:
            lines.append(f"{name} was forgotten at the other station. Do so here too with `cuedid people forget`.")
        return "\n".join(lines)


def write_backup(store: Store, path: Path, overwrite: bool = False) -> None:
    """Copy the store as it is at one moment, with the protocol and cue files beside it, and log where the copy went."""
    if not store.path.exists():
        raise CuedIdError(f"There is no store in {store.folder} to back up. Give its folder with --data.")
    subjects: list[str] = []
    with store.exporting(path, subjects, overwrite) as draft:
        store.db.vacuum(into=draft)
        backup = Store(draft.parent, draft.name)
        for name, text in _study_files(store).items():
            backup.db.change("INSERT OR REPLACE INTO settings VALUES (?, ?)", _FILE_PREFIX + name, text)
        subjects += _ids_in(backup)


def is_backup(path: Path) -> bool:
    """Whether ``path`` is a backup or a store's folder, as opposed to some other kind of file."""
    if not (path := _file_of(path)).is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC


def open_backup(path: Path) -> Store:
    """A backup or another store's folder, checked and ready to be read."""
    if not is_backup(path):
        raise CuedIdError(f"{path} is damaged or is not a CuedId backup. `cuedid export` makes one.")
    path = _file_of(path)
    if path.stat().st_size > MAX_BACKUP_BYTES:
        raise CuedIdError(f"{path} is beyond the limit of {MAX_BACKUP_BYTES / 1e9:.0f} GB. Check that it is a backup.")
    other = Store(path.parent, path.name)
    other.db.verify()
    return other


def merge_backup(store: Store, path: Path) -> Merge:
    """Add what a backup or another store holds, in one commit. Into a new store, that restores it whole.

    People and sessions are matched by id, never by name. Where both stores have one, this store's labels stand.
    """
    if _file_of(path).resolve() == store.path.resolve():
        raise CuedIdError(f"{path} is this store itself. Give the store to merge it into with --data.")
    other, merge = open_backup(path), Merge()
    with other.db.reading(), store.db.writing():
        restoring = not store.people.all() and not store.db.rows("SELECT 1 FROM sqlite_sequence")
        people = other.people.all()
        forgotten = buried(store.db, [person.id for person in people])
        for person in (person for person in people if person.id not in forgotten):
            _admit(store, person, other.people.consents(person.id), merge)
            if (score := other.people.best_score(person.id)) is not None:
                store.people.record_score(person.id, score)
        for info in other.sessions.all():
            _merge_session(store, other, info, restoring, merge)
        _merge_tombstones(store, other, merge)
        _merge_exports(store, other)
        if restoring:
            _restore_settings(store, other, forgotten)
            _restore_study_files(store, other)
    return merge


def import_session(store: Store, path: Path, person_id: str | None = None) -> Merge:
    """Add a session file, with its player if it is known whose it is, or under ``person_id`` if that is given."""
    file, merge = read_session(path), Merge()
    session_id, player = file.session.header.id, file.contents.player
    with store.db.writing():
        if buried(store.db, [session_id, file.player]):
            raise CuedIdError(f"{path} holds a session of someone who was forgotten here. Delete the file.")
        if store.sessions.has(session_id):
            here = store.sessions.info(session_id)
            if person_id not in (None, here.person, here.player):
                raise CuedIdError(f"{path} is session {here.number} already. `cuedid sessions relabel` moves it.")
            return Merge(n_present=1)
        if person_id is None and player and player.basis != "verdict":
            _admit(store, Person(player.id, player.name, player.added), list(player.consents), merge)
        store.recordings.adopt(file.session, _labels(file.contents, person_id and store.people.get(person_id).id))
        store.log_export(path, filter(None, [session_id, store.sessions.info(session_id).player]))
    merge.sessions.append(session_id)
    return merge


def _labels(contents: Contents, person_id: str | None) -> Labels:
    player = contents.player
    if person_id:
        filed = contents.confirmed or contents.header.purpose != Purpose.IDENTIFICATION
        person, truth = (person_id, None) if filed else (None, person_id)
    else:
        person = player.id if player and player.basis == "filed" else None
        truth = player.id if player and player.basis == "truth" else STRANGER if contents.stranger else None
    return Labels(contents.day.isoformat(), person, truth, contents.confirmed and bool(person), contents.excluded)


def _file_of(path: Path) -> Path:
    return path / FILE_NAME if path.is_dir() else path


def _ids_in(store: Store) -> set[str]:
    return {some_id for (some_id,) in store.db.rows("SELECT id FROM people UNION SELECT id FROM sessions")}


def _admit(store: Store, person: Person, consents: list[Consent], merge: Merge) -> None:
    if store.people.admit(person):
        merge.people.append(person.name)
        if len(store.people.named(person.name)) > 1:
            merge.namesakes.append(person.name)
    for consent in consents:
        store.people.record_consent(person.id, consent)


def _merge_session(store: Store, other: Store, info: SessionInfo, restoring: bool, merge: Merge) -> None:
    here = store.sessions.info(info.id) if store.sessions.has(info.id) else None
    if here and (here.n_frames, here.finished) >= (info.n_frames, info.finished):
        merge.n_present += 1
    elif buried(store.db, [info.id, *possible_players(other, info)]):
        merge.n_forgotten += 1
    else:  # new, or played on since an earlier backup of it was merged
        store.recordings.adopt(
            other.recordings.load(info.id), here or info, here.number if here else info.number if restoring else None
        )
        merge.sessions.append(info.id)


def _merge_tombstones(store: Store, other: Store, merge: Merge) -> None:
    """Whoever was forgotten there stays out here. Someone who is here already is reported, not erased unasked."""
    digests = {row["digest"] for row in other.db.rows("SELECT digest FROM tombstones")}
    merge.forgotten_there = [person.name for person in store.people.all() if digest(person.id) in digests]
    for new in digests - set(map(digest, _ids_in(store))):
        store.db.change("INSERT OR IGNORE INTO tombstones VALUES (?)", new)


def _merge_exports(store: Store, other: Store) -> None:
    shared = _ids_in(store) & _ids_in(other)
    store.log_export(other.path, shared)
    for subject, path in other.db.rows("SELECT subject, path FROM exports"):
        if subject in shared:
            store.db.change("INSERT OR IGNORE INTO exports VALUES (?, ?)", subject, path)


def _restore_settings(store: Store, other: Store, forgotten: set[str]) -> None:
    for key, value in other.db.rows("SELECT key, value FROM settings WHERE instr(key, ?) != 1", _FILE_PREFIX):
        if store.setting(key) is None and not any(person_id in key + value for person_id in forgotten):
            store.set_setting(key, value)
    for (last_number,) in other.db.rows("SELECT seq FROM sqlite_sequence"):
        store.db.change("UPDATE sqlite_sequence SET seq = max(seq, ?)", last_number)


def _study_files(store: Store) -> dict[str, str]:
    """The text of each TOML file in a store's folder, or in a backup, by its name."""
    if store.path.name == FILE_NAME and (paths := list(store.path.parent.glob("*.toml"))):
        return {path.name: path.read_text(encoding="utf-8", errors="backslashreplace") for path in paths}
    rows = store.db.rows("SELECT key, value FROM settings WHERE instr(key, ?) = 1", _FILE_PREFIX)
    return {key.removeprefix(_FILE_PREFIX): text for key, text in rows}


def _restore_study_files(store: Store, other: Store) -> None:
    for name, text in _study_files(other).items():
        path = store.folder / Path(name).name
        if path.suffix == ".toml" and not path.exists():
            with private_file(path) as draft:
                draft.write_text(text, encoding="utf-8")
