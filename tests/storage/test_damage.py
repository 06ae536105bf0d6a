"""One damaged session costs that session and no more, and never a good backup."""

import random

import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.backup import merge_backup, write_backup
from cuedid_game.storage.database import DamageError
from cuedid_game.storage.erasure import erase_session, forget
from cuedid_game.storage.store import Store
from tests.storage.examples import SIMULATED, alter, contents, enrol


@pytest.fixture
def store(store, tmp_path):
    """Ada, Bob and Cyril have sessions 1, 2 and 3, and there is a good backup."""
    for seed, name in enumerate(("Ada", "Bob", "Cyril")):
        enrol(store, name, seed=seed)
    write_backup(store, tmp_path / "good.sqlite")
    return store


def flip(path, place, bit=0):
    data = bytearray(path.read_bytes())
    data[place] ^= 1 << bit
    path.write_bytes(data)


def flip_a_frame(store):
    flip(store.path, store.path.read_bytes().index(store.recordings.load(2).track.joints[3, 0].tobytes()))


def altering(statement):
    return lambda store: alter(store.path, statement)


@pytest.mark.parametrize(
    "spoil",
    [
        flip_a_frame,
        altering("UPDATE chunks SET frames = zeroblob(length(frames)) WHERE session = 2"),
        altering("UPDATE trials SET record = '{' WHERE session = 2"),
        altering("UPDATE trials SET record = replace(record, '[0.3,', '[0.7,') WHERE session = 2"),
        altering("UPDATE trials SET record = CAST(x'ff' AS TEXT) WHERE session = 2"),
        altering("UPDATE sessions SET started = 'never' WHERE number = 2"),
    ],
)
def test_a_damaged_session_is_named_and_the_others_are_used(store, tmp_path, caplog, spoil):
    spoil(store)
    spoilt, names = store.path.read_bytes(), store.people.names()

    with pytest.raises(DamageError, match=r"Session 2 in .* `cuedid sessions delete 2 --data"):
        store.check()
    assert {names[person] for person in store.galleries.responses(SIMULATED).people} == {"Ada", "Cyril"}
    assert f"Session 2 in {store.path} is damaged" in caplog.text
    restored = Store(tmp_path / "restored")
    assert "session 2 (id" in merge_backup(restored, store.folder).summary
    assert ([info.number for info in restored.sessions.all()], restored.people.names()) == ([1, 3], names)
    assert store.path.read_bytes() == spoilt

    assert merge_backup(store, tmp_path / "good.sqlite").mended == [2]
    assert len(store.galleries.responses(SIMULATED)) == 9
    assert store.sessions.number(enrol(store, "Dora")[1]) == 4
    spoil(store)
    erase_session(store, 2)
    store.verify()


def test_a_merge_names_no_number_that_means_another_session_here(store, tmp_path):
    flip_a_frame(store)
    station = Store(tmp_path / "station")
    enrol(station, "Dora")
    (what,) = merge_backup(station, store.folder).damaged
    assert what.startswith(f"a session (id {store.sessions.info(2).id[:8]}, enrolment of Bob")
    assert len(station.sessions.all()) == 3


def test_a_damaged_store_replaces_no_backup_but_what_is_sound_can_be_saved(store, tmp_path):
    flip_a_frame(store)
    good = (tmp_path / "good.sqlite").read_bytes()
    with pytest.raises(DamageError, match=r"No backup was written.*Session 2"):
        write_backup(store, tmp_path / "good.sqlite", overwrite=True)
    with pytest.raises(DamageError, match=r"Wrote .*Session 2"):
        write_backup(store, tmp_path / "new.sqlite")
    assert (tmp_path / "good.sqlite").read_bytes() == good
    assert len(merge_backup(Store(tmp_path / "restored"), tmp_path / "new.sqlite").sessions) == 2
    assert not list(tmp_path.glob("*.unfinished"))


def test_a_store_cut_to_nothing_is_never_written_to_nor_backed_up(store, tmp_path):
    good = (tmp_path / "good.sqlite").read_bytes()
    store.path.write_bytes(b"")
    for use in (
        store.people.all,
        store.check,
        lambda: enrol(store, "Dora"),
        lambda: write_backup(store, tmp_path / "good.sqlite", overwrite=True),
    ):
        with pytest.raises(DamageError, match="it is empty"):
            use()
    assert (store.path.read_bytes(), (tmp_path / "good.sqlite").read_bytes()) == (b"", good)


def test_a_spot_check_names_damage_that_a_model_would_not_read(store, caplog):
    store.recordings.spot_check()
    assert not caplog.text
    flip_a_frame(store)
    store.recordings.spot_check()
    assert "Session 2 in" in caplog.text


def test_someone_whose_session_is_damaged_can_be_forgotten(store):
    alter(store.path, "UPDATE sessions SET started = 'never' WHERE number = 2")
    alter(store.path, "UPDATE trials SET posterior = (SELECT '{' || id FROM people WHERE name = 'Bob')")
    bob = store.people.get("Bob").id
    forget(store, bob)
    assert bob.encode() not in store.path.read_bytes()
    store.verify()


def test_whichever_bit_of_a_backup_flips_no_recording_comes_back_changed(store, tmp_path):
    whole, draw, n_sessions = (tmp_path / "good.sqlite").read_bytes(), random.Random(0), []
    places = [place for place, byte in enumerate(whole) if byte]
    sound = [contents(store.recordings.load(number)) for number in (1, 2, 3)]
    for n in range(25):
        (tmp_path / "bad.sqlite").write_bytes(whole)
        flip(tmp_path / "bad.sqlite", draw.choice(places), draw.randrange(8))
        restored = Store(tmp_path / str(n))
        try:
            merge = merge_backup(restored, tmp_path / "bad.sqlite")
        except CuedIdError:  # the list of tables itself was hit
            continue
        assert all(contents(restored.recordings.load(one)) in sound for one in merge.sessions)
        assert len(merge.sessions) == 3 or merge.damaged
        n_sessions.append(len(merge.sessions))
    assert sum(n >= 2 for n in n_sessions) >= 18
