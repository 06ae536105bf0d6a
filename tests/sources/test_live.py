"""A real second process, with a made-up device in it."""

from contextlib import closing
from functools import partial

import pytest

from cuedid_game.app.feed import Feed
from cuedid_game.skeleton import Frame, SourceKind
from cuedid_game.sources.live import PROCESSES, LiveSource, Worker
from cuedid_game.sources.source import Scene, SourceError, Trouble
from tests.figures import body
from tests.sources.clocks import ManualClock

N_FRAMES = 600  # far more than a pipe holds


def device(done):
    for number in range(N_FRAMES):
        yield Frame(number / 30, (body(),))
    done.set()
    while True:
        yield None


def broken():
    raise RuntimeError("no such luck")


def test_a_game_that_is_blocked_loses_no_frame_and_keeps_its_player():
    done, clock, trouble = PROCESSES.Event(), ManualClock(), Trouble("Silent")
    start = partial(Worker, partial(device, done))
    with closing(LiveSource(SourceKind.KINECT, start, trouble, trouble, clock)) as source:
        feed, frames = Feed(source), []
        assert done.wait(60)  # The device gets through all its frames while nobody reads them.
        while len(frames) < N_FRAMES:
            frames += feed.frames(0, Scene)
            clock.advance(20 if len(frames) == 8 else 0)
    assert frames[-1].time_s - frames[0].time_s == pytest.approx((N_FRAMES - 1) / 30)
    assert all(frame.bodies for frame in frames)
    assert feed.lock.player == 1


def test_an_error_in_the_process_is_passed_on():
    with closing(Worker(broken)) as worker, pytest.raises(SourceError, match="no such luck"):
        worker.receive(60)
