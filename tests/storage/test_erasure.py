from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.storage.backup import import_session, merge_backup, write_backup
from cuedid_game.storage.erasure import erase_session, expire, forget
from cuedid_game.storage.people import Consent, utc_text
from cuedid_game.storage.session_file import write_session
from cuedid_game.storage.sessions import Hold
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


def test_a_deleted_session_stays_out_until_it_is_asked_back(store, tmp_path):
    (_, hers), (bob, _) = enrol(store, "Ada"), enrol(store, "Bob")
    write_backup(store, tmp_path / "before")
    erase_session(store, hers)
    forget(store, bob)
    write_backup(store, tmp_path / "after")
    restored = Store(tmp_path / "restored")
    merge_backup(restored, tmp_path / "after")

    for station in (store, restored):
        assert (merge_backup(station, tmp_path / "before").n_deleted, station.sessions.all()) == (1, [])
    assert merge_backup(store, tmp_path / "before", bring_back=True).sessions == [hers]
    assert merge_backup(store, tmp_path / "after").deleted_there == [3]


def test_a_file_is_listed_although_its_session_was_deleted_earlier(store, tmp_path):
    (ada, hers), (_, his), anyones = enrol(store, "Ada"), enrol(store, "Bob"), make_session(Purpose.IMPORT)
    store.recordings.save(anyones)
    for name, session in {"hers.csv": hers, "his.csv": his, "anyones.csv": anyones.header.id}.items():
        store.log_export(tmp_path / name, [session])
        erase_session(store, session)
    traces = forget(store, ada)
    assert (traces.exports, traces.possible_exports) == ([str(tmp_path / "hers.csv")], [str(tmp_path / "anyones.csv")])


@pytest.mark.parametrize("spelling", ["P01x2026", "xp01", "zoëray", "zoe\u0308", "ZOE-RAY", "Ray"])
def test_no_spelling_of_a_name_or_a_former_name_stays_in_a_path_or_a_note(store, tmp_path, spelling):
    (zoe, _), (bob, bobs) = enrol(store, "P01"), enrol(store, "Bob")
    store.people.rename(zoe, "Zoë Ray")
    write_backup(store, tmp_path / f"{spelling}.sqlite")
    store.sessions.set_note(bobs, "came with P01, wore gray")
    forget(store, zoe)
    merge_backup(store, tmp_path / f"{spelling}.sqlite")
    assert [Path(path).name for path in store.copies_of([bob])] in (["*.sqlite"], ["*x2026.sqlite"], ["x*.sqlite"])
    assert store.sessions.info(bobs).note == "came with *, wore gray"


def test_forgetting_says_which_sessions_could_be_theirs(store):
    (ada, _), (bob, _) = enrol(store, "Ada"), enrol(store, "Bob")
    identify(store, {ada: 0.25, bob: 0.75})
    identify(store, {ada: 0.25, STRANGER: 0.75})
    store.recordings.save(make_session(Purpose.IMPORT))
    store.recordings.save(make_session(), bob, Hold("it does not move like them"))
    assert forget(store, ada).unattributed == [4, 5, 6]


def test_records_expire_unless_their_person_keeps_coming(store):
    long_ago = datetime.now(UTC) - timedelta(days=31)
    ids = {name: enrol(store, name, started=long_ago)[0] for name in ("Gone away", "Played", "Greeted", "Claimed")}
    store.db.change("UPDATE people SET added = ?", utc_text(long_ago))
    enrol(store, "Imported", started=long_ago)
    identify(store, {ids["Played"]: 1.0}, named=ids["Played"])
    store.people.mark_seen(ids["Greeted"])
    store.recordings.save(make_session(), ids["Claimed"], Hold("undecided"))
    old = store.recordings.save(make_session(Purpose.IMPORT, started=long_ago))
    before = store.path.read_bytes()

    assert not expire(store, 32) and not expire(store, 10**9)
    assert store.path.read_bytes() == before
    expired = expire(store, 30)

    assert ({person.name for person in expired.people}, expired.sessions) == ({"Gone away", "Claimed"}, [old])
    assert [info.number for info in store.sessions.all()] == [2, 3, 5, 6]
    assert b"Gone away" not in bytes_in(store.folder)
