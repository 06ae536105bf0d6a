from cuedid_game.game.lock import BodyLock
from cuedid_game.skeleton import Frame
from tests.figures import body, standing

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
