"""One SQLite file: transactions, format versions, and its faults in words that a user can act on.

Each transaction has a connection of its own, so any thread may start one. The file keeps SQLite's rollback journal:
unlike a write-ahead log, it holds no old pages once a commit is done, and it lets a read-only folder be read.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.schema import APPLICATION_ID, MIGRATIONS, VERSION

BUSY_TIMEOUT_S = 60.0
SETTINGS = ("page_size = 8192", "foreign_keys = ON", "secure_delete = ON", "synchronous = EXTRA")


class StoreError(CuedIdError):
    """The store's file cannot be read or written. What was committed before is untouched."""


def unwritable(path: Path, reason: object) -> StoreError:
    return StoreError(f"Cannot write to {path} ({reason}). Choose a folder that you may write to and that has room.")


class Database:
    """The file at ``path``. The first write creates it; until then it reads as empty."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._thread = threading.local()
        self.writer = threading.RLock()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """A consistent view. Writers wait for it to end, so keep it short, and do not write inside it."""
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One atomic, durable commit. Calls of the store's methods inside it join it."""
        with self.writer:
            self._create()
            with self._transaction("BEGIN IMMEDIATE") as db:
                yield db

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.reading() as db:
            return db.execute(query, values).fetchall()

    def change(self, statement: str, *values: object) -> int:
        """Run one statement, and say how many rows it changed."""
        with self.writing() as db:
            return db.execute(statement, values).rowcount

    def vacuum(self, into: Path | None = None) -> None:
        """Write the live rows afresh, in place or ``into`` an empty file, leaving no stale bytes between them."""
        with self._explaining_faults(into), closing(self._connect()) as db:
            if into:
                db.execute("VACUUM INTO ?", [str(into)])
            else:
                db.execute("VACUUM")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Report stored values that no longer parse as the damage that they are."""
        try:
            yield
        except StoreError:
            raise
        except (ValueError, TypeError) as error:
            raise self.damaged(str(error).partition("\n")[0]) from error

    def verify(self) -> None:
        """Check the structure of the whole file."""
        (fault,) = self.rows("PRAGMA quick_check(1)")[0]
        if fault != "ok":
            raise self.damaged(fault.splitlines()[-1])

    def damaged(self, detail: object) -> StoreError:
        return StoreError(
            f"{self.path} is damaged or is not a CuedId store ({detail}). "
            "Move it aside, and restore a good backup with `cuedid import BACKUP`."
        )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        if outer := getattr(self._thread, "db", None):
            with self._explaining_faults():
                yield outer
            return
        with self._explaining_faults(), closing(self._connect()) as db:
            self._bring_up_to_date(db)
            db.execute(begin)
            self._thread.db = db
            try:
                yield db
                db.execute("COMMIT")
            finally:
                self._thread.db = None  # closing the connection rolls back what was not committed

    def _create(self) -> None:
        try:
            if not self.path.exists():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
        except OSError as error:
            raise unwritable(self.path, error.strerror) from error

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(
            self.path if self.path.exists() else ":memory:", timeout=BUSY_TIMEOUT_S, isolation_level=None
        )
        db.row_factory = sqlite3.Row
        try:
            for setting in SETTINGS:
                db.execute(f"PRAGMA {setting}")
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _bring_up_to_date(self, db: sqlite3.Connection) -> None:
        db.execute("BEGIN")
        version = self._version(db)
        db.execute("COMMIT")
        if version < VERSION:
            db.execute("BEGIN IMMEDIATE")
            for migration in MIGRATIONS[self._version(db) :]:  # asked again: another process may have been first
                for statement in migration:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {VERSION}")
            db.execute("COMMIT")

    def _version(self, db: sqlite3.Connection) -> int:
        version, application, page_bytes = (
            db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "application_id", "page_size")
        )
        if application != APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise self.damaged("it belongs to another program")
        if version > VERSION:
            raise StoreError(
                f"{self.path} has format version {version}, and this CuedId reads up to {VERSION}. "
                "Upgrade CuedId to open it."
            )
        if self.path.exists() and self.path.stat().st_size % page_bytes:  # SQLite would read the rest as zeros
            raise self.damaged("it is cut short")
        return version

    @contextmanager
    def _explaining_faults(self, path: Path | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explain(error, path or self.path) from error

    def _explain(self, error: sqlite3.Error, path: Path) -> StoreError:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY:
                return StoreError(f"Another program keeps {self.path} locked. Let it finish, or close it, and retry.")
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return StoreError(
                    f"The disk that holds {path} is full or failing ({error}). "
                    "Nothing saved earlier is lost. Free some space and retry."
                )
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                return unwritable(path, error)
            case sqlite3.SQLITE_CONSTRAINT:
                return StoreError(f"The store refused a record that is incomplete or not a number ({error}).")
        return self.damaged(error)
