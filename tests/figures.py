"""A figure of round numbers, 1.75 m tall and 3 m from the sensor, and ways to move it through a game."""

import numpy as np

from cuedid_game.app.study import read_cues
from cuedid_game.game.directors import Planned
from cuedid_game.game.protocol import PlayMode, Protocol
from cuedid_game.game.records import Header, Purpose
from cuedid_game.game.rules import Game
from cuedid_game.skeleton import Body, Frame, Joint, SourceKind

CUES = read_cues()
RIGHT_HAND = [Joint.WRIST_RIGHT, Joint.HAND_RIGHT, Joint.HAND_TIP_RIGHT, Joint.THUMB_RIGHT]

_SPINE = {0: -0.05, 1: 0.2, 20: 0.42, 2: 0.5, 3: 0.65}
_SIDES = {
    (4, 8): (0.18, 0.42), (5, 9): (0.2, 0.12), (6, 10): (0.2, -0.14), (7, 11): (0.2, -0.21), (21, 23): (0.2, -0.28),
    (22, 24): (0.18, -0.22), (12, 16): (0.08, -0.06), (13, 17): (0.1, -0.5), (14, 18): (0.1, -0.94),
    (15, 19): (0.1, -1),
}  # fmt: skip


def standing(x=0.0, z=3.0, scale=1.0):
    joints = np.zeros((25, 3))
    for joint, y in _SPINE.items():
        joints[joint, 1] = y
    for (left, right), (across, y) in _SIDES.items():
        joints[left, :2], joints[right, :2] = (-across, y), (across, y)
    return (joints + np.array([0, 1, 0])) * scale + (x, -1, z)


def body(joints=None, tracking_id=1):
    return Body.measured(tracking_id, standing() if joints is None else joints, np.full(25, 2))


def header(source=SourceKind.SIMULATED, mode=None, purpose=Purpose.ENROLMENT, plan=(), **protocol):
    return Header(
        purpose=purpose, source=source, cue_set=CUES, protocol=Protocol(**protocol), mode=mode or PlayMode(), plan=plan
    )


class Rig:
    """A game of planned cues, stepped at 30 Hz."""

    def __init__(self, plan=("swoop-right",), **settings):
        self.game = Game(header(plan=plan, **settings), Planned(plan))
        self.time_s, self.shaking = 0.0, []

    def step(self, joints=None, *, present=True, signal=True):
        self.time_s += 1 / 30
        joints = standing() if joints is None else joints.copy()
        joints[self.shaking, 0] += 0.2 * np.sin(15 * self.time_s)
        return self.game.step(Frame(self.time_s, (body(joints),) if present else (), signal=signal))

    def hold(self, seconds, joints=None, **options):
        for _ in range(round(seconds * 30)):
            self.step(joints, **options)

    def until_thrown(self):
        for _ in range(3000):
            if self.game.flight:
                return self.game.flight
            self.step()
        raise AssertionError("no asteroid was thrown")

    def until_over(self, pose=lambda time_s: None):
        while not self.game.over:
            assert self.time_s < 3600
            self.step(pose(self.time_s))

    def strike(self, after_s=1.3, taking_s=0.5):
        """Move the right hand smoothly to where the next asteroid is ``after_s`` into its flight."""
        flight, n_trials = self.until_thrown(), len(self.game.trials)
        reach = flight.position(flight.start_s + after_s) - standing()[Joint.HAND_RIGHT]
        while len(self.game.trials) == n_trials:
            share = np.clip((self.time_s - flight.start_s - after_s) / taking_s + 1, 0, 1)
            joints = standing()
            joints[RIGHT_HAND] += reach * share**2 * (3 - 2 * share)
            self.step(joints)
        return self.game.trials[-1]
