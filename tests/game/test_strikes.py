"""What counts as a spike or as flailing. Lengths are in body heights, and frames come at 30 Hz."""

import numpy as np
import pytest

from cuedid_game.game.attempt import find_flaw
from cuedid_game.game.records import Flaw
from cuedid_game.skeleton import Joint
from tests.figures import header, standing

SHIN = [Joint.KNEE_RIGHT, Joint.ANKLE_RIGHT, Joint.FOOT_RIGHT]


def kick(angles):
    """The right leg swings sideways about its hip, through some angles."""
    joints = np.tile(standing() / 1.75, (len(angles), 1, 1))
    hip = joints[0, Joint.HIP_RIGHT]
    lengths = hip[1] - joints[0, SHIN, 1]
    joints[:, SHIN] = hip + lengths[:, None] * np.stack([np.sin(angles), -np.cos(angles), 0 * angles], 1)[:, None]
    return joints


def flaws(joints):
    """As 0.1.0 judged the hit, which is how its sessions replay, and as it is judged now."""
    headers = header().model_copy(update={"version": "0.1.0"}), header()
    return tuple(find_flaw(joints, np.arange(len(joints)) / 30, 0, Joint.ANKLE_RIGHT, one) for one in headers)


def test_a_tracker_may_catch_up_with_a_kick_in_one_frame():
    assert flaws(kick(np.array([0] * 20 + [0.1, 0.2, 0.25, 0.25, 1.0]))) == (Flaw.SPIKE, None)


def test_a_leg_that_jumps_out_of_stillness_is_a_spike():
    assert flaws(kick(np.array([0] * 20 + [0.75]))) == (Flaw.SPIKE, Flaw.SPIKE)


def test_a_foot_that_leaves_its_leg_is_a_spike_even_in_a_kick():
    joints = kick(np.linspace(0, 0.8, 20))
    joints[-1, Joint.ANKLE_RIGHT, 0] += 0.4
    assert flaws(joints) == (Flaw.SPIKE, Flaw.SPIKE)


@pytest.mark.parametrize(("frame", "flaw"), [(10, Flaw.SPIKE), (27, None)], ids=["at rest", "in the kick"])
def test_one_wild_frame_is_forgiven_only_in_a_strike(frame, flaw):
    joints = kick(np.concatenate([np.zeros(20), np.linspace(0, 1, 12)]))
    joints[frame, Joint.HEAD, 2] += 0.3
    assert flaws(joints) == (Flaw.SPIKE, flaw)


@pytest.mark.parametrize(("n_swings", "flaw"), [(3.5, None), (5, Flaw.FLAILING)])
def test_a_wind_up_is_not_flailing_but_swinging_on_is(n_swings, flaw):
    angles = 0.5 - 0.5 * np.cos(np.linspace(0, n_swings * np.pi, round(12 * n_swings)))
    assert flaws(kick(angles)) == (Flaw.FLAILING, flaw)
