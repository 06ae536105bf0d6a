"""Kills, full disks, locked folders, rival processes and damaged files."""

import multiprocessing
import os
import random
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.storage import backup, database
from cuedid_game.storage.backup import merge_backup, write_backup
from cuedid_game.storage.database import Database, StoreError
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.recordings import Recordings
from cuedid_game.storage.schema import MIGRATIONS
from cuedid_game.storage.session_file import write_session
from cuedid_game.storage.store import Store
from tests.storage.examples import (
    CONSENT,
    SIMULATED,
    alter,
    bytes_in,
    contents,
    enrol,
    identify,
    make_session,
    make_track,
    make_trial,
)

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX users and limits")
processes = multiprocessing.get_context("spawn" if os.name == "nt" else "fork")
NOBODY = 65534
OLD_STORE = Path(__file__).with_name("formats") / "store-1.sqlite"


def run_when_started(started, work, *arguments):
    started.set()
    work(*arguments)


def kill_after(delay_s, work, *arguments):
    started = processes.Event()
    process = processes.Process(target=run_when_started, args=(started, work, *arguments))
    process.start()
    started.wait()
    time.sleep(delay_s)
    process.kill()
    process.join()


def moments(work, *arguments):
    """Do the work once, and draw moments from across the time that it takes on this machine."""
    start = time.perf_counter()
    work(*arguments)
    duration_s, draw = time.perf_counter() - start, random.Random(0)
    return [duration_s * 1.5 * (n + draw.random()) / 8 for n in range(8)]


def play(folder, n_committed, name="Ada"):
    store, header = Store(folder), make_session().header
    store.recordings.begin(header, store.people.add(name, CONSENT).id)
    for index in range(10):
        store.recordings.append(header.id, make_track(8, first=8 * index), [make_trial(index)])
        n_committed.value = index + 1


def merge_into(folder, path):
    merge_backup(Store(folder), path)


def forget_in(folder, person_id):
    forget(Store(folder), person_id)


def test_a_kill_in_enrolment_loses_only_the_response_in_flight(tmp_path):
    for n, moment in enumerate(moments(play, tmp_path / "trial run", processes.RawValue("i"))):
        n_committed = processes.RawValue("i")
        kill_after(moment, play, tmp_path / str(n), n_committed)
        store = Store(tmp_path / str(n))
        store.db.verify()
        n_stored = len(store.galleries.responses(SIMULATED))
        assert n_stored - n_committed.value in (0, 1)
        assert sum(len(store.recordings.load(info.id).track) for info in store.sessions.all()) == 8 * n_stored


def test_a_killed_import_adds_all_or_nothing_and_can_be_repeated(store, tmp_path):
    for name in ("Ada", "Bob", "Cyril"):
        enrol(store, name)
    for n, moment in enumerate(moments(merge_into, tmp_path / "trial run", store.folder)):
        kill_after(moment, merge_into, tmp_path / str(n), store.folder)
        station = Store(tmp_path / str(n))
        assert (station.people.all(), station.sessions.all()) in (([], []), (store.people.all(), store.sessions.all()))
        merge_backup(station, store.folder)
        assert station.sessions.all() == store.sessions.all()


def test_a_killed_erasure_leaves_a_person_whole_or_gone(store, tmp_path):
    (zelda, hers), (bob, _) = enrol(store, "Zelda", n_trials=50), enrol(store, "Bob")
    identify(store, {bob: 0.75, zelda: 0.25}, named=bob)
    for n, moment in enumerate(moments(forget_in, shutil.copytree(store.folder, tmp_path / "trial run"), zelda)):
        kill_after(moment, forget_in, shutil.copytree(store.folder, tmp_path / str(n)), zelda)
        copy = Store(tmp_path / str(n))
        if copy.people.named("Zelda"):
            assert contents(copy.recordings.load(hers)) == contents(store.recordings.load(hers))
            forget(copy, zelda)
        assert b"Zelda" not in bytes_in(copy.folder)
        assert zelda.encode() not in bytes_in(copy.folder)
        assert len(copy.sessions.all(bob)) == 2


