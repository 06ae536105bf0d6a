import numpy as np
import pytest

from cuedid_game.app.live_session import LiveSession
from cuedid_game.app.study import read_cues
from cuedid_game.game.arcade.round import Round
from cuedid_game.game.arcade.waves import AsteroidKind
from cuedid_game.game.directors import Planned
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Header, Purpose
from cuedid_game.skeleton import Joint, project
from cuedid_game.sources.pointer import PointerSource
from cuedid_game.sources.source import Scene
from tests.sources.clocks import ManualClock


class Mouse:
    def __init__(self):
        self.clock = ManualClock()
        self.source = PointerSource(self.clock)

    def hold(self, pointer, n_frames=15, mode=None):
        for _ in range(n_frames):
            self.clock.advance(1 / 60)
            frame = self.source.poll(Scene(mode=mode, pointer=pointer))
        return frame


@pytest.mark.parametrize(
    ("pointer", "mode", "joint"),
    [
        ((0.25, 0.2), None, Joint.HAND_RIGHT),
        ((-0.6, 0.5), None, Joint.HAND_LEFT),
        ((0.25, -0.3), None, Joint.ANKLE_RIGHT),
        ((-0.25, -0.3), None, Joint.ANKLE_LEFT),
        ((0.25, -0.3), PlayMode(posture="seated"), Joint.HAND_RIGHT),
        ((0.25, 0.2), PlayMode(arms="left"), Joint.HAND_LEFT),
    ],
)
def test_the_nearest_limb_in_play_is_exactly_under_the_pointer(pointer, mode, joint):
    joints = Mouse().hold(pointer, mode=mode).bodies[0].joints
    assert project(joints[joint]) == pytest.approx(pointer, abs=1e-6)


@pytest.mark.parametrize("pointer", [None, (0.02, 0.05)])
def test_the_puppet_rests_when_the_pointer_is_on_it_or_away(pointer):
    mouse = Mouse()
    rest = mouse.hold(None).bodies[0].joints
    mouse.hold((0.3, 0.3))
    assert np.array_equal(mouse.hold(pointer).bodies[0].joints, rest)


def test_no_frame_comes_until_time_has_passed():
    mouse = Mouse()
    mouse.hold(None)
    assert mouse.source.poll(Scene()) is None


def test_a_mouse_can_hit_every_cue():
    mouse, cues, pointer = Mouse(), read_cues(), np.zeros(2)
    plan = tuple(cue.id for cue in cues.cue)
    play = LiveSession(Header(purpose=Purpose.ENROLMENT, source="pointer", cue_set=cues, plan=plan), Planned(plan))
    while not play.game.over:
        frame = mouse.hold(tuple(pointer), 1)
        play.step(frame, player=1)
        flight = play.game.flight
        chasing = flight and frame.time_s > flight.start_s + 0.3
        pointer += 0.15 * ((project(flight.position(frame.time_s)) if chasing else 0) - pointer)
    assert tuple(trial.cue for trial in play.game.trials if trial.usable) == plan


def test_a_mouse_can_win_the_arcade_round():
    mouse, pointer = Mouse(), np.zeros(2)
    round_ = Round(Header(purpose=Purpose.PLAY, source="pointer"), seed=1)
    while not round_.over:
        mouse.clock.advance(1 / 60)
        frame = mouse.hold(tuple(pointer), 1)
        round_.step(frame)
        wanted = [one for one in round_.asteroids if one.kind != AsteroidKind.MINE and one.meet_s < frame.time_s + 0.5]
        pair = sorted(wanted, key=lambda one: one.meet_s)[:2]
        aim = pair and pair[int(frame.time_s / 0.15) % 2 if len(pair) == 2 and pair[0].twin == pair[1].id else 0]
        pointer += 0.5 * ((project(aim.flight.position(frame.time_s)) if aim else 0) - pointer)
    assert round_.is_won
    assert {fate.asteroid.kind for fate in round_.fates if fate.is_cleared} == set(AsteroidKind)


def test_the_puppets_time_stands_still_while_the_window_is_dragged():
    mouse = Mouse()
    before = mouse.hold(None)
    mouse.clock.advance(5)
    assert mouse.hold(None, 1).time_s == pytest.approx(before.time_s + 0.1)
