"""The store on disk: transactions, upgrades, files that are written whole, and faults in words that a user can act on.

Each transaction has a connection of its own, so any thread may start one. The file keeps SQLite's rollback journal:
unlike a write-ahead log, it holds no old pages once a commit is done, and it lets a read-only folder be read.
"""

import logging
import os
import sqlite3
import tempfile
import threading
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.schema import APPLICATION_ID, MIGRATIONS, VERSION, digest

BUSY_TIMEOUT_S = 60.0
SETTINGS = ("page_size = 8192", "foreign_keys = ON", "secure_delete = ON", "synchronous = EXTRA")
DRAFT_SUFFIX = ".unfinished"
UNDECODABLE = (ValueError, TypeError, LookupError, AttributeError)
"""What parsing raises when a stored value is no longer what was written."""

_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_NO_RIGHT = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)

T = TypeVar("T")


class StoreError(CuedIdError):
    """The store's file cannot be read or written. What was committed before is untouched."""


class DamageError(StoreError):
    """Some of the file is not as it was written. The rest may well be sound."""


def unwritable(path: Path, reason: object) -> StoreError:
    return StoreError(f"Cannot write to {path} ({reason}). Choose a folder that you may write to and that has room.")


@contextmanager
def private_file(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Give an empty draft that only its owner can read, and move it to ``path`` once it is complete."""
    if path.is_dir():
        raise CuedIdError(f"{path} exists already, as a folder. Give the name of a file.")
    if path.exists() and not overwrite:
        raise CuedIdError(f"{path} exists already. Choose another name, or give --overwrite.")
    with _draft_of(path) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)


class Database:
    """The file at ``path``. The first write creates it; until then it reads as empty.

    A file of an older version is upgraded when it is first used. If it is ``foreign`` (a backup, or another station's
    store), or its disk is full or read-only, it stays as it is, and a temporary copy is upgraded and read instead.
    """

    def __init__(self, path: Path, foreign: bool = False) -> None:
        self.path, self.foreign = path.absolute(), foreign
        self.writer = threading.RLock()
        self._thread = threading.local()
        self._copies: dict[int | None, sqlite3.Connection] = {}
        self._warned: set[str] = set()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """A consistent view. Writers wait for it to end, so keep it short, and do not write inside it."""
        return self._transaction(writes=False)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One atomic, durable commit. Calls of the store's methods inside it join it."""
        with self.writer:
            if not self.path.exists():
                self._create()
            with self._transaction(writes=True) as db:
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
        with self._explaining_faults(into), self._connection(writes=True) as db:
            if into:
                db.execute("VACUUM INTO ?", [str(into)])
            else:
                db.execute("VACUUM")

    def verify(self) -> None:
        """Check the structure of the whole file, and that its indexes and references agree with its rows."""
        (fault,) = self.rows("PRAGMA integrity_check(1)")[0]
        if fault != "ok":
            raise self.damaged(fault.splitlines()[-1])
        if strays := self.rows("PRAGMA foreign_key_check"):
            raise self.damaged(f"a row of {strays[0]['table']} belongs to nothing")

    def salvage(self) -> None:
        """Read a copy with new indexes from now on, since a damaged index would hide sound rows."""
        with self._explaining_faults(), closing(_connect(self.path)) as db:
            self._version(db)
            self._copy(db, reindex=True)

    def sound(self, rows: Iterable[sqlite3.Row], decode: Callable[[sqlite3.Row], T], what: str) -> list[T]:
        """The ``rows`` that can still be decoded, with a warning that ``what`` is damaged if any cannot."""
        values = []
        for row in rows:
            try:
                values.append(decode(row))
            except UNDECODABLE:
                self.warn(f"{what} in {self.path} is damaged, and is left out. `cuedid doctor` says more.")
        return values

    def warn(self, message: object) -> None:
        """Say once that work goes on without something. Unless logging is set up, it is said on standard error."""
        if str(message) not in self._warned:
            self._warned.add(str(message))
            logging.getLogger("cuedid").warning("Warning: %s", message)

    def damaged(self, detail: object) -> DamageError:
        cure = "Move it aside, and restore a good backup with `cuedid import BACKUP`."
        return DamageError(
            f"{self.path} is damaged or is not a CuedId store ({detail}). "
            + ("Try another backup." if self.foreign else cure)
        )

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[sqlite3.Connection]:
        if outer := getattr(self._thread, "db", None):
            with self._explaining_faults():
                yield outer
            return
        with self._explaining_faults(), self._connection(writes) as db:
            db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            self._thread.db = db
            try:
                yield db
                if writes:  # SQLite refuses to commit even a reading that has met damage
                    db.commit()
            finally:
                self._thread.db = None
                db.rollback()

    @contextmanager
    def _connection(self, writes: bool) -> Iterator[sqlite3.Connection]:
        """To the file, or for reading to the copy that stands in for it."""
        if writes or (copy := self._copies.get(self._changed())) is None:
            with closing(_connect(self.path if (exists := self._changed() is not None) else ":memory:")) as db:
                if exists and self._is_up_to_date(db, writes):
                    yield db
                    return
                copy = self._copy(db)
        with self.writer:
            yield copy

    def _is_up_to_date(self, db: sqlite3.Connection, must: bool) -> bool:
        """Whether the file has today's version, after upgrading it if that is allowed and possible."""
        if self._version(db) == VERSION:
            return True
        if self.foreign:
            return False
        try:
            _upgrade(db)
        except sqlite3.Error as error:
            db.rollback()
            if must or _code(error) not in (*_NO_ROOM, *_NO_RIGHT):
                raise
            return False
        return True

    def _copy(self, db: sqlite3.Connection, reindex: bool = False) -> sqlite3.Connection:
        """An upgraded copy, which is read in place of the file until that changes."""
        changed = self._changed() if db.execute("PRAGMA page_count").fetchone()[0] else None
        copy = _connect("")  # a file without a name, which goes with this process however that ends
        weakref.finalize(self, copy.close)
        db.backup(copy)
        copy.execute("PRAGMA foreign_keys = OFF")  # a damaged reference must not stop the upgrade
        if reindex:
            for (index,) in copy.execute("SELECT name FROM sqlite_master WHERE type = 'index'").fetchall():
                with suppress(sqlite3.DatabaseError):
                    copy.execute(f'REINDEX "{index}"')
        _upgrade(copy)
        copy.execute("PRAGMA query_only = ON")
        self._copies = {changed: copy}
        return copy

    def _changed(self) -> int | None:
        """When the file was last written; None if there is none yet."""
        if not self.path.exists():
            return None
        status = self.path.stat()
        if not status.st_size:
            raise self.damaged("it is empty")
        return status.st_mtime_ns

    def _create(self) -> None:
        """The file appears with its tables in it, so one that is empty can only have been damaged."""
        with _draft_of(self.path, folder_mode=0o700) as draft:
            with self._explaining_faults(), closing(_connect(draft)) as db:
                _upgrade(db)
            try:
                os.link(draft, self.path)  # unlike a rename, this never replaces what another process has just made
            except OSError:
                if not self.path.exists():  # FAT has no links
                    draft.rename(self.path)

    def _version(self, db: sqlite3.Connection) -> int:
        db.execute("BEGIN")
        version, application, page_bytes = (
            db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "application_id", "page_size")
        )
        n_bytes = self.path.stat().st_size
        db.commit()
        if n_bytes % page_bytes or not n_bytes:  # SQLite would read the rest as zeros
            raise self.damaged("it is cut short")
        if application != APPLICATION_ID or version < 1:
            raise self.damaged("it belongs to another program")
        if version > VERSION:
            raise StoreError(
                f"{self.path} has format version {version}, and this CuedId reads up to {VERSION}. "
                "Upgrade CuedId to open it."
            )
        return version

    @contextmanager
    def _explaining_faults(self, path: Path | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explain(error, path or self.path) from error
        except UnicodeDecodeError as error:  # SQLite's own message quotes a damaged name of a table
            raise self.damaged("its list of tables is unreadable") from error

    def _explain(self, error: sqlite3.Error, path: Path) -> StoreError:
        code = _code(error)
        if code == sqlite3.SQLITE_BUSY:
            return StoreError(f"Another program keeps {self.path} locked. Let it finish, or close it, and retry.")
        if code in _NO_ROOM:
            return StoreError(
                f"The disk that holds {path} is full or failing ({error}). "
                "Nothing saved earlier is lost. Free some space and retry."
            )
        if code in _NO_RIGHT:
            return unwritable(path, error)
        if code == sqlite3.SQLITE_CONSTRAINT:
            return StoreError(f"The store refused a record that is incomplete or not a number ({error}).")
        return self.damaged(error)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    db.text_factory = lambda data: data.decode(errors="replace")  # one bad byte must not fail a whole query
    try:
        for setting in SETTINGS:
            db.execute(f"PRAGMA {setting}")
    except sqlite3.Error:
        db.close()
        raise
    return db


def _upgrade(db: sqlite3.Connection) -> None:
    db.create_function("checksum", 1, zlib.crc32)
    db.create_function("digest", 2, digest)
    db.execute("BEGIN IMMEDIATE")
    (version,) = db.execute("PRAGMA user_version").fetchone()  # asked again: another process may have been first
    for migration in MIGRATIONS[version:]:
        for statement in migration:
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {VERSION}")
    db.commit()


@contextmanager
def _draft_of(path: Path, folder_mode: int = 0o777) -> Iterator[Path]:
    """An empty file beside ``path`` that only its owner can read. It is removed afterwards."""
    try:
        path.parent.mkdir(mode=folder_mode, parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(prefix=f"{path.name}.", suffix=DRAFT_SUFFIX, dir=path.parent)
        os.close(handle)
        try:
            yield Path(name)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error.strerror or error) from error