def test_an_erasure_that_could_not_rewrite_the_file_does_so_at_the_next_opening(store, monkeypatch):
    def no_room(self):
        raise StoreError("full")

    ada, _ = enrol(store, "Ada", n_trials=100)
    with monkeypatch.context() as patch:
        patch.setattr(Database, "vacuum", no_room)
        assert not forget(store, ada).scrubbed
    assert store.db.rows("PRAGMA freelist_count")[0][0] > 0
    assert Store(store.folder).db.rows("PRAGMA freelist_count")[0][0] == 0


def test_two_processes_and_two_threads_share_a_new_store(tmp_path):
    counter = processes.RawValue("i")
    rivals = [processes.Process(target=play, args=(tmp_path, counter, name)) for name in "AB"]
    for rival in rivals:
        rival.start()
    store = Store(tmp_path)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda name: (enrol(store, name, n_trials=10), store.galleries.responses(SIMULATED)), "CD"))
    for rival in rivals:
        rival.join()
    assert [rival.exitcode for rival in rivals] == [0, 0]
    assert [(info.number, info.n_responses) for info in store.sessions.all()] == [(1, 10), (2, 10), (3, 10), (4, 10)]


def test_a_store_that_stays_locked_is_reported(store, monkeypatch):
    enrol(store, "Ada")
    monkeypatch.setattr(database, "BUSY_TIMEOUT_S", 0.01)
    with Store(store.folder).db.writing(), pytest.raises(StoreError, match="Another program"):
        store.people.add("Bob", CONSENT)


@contextmanager
def files_limited_to(n_bytes):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix_only
def test_a_full_disk_loses_nothing_and_leaves_no_half_file(store, tmp_path, monkeypatch):
    ada, session = enrol(store, "Ada")
    before = contents(store.recordings.load(session))
    with files_limited_to(store.path.stat().st_size + 20_000), pytest.raises(StoreError, match="Free some space"):
        store.recordings.save(make_session(n_trials=100), ada)
    with monkeypatch.context() as patch:
        patch.setattr(store, "log_export", lambda *_: None)  # as if only the other disk were full
        with files_limited_to(1000), pytest.raises(StoreError, match=r"backup.* is full"):
            write_backup(store, tmp_path / "backup")
        with files_limited_to(1000), pytest.raises(StoreError, match="has room"):
            write_session(store, session, tmp_path / "ada.cuedid")
    assert list(tmp_path.iterdir()) == [store.folder]
    assert [contents(store.recordings.load(info.id)) for info in store.sessions.all()] == [before]
    assert store.recordings.save(make_session(n_trials=100), ada) == 2


@contextmanager
def read_only(folder):
    """Root may write anywhere, so root becomes someone else for the while."""
    is_root = os.getuid() == 0
    for path in folder.iterdir():
        path.chmod(0o444)
    folder.chmod(0o555)
    if is_root:
        os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)
        folder.chmod(0o700)


@posix_only
def test_a_read_only_folder_is_read_and_refuses_writes():
    with tempfile.TemporaryDirectory() as folder:
        ada, _ = enrol(Store(folder), "Ada")
        with read_only(Path(folder)):
            store = Store(folder)
            assert len(store.galleries.responses(SIMULATED)) == 3
            for write in (store.check, lambda: forget(store, ada), lambda: enrol(Store(Path(folder, "new")), "Bob")):
                with pytest.raises(StoreError, match="Cannot write to"):
                    write()


def cut(path, n_bytes):
    path.write_bytes(path.read_bytes()[:n_bytes])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: cut(path, 0), "damaged"),
        (lambda path: cut(path, 1), "damaged"),
        (lambda path: cut(path, 8192 * 3), "damaged"),
        (lambda path: cut(path, -100), "damaged"),
        (lambda path: path.write_text("name,x,y\n" * 1000), "not a CuedId"),
        (lambda path: alter(path, "PRAGMA application_id = 7"), "another program"),
        (lambda path: alter(path, "PRAGMA user_version = 99"), "Upgrade CuedId"),
    ],
)
def test_a_spoilt_store_or_backup_is_named_and_left_as_it_is(store, tmp_path, spoil, message):
    enrol(store, "Ada")
    spoil(store.path)
    spoilt, station = store.path.read_bytes(), Store(tmp_path / "station")
    for use in (lambda: Store(store.folder).galleries.responses(SIMULATED), lambda: merge_backup(station, store.path)):
        with pytest.raises(CuedIdError, match=message) as refusal:
            use()
        assert str(store.path) in str(refusal.value)
    assert store.path.read_bytes() == spoilt
    assert station.people.all() == []


