import numpy as np
import pytest

from cuedid_game.skeleton import Joint
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.simulated.sensor import Sensor
from cuedid_game.sources.simulated.walkers import SimulatedWalkers, simulated_walk
from cuedid_game.sources.source import Scene

EXACT = Sensor(noise=0)


def test_a_walker_has_the_players_body():
    walking = simulated_walk(5, 0, sensor=EXACT).joints[10]
    standing = SimulatedPlayer(5, 0, sensor=EXACT).poll(Scene()).bodies[0].joints
    thighs = [np.linalg.norm(joints[Joint.HIP_LEFT] - joints[Joint.KNEE_LEFT]) for joints in (walking, standing)]
    assert thighs[0] == pytest.approx(thighs[1], abs=1e-5)


def test_a_walk_crosses_the_view_on_feet_that_do_not_slide():
    clip = simulated_walk(5, 0, heading_deg=90, sensor=EXACT)
    across = clip.joints[..., 0]
    assert 0.9 < (across[0, 0] - across[-1, 0]) / clip.duration_s < 1.7
    assert 0.5 < (np.abs(np.diff(across[:, Joint.ANKLE_LEFT])) < 1e-6).mean() < 0.7


def test_walkers_overlap_and_come_back_with_new_ids():
    walkers, in_view = SimulatedWalkers([4, 5, 6], day=0, rounds=2, every_s=1), []
    while not walkers.exhausted:
        in_view.append([body.tracking_id for body in walkers.poll(Scene()).bodies])
    assert [walkers.seed_of(number) for number in sorted(set().union(*in_view))] == [4, 5, 6, 4, 5, 6]
    assert max(map(len, in_view)) == 3
    assert all(len({walkers.seed_of(number) for number in ids}) == len(ids) for ids in in_view)
