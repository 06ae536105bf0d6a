from dataclasses import replace

import numpy as np

from cuedid_game.game.protocol import PlayMode, Posture
from cuedid_game.game.records import Flaw, Purpose, Result
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.backup import write_backup
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.sessions import Hold
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, SIMULATED, enrol, identify, make_session, make_track, make_trial


def in_gallery(store):
    gallery = store.galleries.responses(SIMULATED)
    return dict(zip(gallery.sessions, gallery.people, strict=True))


def ids(store):
    return [info.id for info in store.sessions.all()]


def test_the_gallery_holds_the_usable_responses_as_the_session_cuts_them(store):
    ada = store.people.add("Ada", CONSENT).id
    trials = (
        make_trial(0),
        make_trial(1, result=Result.MISS),
        make_trial(2, flaw=Flaw.SPIKE),
        make_trial(3),
        make_trial(9),  # beyond the last frame
    )
    session = replace(make_session(n_trials=4, mode=PlayMode(posture=Posture.SEATED)), trials=trials)
    store.recordings.save(session, ada)
    gallery = store.galleries.responses(SIMULATED)
    assert (list(gallery.cues), list(gallery.people)) == (["cue0@1", "cue3@1"], [ada, ada])
    for clip, trial in zip(gallery.clips, [trials[0], trials[3]], strict=True):
        expected = session.response(trial)
        assert np.array_equal(clip.joints, expected.joints)
        assert (len(clip), clip.hit, clip.floor, clip.mode) == (5, trial.hit, expected.floor, "seated")


def test_a_response_may_span_two_appends(store):
    header = make_session().header
    store.recordings.begin(header, store.people.add("Ada", CONSENT).id)
    store.recordings.append(header.id, make_track(4))
    store.recordings.append(header.id, make_track(4, first=4), [make_trial(0)])
    assert store.galleries.responses(SIMULATED).clips[0].times.tolist() == [0.5, 0.75, 1.0, 1.25, 1.5]


def test_sources_and_walks_have_galleries_of_their_own(store):
    ada, enrolment = enrol(store, "Ada")
    store.recordings.save(make_session(Purpose.IMPORT, 1, source=SourceKind.KINECT), ada)
    store.recordings.save(make_session(Purpose.IMPORT, 1))
    store.recordings.save(replace(make_session(Purpose.WALK, 2), trials=()), ada)
    assert in_gallery(store) == {enrolment: ada}
    assert len(store.galleries.responses(SourceKind.KINECT)) == 1
    assert store.galleries.has(SourceKind.KINECT) and not store.galleries.has(SourceKind.WEBCAM)
    assert [len(clip) for clip in store.galleries.walks(SIMULATED).clips] == [16]


def test_only_a_confirmation_adds_a_visit_and_it_can_be_undone(store):
    ada, enrolment = enrol(store, "Ada")
    visit = identify(store, {ada: 1.0}, named=ada)
    store.sessions.set_truth(visit, ada)
    assert in_gallery(store) == {enrolment: ada}
    store.sessions.confirm(visit, ada)
    assert in_gallery(store) == {enrolment: ada, visit: ada}
    assert list(store.galleries.clips(store.galleries.entries(SIMULATED)[1:]).sessions) == [visit, visit]
    store.sessions.unconfirm(visit)
    assert in_gallery(store) == {enrolment: ada}


def test_the_operators_truth_keeps_a_false_confirmation_out(store):
    ada, enrolment = enrol(store, "Ada")
    visit = identify(store, {ada: 1.0}, named=ada)
    store.sessions.set_truth(visit, STRANGER)
    store.sessions.confirm(visit, ada)
    assert in_gallery(store) == {enrolment: ada}


def test_a_refreshed_enrolment_sets_only_that_persons_older_games_aside(store):
    (ada, old), (bob, bobs) = enrol(store, "Ada"), enrol(store, "Bob")
    store.recordings.save(make_session(Purpose.WALK), ada)
    fresh = make_session()
    store.recordings.save(fresh, ada)
    assert store.sessions.retire_visits(ada, SIMULATED, fresh.header.id) == 1
    assert in_gallery(store) == {bobs: bob, fresh.header.id: ada}
    store.sessions.set_excluded(old, False)
    assert old in in_gallery(store)


def test_the_revision_moves_with_the_gallery_and_only_with_it(store):
    (ada, enrolment), (bob, _) = enrol(store, "Ada"), enrol(store, "Bob")
    watcher = Store(store.folder)
    before = watcher.galleries.revision()
    visit = identify(store, {ada: 1.0}, named=ada)
    store.people.record_score(ada, 5)
    store.set_setting("source", "pointer")
    assert watcher.galleries.revision() == before
    for change in (
        lambda: store.sessions.confirm(visit, ada),
        lambda: store.sessions.relabel(visit, bob),
        lambda: store.sessions.unconfirm(visit),
        lambda: store.recordings.append(enrolment, make_track(0), [make_trial(0, flaw=Flaw.REDONE)]),
        lambda: store.recordings.save(replace(make_session(Purpose.WALK), trials=()), ada),
        lambda: store.sessions.hold(enrolment, Hold("in doubt")),
        lambda: store.sessions.approve(enrolment),
        lambda: store.people.rename(ada, "Ada L"),
        lambda: store.sessions.delete(enrolment),
        lambda: forget(store, ada),
    ):
        change()
        assert watcher.galleries.revision() > before
        before = watcher.galleries.revision()


def test_blobs_last_until_their_session_or_the_model_changes(store):
    (ada, _), (_, bobs) = enrol(store, "Ada"), enrol(store, "Bob")
    store.recordings.save(make_session(Purpose.WALK), ada)
    hers, his = store.galleries.entries(SIMULATED)
    store.derived.write("game 1", {hers: b"hers", his: b"his"})
    store.derived.write("walk 1", dict.fromkeys(store.galleries.entries(SIMULATED, walks=True), b"walk"))
    assert store.derived.read("game 1", ids(store)) == {hers.id: b"hers", his.id: b"his"}

    store.recordings.append(bobs, make_track(8, first=24), [make_trial(3)])
    store.derived.write("game 1", {his: b"made before the session grew"})
    assert store.derived.read("game 1", ids(store)) == {hers.id: b"hers"}

    store.derived.write("game 2", {store.galleries.entries(SIMULATED)[1]: b"new"})
    assert [store.derived.read(key, ids(store)) for key in ("game 1", "game 2")] == [{}, {his.id: b"new"}]
    assert list(store.derived.read("walk 1", ids(store)).values()) == [b"walk"]


def test_a_blob_is_in_no_backup_goes_with_its_person_and_is_missing_once_damaged(store, tmp_path):
    (ada, _), _ = enrol(store, "Ada"), enrol(store, "Bob")
    hers, his = store.galleries.entries(SIMULATED)
    store.derived.write("key", {hers: b"features of Ada" * 1000, his: b"features of Bob"})
    write_backup(store, tmp_path / "backup")
    assert b"features of" not in (tmp_path / "backup").read_bytes()
    forget(store, ada)
    assert b"features of Ada" not in store.path.read_bytes()
    store.path.write_bytes(store.path.read_bytes().replace(b"features of Bob", b"features of Rob"))
    assert store.derived.read("key", ids(store)) == {}
