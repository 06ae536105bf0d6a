from dataclasses import replace

import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.backup import is_backup, merge_backup, write_backup
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, SIMULATED, contents, enrol, identify, make_session, make_track, make_trial


def everything(store):
    return (
        [replace(store.personal_data(person.id), n_copies=0) for person in store.people.all()],
        [(info, contents(store.recordings.load(info.id))) for info in store.sessions.all()],
        store.setting("source"),
    )


def test_a_backup_restores_whole(store, tmp_path):
    _, deleted = enrol(store, "Bob")
    ada, enrolment = enrol(store, "Ada")
    store.sessions.confirm(identify(store, {ada: 1.0}, named=ada), ada)
    store.sessions.set_truth(identify(store, {ada: 1.0}, named=ada), STRANGER)
    store.sessions.set_excluded(enrolment, True)
    store.recordings.begin(make_session().header, ada)
    store.sessions.delete(deleted)
    store.sessions.delete(store.recordings.save(make_session()))
    store.people.record_score(ada, 700)
    store.people.record_score(ada, 90, "seated")
    store.people.set_preferences(ada, language="de", on_scoreboard=True)
    store.people.set_attribute(ada, "hand", "left")
    store.sessions.set_note(enrolment, "new shoes")
    pseudonyms = store.people.pseudonyms()
    store.set_setting("source", "webcam")
    write_backup(store, tmp_path / "backup")

    restored = Store(tmp_path / "restored")
    merge_backup(restored, tmp_path / "backup")

    assert is_backup(tmp_path / "backup")
    assert everything(restored) == everything(store)
    assert restored.recordings.save(make_session()) == 7
    assert restored.people.pseudonyms() == pseudonyms
    assert restored.people.add("Cyril", CONSENT).number == 3


def test_a_merge_keeps_namesakes_apart_and_adds_nothing_twice(store, tmp_path):
    station = Store(tmp_path / "station")
    (ours, _), (theirs, session) = enrol(store, "Ada"), enrol(station, "ADA")
    station.set_setting("source", "webcam")
    write_backup(station, tmp_path / "backup")

    first = merge_backup(store, tmp_path / "backup")
    store.people.rename(theirs, "Ada B")
    store.sessions.set_excluded(session, True)
    merged = everything(store)
    second = merge_backup(store, tmp_path / "backup")

    assert (first.people, first.namesakes, first.sessions) == (["ADA"], ["ADA"], [session])
    assert [(info.number, info.person) for info in store.sessions.all()] == [(1, ours), (2, theirs)]
    assert (second.people, second.sessions, second.n_present) == ([], [], 1)
    assert everything(store) == merged
    assert store.setting("source") is None


def test_a_session_that_was_played_on_after_an_earlier_merge_is_completed(store, tmp_path):
    station, header = Store(tmp_path / "station"), make_session().header
    station.recordings.begin(header, station.people.add("Ada", CONSENT).id)
    station.recordings.append(header.id, make_track(8), [make_trial(0)])
    merge_backup(store, station.folder)
    station.recordings.append(header.id, make_track(8, first=8), [make_trial(1)])
    station.recordings.finish(header.id)
    merge_backup(store, station.folder)
    assert everything(store) == everything(station)
    assert len(store.galleries.responses(SIMULATED)) == 2


def test_a_backup_replaces_nothing_unasked_and_never_the_store(store, tmp_path):
    with pytest.raises(CuedIdError, match="no store"):
        write_backup(store, tmp_path / "backup")
    enrol(store, "Ada")
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(CuedIdError, match="exists already"):
        write_backup(store, tmp_path / "notes")
    with pytest.raises(CuedIdError, match="itself"):
        write_backup(store, store.path, overwrite=True)
    with pytest.raises(CuedIdError, match="itself"):
        merge_backup(store, store.folder)
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_restored_store_has_its_protocol_but_a_merge_replaces_none(store, tmp_path):
    enrol(store, "Ada")
    (store.folder / "protocol.toml").write_text('consent = "Éthique 42"', encoding="utf-8")
    write_backup(store, tmp_path / "backup")
    for source in (tmp_path / "backup", store.folder):
        restored = Store(tmp_path / f"from {source.name}")
        merge_backup(restored, source)
        assert (restored.folder / "protocol.toml").read_text(encoding="utf-8") == 'consent = "Éthique 42"'
        assert restored.setting("file:protocol.toml") is None
    in_use = Store(tmp_path / "in use")
    enrol(in_use, "Bob")
    merge_backup(in_use, tmp_path / "backup")
    assert not (in_use.folder / "protocol.toml").exists()
