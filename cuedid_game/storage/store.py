"""The store: everything that CuedId keeps, in one file that only its owner can read."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Self

from cuedid_game.storage.catalogue import Catalogue
from cuedid_game.storage.database import Database, StoreError, unwritable
from cuedid_game.storage.files import private_file
from cuedid_game.storage.gallery import Galleries
from cuedid_game.storage.people import People
from cuedid_game.storage.recordings import Recordings

FILE_NAME = "cuedid.sqlite"
LOW_SPACE_BYTES = 50_000_000


class Store:
    """People, sessions and settings in ``folder``, for any number of threads and processes.

    Each method is one transaction; ``with store.db.writing():`` makes one of several. Nothing is created until the
    first write, and no file stays open between calls.
    """

    def __init__(self, folder: Path | str, file_name: str = FILE_NAME) -> None:
        self.folder = Path(folder)
        self.db = Database(self.folder / file_name)
        self.path = self.db.path
        self.people = People(self.db)
        self.sessions = Catalogue(self.db, self.people)
        self.recordings = Recordings(self.db, self.people, self.sessions)
        self.galleries = Galleries(self.db, self.recordings)
        if self.folder.is_file():
            raise StoreError(f"{self.folder} is a file. Give --data the folder that holds the store.")
        if file_name == FILE_NAME and self.db.rows("SELECT 1 FROM state WHERE scrub_due"):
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

    def log_export(self, path: Path, subjects: Iterable[str], holding: Sequence[str] = ()) -> None:
        """Note that ``path`` holds data of these people or sessions (by id), so that forgetting can point to it.

        ``holding`` names the files of an export that is a folder. If the folder has others too, such as the store,
        only those files are noted, so that nobody is told to delete it whole.
        """
        is_shared = path.is_dir() and not all(entry.name.startswith(tuple(holding)) for entry in path.iterdir())
        paths = [path / name for name in holding] if is_shared and holding else [path]
        places = [os.fsencode(one.absolute()).decode(errors="replace") for one in paths]
        with self.db.writing() as db:
            db.executemany("INSERT OR IGNORE INTO exports VALUES (?, ?)", product(subjects, places))

    @contextmanager
    def exporting(self, path: Path, subjects: Iterable[str], overwrite: bool = False) -> Iterator[Path]:
        """Give a draft to write to, then log it and move it to ``path``."""
        if path.resolve() == self.path.resolve():
            raise StoreError(f"{path} is the store itself. Choose another name.")
        with private_file(path, overwrite) as draft:
            yield draft
            self.log_export(path, subjects)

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

    def check(self) -> str:
        """Say what the store holds, or raise `StoreError` with what is wrong and the cure. Creates nothing."""
        self.db.verify()
        folder = next(place for place in self.path.parents if place.exists())
        if not folder.is_dir() or not all(os.access(place, os.W_OK) for place in (folder, self.path) if place.exists()):
            raise unwritable(self.path, "read-only")
        if (free := shutil.disk_usage(folder).free) < LOW_SPACE_BYTES:
            raise StoreError(f"Only {free / 1e6:.0f} MB are free on the disk of {self.path}. Free some space.")
        return f"People: {len(self.people.all())}, sessions: {len(self.sessions.all())}, in {self.path}"
