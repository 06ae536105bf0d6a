import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuedid_game.game.attempt import first_contact
from cuedid_game.game.cues import Flight

HOVERING = Flight(0, 9, (0, 0, 2), (0, 0, 0), (0, 0, 0), radius_m=0.1)


def contact(before, after, flight=HOVERING):
    return first_contact(flight, np.array(before, float), np.array(after, float), 0.0, 1.0)


def test_a_fast_hand_cannot_pass_through():
    assert contact([[-0.5, 0, 2]], [[0.5, 0, 2]]).time_s == pytest.approx(0.4)


def test_a_fast_asteroid_cannot_pass_through():
    flight = Flight(0, 9, (-0.5, 0, 2), (1, 0, 0), (0, 0, 0), radius_m=0.1)
    assert contact([[0, 0, 2]], [[0, 0, 2]], flight).time_s == pytest.approx(0.4)


def test_a_near_miss_is_a_miss():
    assert contact([[-0.5, 0.101, 2]], [[0.5, 0.101, 2]]) is None


def test_the_hit_is_on_the_screen_so_depth_only_changes_the_scale():
    assert contact([[0.04, 0, 1]], [[0.04, 0, 1]])
    assert contact([[0.06, 0, 1]], [[0.06, 0, 1]]) is None


def test_the_first_joint_to_arrive_has_the_hit():
    assert contact([[-0.9, 0, 2], [0.3, 0, 2]], [[0, 0, 2], [0, 0, 2]]).joint == 1


def test_an_unseen_joint_cannot_hit_but_one_that_reappears_can():
    assert contact([[0, 0, 2]], [[np.nan] * 3]) is None
    assert contact([[np.nan] * 3], [[0, 0, 2]])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.floats(-0.5, 0.5), min_size=4, max_size=4))
def test_the_sweep_agrees_with_looking_a_thousand_times(ends):
    before, after = [[*ends[:2], 2]], [[*ends[2:], 2]]
    distances = np.linalg.norm(np.linspace(ends[:2], ends[2:], 1001), axis=1)
    found = contact(before, after)
    if distances.min() < 0.099:
        assert found.time_s <= np.argmax(distances < 0.099) / 1000
    if found:
        assert distances[round(found.time_s * 1000)] < 0.102
