from itertools import groupby

import numpy as np
import pytest

from cuedid_game.game.lock import BodyLock, Crowd, GuessFilter
from cuedid_game.game.records import Camera
from cuedid_game.skeleton import Body, Frame, Tracking
from tests.figures import RIGHT_HAND, body, standing
from tests.real_data import real_data

PLAYER, BYSTANDER = body(tracking_id=7), body(standing(x=1.2), tracking_id=3)


def follow(*frames, hold=True):
    """The tracking ids let through and the player's number, on each of some (time, bodies)."""
    lock = BodyLock()
    return [
        ([seen.tracking_id for seen in lock.follow(Frame(time_s, bodies), hold=hold).bodies], lock.player)
        for time_s, bodies in frames
    ]


def test_the_middle_body_is_the_player_and_the_rest_are_dropped():
    assert follow((0, (BYSTANDER, PLAYER))) == [([7], 1)]


def test_a_bystander_does_not_fill_a_short_gap():
    assert follow((0, (PLAYER,)), (0.3, (BYSTANDER,)), (0.6, (BYSTANDER, PLAYER))) == [([7], 1), ([], 1), ([7], 1)]


def test_after_a_long_gap_even_the_same_id_may_be_someone_else():
    assert follow((0, (PLAYER,)), (2, ()), (3, (PLAYER,))) == [([7], 1), ([], None), ([7], 2)]


def test_an_id_that_leaps_to_another_place_or_size_is_another_player():
    for other in (standing(x=0.9), standing(scale=0.8)):
        assert follow((0, (PLAYER,)), (0.033, (body(other, 7),)))[1] == ([7], 2)


def test_someone_in_the_middle_takes_over_in_a_menu_but_not_in_a_game():
    frames = (0, (BYSTANDER,)), (0.033, (BYSTANDER, PLAYER))
    assert follow(*frames, hold=False)[1] == ([7], 2)
    assert follow(*frames, hold=True)[1] == ([3], 1)


class Room:
    """Bodies, each given as its joints at a time, before a lock."""

    def __init__(self):
        self.lock, self.time_s = BodyLock(), 0.0

    def run(self, seconds, *, hold=False, cued=False, **bodies):
        """The names that held the lock, in order."""
        names, holders = {sum(map(ord, name)): name for name in bodies}, []
        for step in range(round(30 * seconds)):
            self.time_s += 1 / 30
            seen = tuple(body(bodies[name](step / 30), number) for number, name in names.items())
            frame = self.lock.follow(Frame(self.time_s, seen), hold=hold, cued=cued)
            holders += [names[one.tracking_id] for one in frame.bodies]
        return [name for name, _ in groupby(holders)]


def still(x=0.0, z=3.0):
    return lambda time_s: standing(x, z)


def striking(x):
    def joints(time_s):
        joints = standing(x)
        joints[RIGHT_HAND] += np.sin(1.5 * time_s) ** 2 * np.array([0.5, 0.5, 0])
        return joints

    return joints


def walking(start, end, z=3.0):
    return lambda time_s: standing(np.interp(time_s, (0, abs(end - start)), (start, end)), z)


def coat_stand(time_s):
    """A tracker flings the arms of what is no person from place to place."""
    joints = standing()
    joints[RIGHT_HAND, 1] += 0.5 * (int(time_s) % 2)
    return joints


@pytest.mark.parametrize("thing", [still(), coat_stand], ids=["dummy", "coat stand"])
def test_furniture_gives_way_to_whoever_steps_up_and_never_gets_the_game_back(thing):
    room = Room()
    room.run(10, thing=thing)
    assert room.run(3, thing=thing, ada=walking(1.3, 0.4)) == ["thing", "ada"]
    assert room.lock.took_over
    assert room.run(30, thing=thing, ada=still(0.4)) == ["ada"]
    assert room.run(5, thing=thing) == []


def test_someone_who_ignores_the_asteroids_gives_way_to_someone_who_plays():
    room = Room()
    room.run(3, idler=walking(-1, 0))
    assert room.run(4, idler=still(), ada=striking(0.6)) == ["idler"]
    assert room.run(6, cued=True, idler=still(), ada=striking(0.6)) == ["idler", "ada"]
    assert room.run(5, idler=still(), ada=still(0.6)) == ["ada"]


def test_neither_a_passer_by_nor_a_bystander_who_waves_takes_over():
    room = Room()
    room.run(3, ada=walking(1, 0.3))
    assert room.run(3, ada=still(0.3), passer=walking(-1.6, 1.6, z=1.8)) == ["ada"]
    assert room.run(20, ada=still(0.3), fan=striking(-1.0)) == ["ada"]
    assert room.run(20, hold=True, cued=True, ada=still(0.3), fan=striking(-0.4)) == ["ada"]


def test_only_those_who_walk_are_walking():
    crowd = Crowd()
    for time_s in np.arange(30) / 30:
        poses = still(), coat_stand, striking(1), walking(-1, 1)
        crowd.watch(Frame(time_s, tuple(body(pose(time_s), number) for number, pose in enumerate(poses, 1))))
    assert [crowd.is_walking(number) for number in range(1, 6)] == [False, False, False, True, False]


def test_shoulders_thrown_back_in_a_kick_are_not_someone_else():
    kicking = standing()
    kicking[[2, 3, 4, 8, 20], 2] += 0.6
    assert follow((0, (PLAYER,)), (0.033, (body(kicking, 7),)))[1] == ([7], 1)


def unseen_after(*frames):
    """The joints that are unseen in the last of some (time, joints, inferred joints)."""
    guesses = GuessFilter()
    for time_s, joints, inferred in frames:
        states = np.where(np.isin(range(25), inferred), Tracking.INFERRED, Tracking.TRACKED)
        (seen,) = guesses.apply(Frame(time_s, (Body.measured(1, joints, states),)), Camera()).bodies
    assert np.array_equal(np.isnan(seen.joints[:, 0]), seen.states == Tracking.UNSEEN)
    return np.flatnonzero(seen.states == Tracking.UNSEEN).tolist()


def test_a_guess_outside_the_view_is_unseen_at_once():
    close = standing(z=1.3)
    assert unseen_after((0, close, []), (0.03, close, [7, 14, 15])) == [14, 15]


def test_a_guess_inside_the_view_is_kept_unless_it_is_a_leg_that_stays_hidden():
    frames = [(0, standing(), []), (0.3, standing(), [0, 7, 14]), (0.6, standing(), [0, 7, 14])]
    assert (unseen_after(*frames[:2]), unseen_after(*frames)) == ([], [14])


def test_a_real_kinects_guessed_legs_never_reach_the_rules():
    rows = np.genfromtxt(real_data("exports/legs-out-of-view.csv"), delimiter=",")
    guesses, lock, n_guessed, n_kept = GuessFilter(), BodyLock(), 0, 0
    for ticks, joints in zip(rows[:, 0], rows[:, 1:101].reshape(-1, 25, 4), strict=True):
        frame = Frame(ticks / 1e7, (Body.measured(1, joints[:, :3], joints[:, 3]),))
        (seen,) = guesses.apply(lock.follow(frame), Camera()).bodies
        n_guessed += (joints[[14, 18], 3] == Tracking.INFERRED).sum()
        n_kept += (seen.states[[14, 18]] == Tracking.INFERRED).sum()
    assert n_guessed > 700
    assert n_kept < 0.05 * n_guessed
    assert lock.player == 1
