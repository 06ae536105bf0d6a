"""The store: everything that CuedId keeps, in one file that only its owner can read."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Self

from cuedid_game.storage.database import DamageError, Database, StoreError, private_file, unwritable
from cuedid_game.storage.erasure import DRAFT
from cuedid_game.storage.galleries import Derived, Galleries
from cuedid_game.storage.people import Consent, People, Person, Preferences
from cuedid_game.storage.recordings import Recordings
from cuedid_game.storage.sessions import Sessions

FILE_NAME = "cuedid.sqlite"
LOW_SPACE_BYTES = 50_000_000

_EXPIRY = "expire after days"


@dataclass(frozen=True)
class PersonalData:
    """What is kept of one person, as they may see it. It says nothing of anyone else.

    ``n_held`` counts the sessions that wait under their name, and ``n_copies`` the exports that hold their data.
    """

    person: Person
    consents: list[Consent]
    n_sessions: int
    n_visits: int
    n_held: int
    last_visit: str | None
    bests: dict[str, int]
    preferences: Preferences
    attributes: dict[str, str]
    n_copies: int


class Store:
    """The store in ``folder``, for any number of threads and processes.

    Each method of each part is one transaction; ``with store.db.writing():`` makes one of several. Nothing is created
    until the first write, and no file stays open between calls. A ``foreign`` store is only there to be read.
    """

    def __init__(self, folder: Path | str, file_name: str = FILE_NAME, foreign: bool = False) -> None:
        self.folder = Path(folder)
        self.db = Database(self.folder / file_name, foreign)
        self.path = self.db.path
        self.people = People(self.db)
        self.sessions = Sessions(self.db, self.people)
        self.recordings = Recordings(self.db, self.people, self.sessions)
        self.galleries = Galleries(self.db, self.recordings)
        self.derived = Derived(self.db)
        if self.folder.is_file():
            raise StoreError(f"{self.folder} is a file. Give --data the folder that holds the store.")
        if not foreign and self.db.rows("SELECT 1 FROM state WHERE scrub_due"):
            self.scrub()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Wait for a write that another thread has under way."""
        with self.db.writer:
            pass

    def setting(self, key: str) -> str | None:
        rows = self.db.rows("SELECT value FROM settings WHERE key = ?", key)
        return rows[0][0] if rows else None

    def set_setting(self, key: str, value: str) -> None:
        self.db.change("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, value)

    def expiry_days(self) -> int | None:
        """The operator's choice of how long records last. A protocol's own `expire_after_days` comes before it."""
        days = self.setting(_EXPIRY) or ""
        return int(days) if days.isdecimal() else None

    def set_expiry_days(self, days: int | None) -> None:
        self.set_setting(_EXPIRY, str(days or ""))

    def personal_data(self, person_id: str) -> PersonalData:
        with self.db.reading():
            person = self.people.get(person_id)
            sessions = self.sessions.all(person.id)
            days = [info.day for info in sessions if info.player == person.id and not info.held]
            return PersonalData(
                person,
                self.people.consents(person.id),
                n_sessions=len(days),
                n_visits=len(set(days)),
                n_held=sum(info.held for info in sessions),
                last_visit=max(days, default=None),
                bests=self.people.bests(person.id),
                preferences=self.people.preferences(person.id),
                attributes=self.people.attributes(person.id),
                n_copies=len(self.copies_of([person.id, *(info.id for info in sessions)])),
            )

    def log_export(self, path: Path, subjects: Iterable[str], holding: Sequence[str] = ()) -> None:
        """Note that ``path`` holds data of these people or sessions (by id), so that forgetting can point to it.

        ``holding`` names the files of an export that is a folder. If the folder has others too, such as the store,
        only those files are noted, so that nobody is told to delete it whole.
        """
        is_shared = path.is_dir() and not all(entry.name.startswith(tuple(holding)) for entry in path.iterdir())
        paths = [path / name for name in holding] if is_shared and holding else [path]
        with self.db.writing() as db:
            db.executemany("INSERT OR IGNORE INTO exports VALUES (?, ?)", product(subjects, map(_as_text, paths)))

    def copies_of(self, subjects: Iterable[str]) -> list[str]:
        """The paths that were logged for these people or sessions."""
        with self.db.reading():
            query = "SELECT path FROM exports WHERE subject = ?"
            return sorted({path for subject in subjects for (path,) in self.db.rows(query, subject)})

    @contextmanager
    def exporting(self, path: Path, subjects: Iterable[str], overwrite: bool = False) -> Iterator[Path]:
        """Give a draft to write to, then log it and move it to ``path``.

        The draft is logged while it exists, so that `erasure.forget` finds it if this process is killed.
        """
        if path.resolve() == self.path.resolve():
            raise StoreError(f"{path} is the store itself. Choose another name.")
        logged = None
        try:
            with private_file(path, overwrite) as draft:
                self.log_export(draft, [DRAFT])
                logged = _as_text(draft)
                yield draft
                self.log_export(path, subjects)
        finally:
            if logged:
                with suppress(StoreError):
                    self.db.change("DELETE FROM exports WHERE subject = ? AND path = ?", DRAFT, logged)

    def scrub(self) -> bool:
        """Rewrite the file: SQLite zeroes what it deletes, but may leave stale copies of rows that it has moved.

        False if that cannot be done now, on a full disk for one. It then stays due, and the store can still be read.
        """
        try:
            self.db.vacuum()
            self.db.change("UPDATE state SET scrub_due = 0")
        except StoreError:
            return False
        return True

    def verify(self) -> None:
        """Read everything, to the last frame. Raises `DamageError`, which names the damaged sessions if it can."""
        try:
            self.db.verify()
        except DamageError as error:
            raise DamageError(
                f'{error} Without a backup, `cuedid import "{self.path}" --data NEW_FOLDER` saves what is sound.'
            ) from error
        if damaged := self.recordings.damaged():
            raise self.sessions.damaged(*damaged)

    def check(self) -> str:
        """Say what the store holds, or raise `StoreError` with what is wrong and the cure. Creates nothing."""
        self.verify()
        folder = next(place for place in self.path.parents if place.exists())
        if not folder.is_dir() or not all(os.access(place, os.W_OK) for place in (folder, self.path) if place.exists()):
            raise unwritable(self.path, "read-only")
        if (free := shutil.disk_usage(folder).free) < LOW_SPACE_BYTES:
            raise StoreError(f"Only {free / 1e6:.0f} MB are free on the disk of {self.path}. Free some space.")
        return f"People: {len(self.people.names())}, sessions: {self.sessions.count()}, in {self.path}"


def _as_text(path: Path) -> str:
    return os.fsencode(path.absolute()).decode(errors="replace")
