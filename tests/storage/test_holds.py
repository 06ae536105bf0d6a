from dataclasses import replace

import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.backup import import_session, merge_backup, write_backup
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.session_file import read_session, write_session
from cuedid_game.storage.sessions import Hold
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, SIMULATED, bytes_in, enrol, identify, make_session

THEIRS = replace(CONSENT, wording="I agree to something else.")


def in_gallery(store):
    return [store.sessions.number(entry.id) for entry in store.galleries.entries(SIMULATED)]


def test_a_held_visit_changes_nothing_until_it_is_approved_and_that_can_be_undone(store):
    ada, _ = enrol(store, "Ada")
    store.recordings.save(make_session(), ada, Hold("it may be anyone", THEIRS, refresh=True))
    before = in_gallery(store), store.people.consents(ada)
    assert before == ([1], [CONSENT])
    (held,) = store.sessions.held()
    assert (held.number, held.person, held.identity, held.hold_reason) == (2, ada, None, "it may be anyone")

    store.sessions.approve(2)
    assert (in_gallery(store), store.sessions.held()) == ([2], [])
    assert store.people.has_consented(ada, THEIRS.wording)

    store.sessions.unapprove(2)
    assert (in_gallery(store), store.people.consents(ada)) == before
    store.sessions.approve(2)
    assert in_gallery(store) == [2]


def test_an_undone_approval_brings_back_only_what_it_set_aside(store):
    ada, _ = enrol(store, "Ada")
    store.sessions.set_excluded(store.recordings.save(make_session(), ada), True)
    store.sessions.approve(store.recordings.save(make_session(), ada, Hold("", refresh=True)))
    store.sessions.unapprove(3)
    assert in_gallery(store) == [1]


def test_only_what_is_held_is_approved_and_only_an_approval_is_undone(store):
    enrol(store, "Ada")
    for change, message in ((store.sessions.approve, "not held"), (store.sessions.unapprove, "no approval")):
        with pytest.raises(CuedIdError, match=message):
            change(1)


def test_a_claimed_identification_is_confirmed_by_its_approval(store):
    ada, _ = enrol(store, "Ada")
    store.sessions.hold(identify(store, {ada: 0.5}), Hold("undecided"), ada)
    assert in_gallery(store) == [1]
    store.sessions.approve(2)
    assert in_gallery(store) == [1, 2]
    store.sessions.unconfirm(2)
    assert (in_gallery(store), store.sessions.held()) == ([1], [])


def test_relabelling_moves_the_consent_and_drops_the_fresh_start(store):
    (ada, _), (bob, _) = enrol(store, "Ada"), enrol(store, "Bob")
    store.sessions.approve(store.recordings.save(make_session(), ada, Hold("", THEIRS, refresh=True)))
    store.sessions.relabel(3, bob)
    assert in_gallery(store) == [1, 2, 3]
    assert [store.people.has_consented(person, THEIRS.wording) for person in (ada, bob)] == [False, True]


def test_a_hold_survives_a_restore_names_nobody_in_a_file_and_goes_with_the_name(store, tmp_path):
    ada, _ = enrol(store, "Ada")
    store.recordings.save(make_session(), ada, Hold("it may be anyone", THEIRS))
    write_backup(store, tmp_path / "backup")
    write_session(store, 2, tmp_path / "held.cuedid")
    restored = Store(tmp_path / "restored")
    merge_backup(restored, tmp_path / "backup")
    assert restored.sessions.held() == store.sessions.held() != []
    assert read_session(tmp_path / "held.cuedid").player is None
    forget(store, ada)
    assert THEIRS.wording.encode() not in bytes_in(store.folder)


def test_what_another_store_adds_to_someone_here_waits_for_the_check(store, tmp_path):
    ada, _ = enrol(store, "Ada")
    station = Store(tmp_path / "station")
    merge_backup(station, store.folder)
    visits = [make_session(), make_session()]
    station.recordings.save(visits[0], ada)
    enrol(station, "Bob")
    assert merge_backup(store, station.folder).held == [visits[0].header.id]
    write_session(station, station.recordings.save(visits[1], ada), tmp_path / "visit.cuedid")
    assert import_session(store, tmp_path / "visit.cuedid").held == [visits[1].header.id]
    assert in_gallery(store) == [1, 3]
