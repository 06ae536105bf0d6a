import os
import stat
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Flaw, Header, Purpose, Result, Session
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.skeleton import LAYOUTS, Hit, Limb, SourceKind, Track
from cuedid_game.storage.session_file import read_session, write_session
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, SIMULATED, contents, enrol, make_session, make_track, make_trial

finite = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def sessions(draw):
    n_frames, layout = draw(st.integers(0, 6)), draw(st.sampled_from(list(LAYOUTS)))
    n_joints = LAYOUTS[layout].n_joints
    track = Track(
        times=np.sort(draw(arrays(float, n_frames, elements=st.floats(-1e12, 1e12)))),
        joints=draw(arrays(np.uint32, (n_frames, n_joints, 3))).view(np.float32),  # every NaN and infinity too
        states=draw(arrays(np.uint8, (n_frames, n_joints), elements=st.integers(0, 2))),
        tracking_ids=draw(arrays(np.uint64, n_frames)),
        floors=draw(arrays(float, (n_frames, 4))),
        signals=draw(arrays(bool, n_frames)),
        layout=layout,
    )
    trials = tuple(
        make_trial(
            index,
            cue=draw(st.text(max_size=5)),
            start_s=draw(finite),
            end_s=draw(finite),
            result=draw(st.sampled_from(Result)),
            flaw=draw(st.none() | st.sampled_from(Flaw)),
            hit=draw(st.none() | st.builds(Hit, st.sampled_from(Limb), st.tuples(finite, finite))),
            posterior=draw(st.none() | st.fixed_dictionaries({STRANGER: st.floats(0, 1)})),
            gains=draw(st.none() | st.dictionaries(st.text(max_size=3), finite, max_size=2)),
        )
        for index in range(draw(st.integers(0, 3)))
    )
    verdict = draw(st.none() | st.builds(Verdict, st.just(Outcome.STRANGER), st.none(), st.floats(0, 1)))
    header = Header(purpose=Purpose.IDENTIFICATION, source=draw(st.sampled_from(SourceKind)))
    return Session(header, track, trials, (), verdict, bool(verdict) or draw(st.booleans()))


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(sessions())
def test_any_session_comes_back_bit_for_bit(session):
    with tempfile.TemporaryDirectory() as folder:
        store, path = Store(folder), Path(folder, "session.cuedid")
        number = store.recordings.save(session)
        assert contents(store.recordings.load(number)) == contents(session)
        write_session(store, number, path)
        assert contents(read_session(path).session) == contents(session)


def test_a_session_longer_than_a_chunk_comes_back(store):
    session = make_session(n_trials=300)
    assert contents(store.recordings.load(store.recordings.save(session))) == contents(session)


def test_appends_add_up_and_a_trial_is_replaced_by_its_index(store):
    header, parts = make_session().header, [make_track(8), make_track(0), make_track(8, first=8)]
    store.recordings.begin(header)
    store.recordings.append(header.id, parts[0], [make_trial(0)])
    store.recordings.append(header.id, parts[1], [make_trial(0, flaw=Flaw.REDONE)])
    store.recordings.append(header.id, parts[2], [make_trial(1)])
    expected = Session(header, Track.join(parts), (make_trial(0, flaw=Flaw.REDONE), make_trial(1)))
    assert contents(store.recordings.load(header.id)) == contents(expected)
    info = store.sessions.info(header.id)
    assert (info.n_frames, info.n_trials, info.n_responses, info.duration_s) == (16, 2, 1, 3.75)


@pytest.mark.parametrize("times", [[9, np.nan], [9, np.inf], [10, 9], [1, 9]])
def test_times_that_could_not_be_replayed_are_refused_whole(store, times):
    header = make_session().header
    store.recordings.begin(header)
    store.recordings.append(header.id, make_track(8), [make_trial(0)])
    with pytest.raises(CuedIdError, match="clock"):
        store.recordings.append(header.id, replace(make_track(2), times=np.array(times, float)), [make_trial(1)])
    assert (len(store.recordings.load(1).track), len(store.recordings.load(1).trials)) == (8, 1)


def test_an_enrolment_resumes_where_it_stopped(store):
    ada = store.people.add("Ada", CONSENT).id
    header = make_session(plan=("cue0", "cue1", "cue2")).header
    store.recordings.begin(header, ada)
    store.recordings.append(header.id, make_track(8), [make_trial(0)])
    assert store.recordings.unfinished_enrolment(ada, SIMULATED).remaining() == ("cue1", "cue2")
    assert store.recordings.unfinished_enrolment(ada, SourceKind.KINECT) is None
    store.recordings.finish(header.id)
    assert store.recordings.unfinished_enrolment(ada, SIMULATED) is None


def test_a_number_is_never_used_again_nor_taken_for_an_id(store):
    store.recordings.save(make_session(id="2" + "a" * 31))
    store.recordings.save(make_session(id="2" + "a" * 30 + "b"))
    with pytest.raises(CuedIdError, match="2 sessions start with"):
        store.sessions.info("2aaa")
    store.sessions.delete(2)
    assert store.recordings.save(make_session()) == 3
    assert store.sessions.info("2AAA").number == 1
    for ref in ("2", "", "%%%%", "\udcff", "9" * 30):
        with pytest.raises(CuedIdError, match="no session"):
            store.sessions.info(ref)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX time zones")
def test_a_visit_is_the_local_day_of_the_recording(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-9")
        time.tzset()
        enrol(store, "Ada", started=datetime(2026, 3, 1, 20, tzinfo=UTC))
    time.tzset()
    assert set(store.galleries.responses(SIMULATED).visits) == {"2026-03-02"}


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_the_store_is_one_file_for_its_owner_alone(store):
    assert (store.people.all(), store.sessions.all(), len(store.galleries.responses(SIMULATED))) == ([], [], 0)
    assert not store.folder.exists()
    enrol(store, "Ada")
    assert list(store.folder.iterdir()) == [store.path]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (store.folder, store.path)] == [0o700, 0o600]
