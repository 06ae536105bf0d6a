from dataclasses import replace

import pytest

from cuedid_game.app.flows.replay import Replay, same_hits
from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.skeleton import Track
from tests.venue import visiting


@pytest.fixture(scope="module")
def session():
    return simulated_enrolment(13)


def test_a_replay_reaches_the_recorded_trials(session):
    assert Replay(session, {}).trials() == list(session.trials)


def test_the_hits_come_from_the_frames_and_not_from_the_record(session):
    frames = [session.track.frame(row) for row in range(len(session.track))]
    idle = Track.from_frames([replace(frames[0], time_s=frame.time_s) for frame in frames])
    assert not same_hits(Replay(replace(session, track=idle), {}).trials(), session.trials)


def test_pauses_skips_redos_and_lost_tracking_replay_from_the_store(tmp_path):
    with visiting(tmp_path) as visitor:
        visitor.room.enter(1)
        visitor.press("Ready?", "Enrol")
        visitor.type("Ada")
        visitor.press("May I", "I agree")
        for done, label in enumerate(["Skip", "Redo", "Pause"], 2):
            visitor.until(lambda view, done=done: view.hud and view.hud.done == done and view.flight)
            visitor.operate(label)
        visitor.until(lambda view: view.notice and view.notice.text == "Paused")
        visitor.operate("Resume")
        visitor.until(lambda view: view.flight)
        visitor.room.enter(1, day=2)
        visitor.press("Is this still", "Yes")
        visitor.page("Nice to meet you")
        session = visitor.store.recordings.load(1)
    assert [entry.command for entry in session.inputs] == ["skip", "redo", "pause", "resume"]
    assert Replay(session, {}).trials() == list(session.trials)


def test_pause_step_seek_and_speed(session):
    replay = Replay(session, {})
    replay.update(0.0)
    replay.speed = 2.0
    replay.update(0.1)
    assert replay.position_s == pytest.approx(0.2)
    replay.seek(0)
    replay.step(3)
    replay.update(5.0)
    assert (replay.paused, replay.position_s) == (True, session.track.times[3] - session.track.times[0])

    replay.seek(replay.marks[4][0] + 0.01)
    assert [replay.update(5.0) for _ in range(10)][-1].last_trial == session.trials[4]
    replay.seek(replay.marks[1][0] + 0.01)
    assert replay.update(5.0).last_trial == session.trials[1]