def test_damage_to_any_page_is_a_refusal_and_never_a_traceback(store):
    enrol(store, "Ada")
    whole, draw, n_refused = store.path.read_bytes(), random.Random(0), 0
    for end in range(8192, len(whole) + 1, 8192):
        store.path.write_bytes(whole[: end - 60] + draw.randbytes(60) + whole[end:])
        try:
            reopened = Store(store.folder)
            (
                reopened.galleries.responses(SIMULATED),
                reopened.recordings.load(1),
                reopened.people.consents(reopened.people.get("Ada").id),
            )
        except CuedIdError:
            n_refused += 1
    assert n_refused >= 5


def test_a_backup_beyond_the_limit_is_refused(store, tmp_path, monkeypatch):
    enrol(store, "Ada")
    monkeypatch.setattr(backup, "MAX_BACKUP_BYTES", 1000)
    with pytest.raises(CuedIdError, match="beyond the limit"):
        merge_backup(Store(tmp_path / "station"), store.folder)


def test_a_later_version_upgrades_the_store_once(store, monkeypatch):
    enrol(store, "Ada")
    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, ("UPDATE people SET name = name || '!'",)))
    monkeypatch.setattr(database, "VERSION", len(MIGRATIONS) + 1)
    assert [person.name for person in Store(store.folder).people.all()] == ["Ada!"]


def find_or_add_in(folder, barrier):
    barrier.wait()
    Store(folder).people.find_or_add("Ada", CONSENT)


def test_simultaneous_enrolments_under_one_name_make_one_person(tmp_path):
    barrier = processes.Barrier(3)
    rivals = [processes.Process(target=find_or_add_in, args=(tmp_path, barrier)) for _ in range(3)]
    for rival in rivals:
        rival.start()
    for rival in rivals:
        rival.join()
    assert [rival.exitcode for rival in rivals] == [0, 0, 0]
    assert [person.name for person in Store(tmp_path).people.all()] == ["Ada"]
    assert [path.name for path in tmp_path.iterdir()] == ["cuedid.sqlite"]


def die_in_a_backup(folder, path):
    Recordings.damaged = lambda *_: os._exit(9)  # the copy is written by then, and about to be read back
    write_backup(Store(folder), path)


def test_forgetting_removes_the_draft_of_a_killed_backup(store, tmp_path):
    zelda, _ = enrol(store, "Zelda")
    process = processes.Process(target=die_in_a_backup, args=(store.folder, tmp_path / "usb" / "weekly.sqlite"))
    process.start()
    process.join()
    (draft,) = (tmp_path / "usb").iterdir()
    assert b"Zelda" in draft.read_bytes()
    assert forget(store, zelda).drafts == [str(draft)]
    assert b"Zelda" not in bytes_in(tmp_path)


def test_a_killed_upgrade_is_done_again(tmp_path):
    def old_store(name):
        (tmp_path / name).mkdir()
        return Path(shutil.copy(OLD_STORE, tmp_path / name / "cuedid.sqlite")).parent

    for n, moment in enumerate(moments(Store, old_store("trial run"))):
        kill_after(moment, Store, old_store(str(n)))
        Store(tmp_path / str(n)).verify()
        assert Store(tmp_path / str(n)).sessions.all() == Store(tmp_path / "trial run").sessions.all()


@posix_only
def test_an_old_store_that_cannot_be_upgraded_is_still_read():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(OLD_STORE, Path(folder, "cuedid.sqlite")))
        with read_only(Path(folder)):
            store = Store(folder)
            assert len(store.galleries.responses(SIMULATED)) == 3
            store.derived.write("key", dict.fromkeys(store.galleries.entries(SIMULATED), b"blob"))
            with pytest.raises(StoreError, match="Cannot write to"):
                store.people.add("Ada", CONSENT)
        assert path.read_bytes() == OLD_STORE.read_bytes()
        store.people.add("Ada", CONSENT)
        assert len(store.people.all()) == 3
