import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.storage.backup import import_session, merge_backup, write_backup
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.people import Consent
from cuedid_game.storage.session_file import write_session
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, SIMULATED, bytes_in, contents, enrol, identify, make_session


def test_no_byte_of_a_forgotten_person_stays_in_the_files(store, tmp_path):
    (zelda, enrolment), (bob, bobs) = enrol(store, "Zelda Old", seed=1), enrol(store, "Bob")
    store.people.rename(zelda, "Zelda Ñandú")
    store.people.record_consent(zelda, Consent("Her own wording.", CONSENT.given, True, "Guardian Gwen"))
    store.set_setting(f"mode {zelda}", "seated")
    theirs = [enrolment, identify(store, {zelda: 0.75, bob: 0.25}, named=zelda, seed=2)]
    for n in range(40):  # enough rows for SQLite to move them between pages
        identify(store, {bob: 0.75, zelda: 0.25} | {f"{k:032}": 0.0 for k in range(n)}, named=bob)
    write_session(store, enrolment, tmp_path / "zelda.cuedid")
    write_backup(store, tmp_path / "Bob and Zelda Ñandú.sqlite")
    poses = [pose.tobytes() for session in theirs for pose in store.recordings.load(session).track.joints[:, 0]]
    words = [text.encode() for text in ("Zelda", "Ñandú", "Gwen", "own wording", zelda, *theirs)]
    kept = contents(store.recordings.load(bobs))
    assert all(word in bytes_in(store.folder) for word in [*words, poses[0]])

    traces = forget(store, zelda)

    left = bytes_in(store.folder)
    assert [trace for trace in [*words, b"zelda", *poses] if trace in left] == []
    assert traces.sessions == theirs
    assert traces.exports == [str(tmp_path / "Bob and Zelda Ñandú.sqlite"), str(tmp_path / "zelda.cuedid")]
    assert contents(store.recordings.load(bobs)) == kept
    assert set(store.galleries.responses(SIMULATED).people) == {bob}


def test_which_identifications_count_as_theirs(store):
    (ada, _), (bob, _) = enrol(store, "Ada"), enrol(store, "Bob")
    probably_hers = identify(store, {ada: 0.75, bob: 0.25})
    hers_misnamed = identify(store, {ada: 0.25, bob: 0.75}, named=bob)
    his_misnamed = identify(store, {ada: 0.5, bob: 0.25, STRANGER: 0.25}, named=ada)
    anyones = identify(store, {ada: 0.5, bob: 0.5})
    store.sessions.set_truth(hers_misnamed, ada)
    store.sessions.confirm(his_misnamed, bob)

    assert forget(store, ada).sessions[1:] == [probably_hers, hers_misnamed]

    assert store.recordings.load(his_misnamed).trials[0].posterior == {bob: 0.25, STRANGER: 0.75}
    assert store.sessions.info(his_misnamed).verdict == Verdict(Outcome.UNDECIDED, None, 0.0)
    assert store.sessions.has(anyones)


def test_a_game_that_was_under_way_does_not_write_them_back(store):
    (ada, _), (bob, bobs) = enrol(store, "Ada"), enrol(store, "Bob")
    forget(Store(store.folder), ada)
    his = identify(store, {ada: 0.25, bob: 0.75}, named=bob)
    identify(store, {ada: 0.75, bob: 0.25}, named=ada)
    with pytest.raises(CuedIdError):
        store.recordings.save(make_session(), ada)
    assert [info.id for info in store.sessions.all()] == [bobs, his]
    assert ada.encode() not in bytes_in(store.folder)


def test_neither_a_backup_nor_a_session_file_brings_them_back(store, tmp_path):
    (zelda, enrolment), (bob, _) = enrol(store, "Zelda"), enrol(store, "Bob")
    unlabelled = store.recordings.save(make_session(Purpose.IMPORT))
    write_backup(store, tmp_path / "backup")
    write_session(store, enrolment, tmp_path / "hers.cuedid")
    station = Store(tmp_path / "station")
    merge_backup(station, tmp_path / "backup")
    identify(station, {zelda: 0.75, bob: 0.25}, named=zelda)
    identify(station, {zelda: 0.25, bob: 0.75}, named=bob)
    store.sessions.relabel(unlabelled, zelda)
    forget(store, zelda)

    merge = merge_backup(store, station.folder)
    with pytest.raises(CuedIdError, match="forgotten"):
        import_session(store, tmp_path / "hers.cuedid")

    assert (merge.people, len(merge.sessions), merge.n_forgotten) == ([], 1, 3)
    assert b"Zelda" not in bytes_in(store.folder)
    assert zelda.encode() not in bytes_in(store.folder)


def test_a_forgetting_travels_with_a_backup(store, tmp_path):
    ada, _ = enrol(store, "Ada")
    write_backup(store, tmp_path / "before")
    forget(store, ada)
    write_backup(store, tmp_path / "after")
    restored, station = Store(tmp_path / "restored"), Store(tmp_path / "station")

    merge_backup(restored, tmp_path / "after")
    merge_backup(restored, tmp_path / "before")
    merge_backup(station, tmp_path / "before")

    assert restored.people.all() == []
    assert merge_backup(station, tmp_path / "after").forgotten_there == ["Ada"]
    assert forget(station, ada).exports == [str(tmp_path / "before")]
