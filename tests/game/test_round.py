from itertools import pairwise, product

import numpy as np
import pytest

from cuedid_game.game.arcade.round import FULL_SHIELD, N_RANKS, Ending, Round, RoundScore, rank_of
from cuedid_game.game.arcade.waves import (
    EASIEST,
    FIRST_DIFFICULTY,
    HARDEST,
    LEG_REST_S,
    ROUND_S,
    WAVE_S,
    AsteroidKind,
)
from cuedid_game.game.body import ARM_LENGTH
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.game.records import Camera, Command, Purpose
from cuedid_game.game.rules import PATIENCE_S, SHOULDER_OFFSET, Wait
from cuedid_game.skeleton import Frame, Joint, Limb, SourceKind, project
from tests.figures import Rig, body, header, standing

ENDS = {
    Limb.LEFT_ARM: Joint.HAND_LEFT,
    Limb.RIGHT_ARM: Joint.HAND_RIGHT,
    Limb.LEFT_LEG: Joint.FOOT_LEFT,
    Limb.RIGHT_LEG: Joint.FOOT_RIGHT,
}
TIPS = ENDS | {Limb.LEFT_ARM: Joint.HAND_TIP_LEFT, Limb.RIGHT_ARM: Joint.HAND_TIP_RIGHT}
LEGS = (Limb.LEFT_LEG, Limb.RIGHT_LEG)


class Ace:
    """A figure that touches each asteroid where it was aimed and ducks each mine, unless it ``ignores`` it."""

    def __init__(self, seed=0, difficulty=None, ignores=lambda asteroid: False, camera=None, hidden=(), **settings):
        setting = header(purpose=Purpose.PLAY, **settings).model_copy(update={"camera": camera or Camera()})
        self.round = Round(setting, seed, difficulty)
        self.time_s, self.ignores, self.hidden, self.thrown, self.most_at_once = 0.0, ignores, list(hidden), {}, 0

    def step(self, present=True):
        self.time_s += 0.1
        joints = standing()
        joints[self.hidden] = np.nan
        for asteroid in self.round.asteroids:
            self.thrown[asteroid.id] = asteroid
            if self.ignores(asteroid):
                continue
            if asteroid.limb is None:
                joints[Joint.HEAD, 0] -= 0.25 * np.sign(asteroid.flight.origin_m[0])
            elif asteroid.kind != AsteroidKind.MINE and abs(asteroid.meet_s - self.time_s) < 0.11:
                joint = (TIPS if asteroid.id % 2 else ENDS)[asteroid.limb]
                joints[joint] = asteroid.flight.position(self.time_s)
        self.round.step(Frame(self.time_s, (body(joints),) if present else ()))
        self.most_at_once = max(self.most_at_once, len(self.round.asteroids))

    def until(self, condition=lambda game: False, **options):
        while not (self.round.over or condition(self.round)):
            assert self.time_s < 600
            self.step(**options)
        return self.round


def endings(game, kind):
    return {fate.ending for fate in game.fates if fate.asteroid.kind == kind}


@pytest.fixture(scope="module")
def flawless():
    ace = Ace()
    ace.until()
    return ace


def test_a_flawless_round_lasts_two_minutes_and_earns_everything(flawless):
    game = flawless.round
    assert flawless.time_s == pytest.approx(120, abs=0.3)
    assert (game.is_won, game.stars, game.shield, game.perfect_waves) == (True, 3, FULL_SHIELD, set(range(5)))
    assert game.score.n_hits == game.score.n_thrown == game.score.best_streak
    assert game.score.points == sum(fate.points for fate in game.fates) + 5000
    assert {asteroid.kind for asteroid in flawless.thrown.values()} == set(AsteroidKind)
    assert flawless.most_at_once >= 4
    assert game.difficulty > FIRST_DIFFICULTY + 2


def test_waves_quicken(flawless):
    waves = [[a for a in flawless.thrown.values() if a.meet_s // WAVE_S == wave] for wave in range(5)]
    approaches = [np.median([a.meet_s - a.flight.start_s for a in wave]) for wave in waves]
    assert approaches == sorted(approaches, reverse=True)
    assert len(waves[4]) > 1.5 * len(waves[0])


def test_a_combo_multiplies_every_fifth_hit_and_a_miss_ends_it():
    game = Ace(ignores=lambda asteroid: asteroid.id == 11).until(lambda game: len(game.fates) == 13)
    assert [fate.points for fate in game.fates] == [100] * 5 + [200] * 5 + [300, 0, 100]
    assert (game.score.streak, game.score.best_streak, game.shield) == (1, 11, FULL_SHIELD - 1)


def test_the_seed_decides_the_round():
    first, again, other = (Ace(seed).until(lambda game: game.clock_s > 12).fates for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("seed", range(3))
def test_standing_still_scores_nothing_and_soon_loses(seed):
    game = Ace(seed, ignores=lambda asteroid: True).until()
    assert (game.is_lost, game.stars, game.score.points, game.asteroids) == (True, 0, 0, ())
    assert game.clock_s < 30
    assert game.difficulty < FIRST_DIFFICULTY


def test_ice_splits_in_two_only_when_it_is_hit(flawless):
    kinds = [asteroid.kind for asteroid in flawless.thrown.values()]
    assert kinds.count(AsteroidKind.SHARD) == 2 * kinds.count(AsteroidKind.ICE)
    game = Ace(ignores=lambda asteroid: asteroid.kind == AsteroidKind.ICE).until(lambda game: game.wave == 2)
    assert (endings(game, AsteroidKind.ICE), endings(game, AsteroidKind.SHARD)) == ({Ending.MISSED}, set())


def test_twins_need_both_hands_and_a_mine_hurts_whoever_stays_put():
    def ignores(asteroid):
        return asteroid.kind == AsteroidKind.MINE or (asteroid.twin is not None and asteroid.limb == Limb.LEFT_ARM)

    ace = Ace(ignores=ignores)
    game = ace.until(lambda game: endings(game, AsteroidKind.TWIN))
    assert (endings(game, AsteroidKind.TWIN), game.shield) == ({Ending.MISSED}, FULL_SHIELD - 1)
    shield = ace.until(lambda game: game.wave == 3).shield
    ace.until(lambda game: endings(game, AsteroidKind.MINE))
    assert (endings(game, AsteroidKind.MINE), game.shield) == ({Ending.STRUCK}, shield - 2)


@pytest.mark.parametrize(
    "mode",
    [
        PlayMode(posture=posture, arms=arms, slow=arms == Arms.LEFT)
        for posture, arms in product(Posture, Arms)
        if (posture, arms) != (Posture.UPPER_BODY, Arms.RIGHT)
    ],
    ids=lambda mode: mode.key or "standing",
)
def test_every_mode_gets_a_whole_round_within_safe_reach(mode):
    ace = Ace(difficulty=HARDEST, mode=mode)
    game = ace.until()
    assert game.is_won
    assert game.score.n_hits == game.score.n_thrown > 80
    assert {asteroid.kind for asteroid in ace.thrown.values()} == set(AsteroidKind)
    assert {asteroid.limb for asteroid in ace.thrown.values()} == {*mode.limbs, None}
    for asteroid in ace.thrown.values():
        place = asteroid.flight.position(asteroid.meet_s)
        x, y = game.stance.to_body(place)
        if asteroid.limb in LEGS:
            assert place[1] < standing()[Joint.KNEE_LEFT, 1]
        elif asteroid.limb:
            shoulder = SHOULDER_OFFSET * (1 if asteroid.limb == Limb.RIGHT_ARM else -1)
            assert np.hypot(x - shoulder, y) < 1.03 * ARM_LENGTH
    kicks = sorted(asteroid.meet_s for asteroid in ace.thrown.values() if asteroid.limb in LEGS)
    assert all(later - earlier >= LEG_REST_S for earlier, later in pairwise(kicks))


def test_a_mouse_is_never_asked_for_two_hands_or_to_move_its_head():
    ace = Ace(source=SourceKind.POINTER)
    game = ace.until()
    assert game.score.n_hits == game.score.n_thrown
    assert all(asteroid.limb for asteroid in ace.thrown.values())
    assert all(ace.thrown[a.twin].limb == a.limb for a in ace.thrown.values() if a.twin is not None)


def test_nothing_is_aimed_where_the_sensor_cannot_see():
    ace = Ace(camera=Camera(half_width=0.5, half_height=0.2))
    ace.until(lambda game: game.wave == 2)
    aims = np.array([project(asteroid.flight.position(asteroid.meet_s)) for asteroid in ace.thrown.values()])
    assert len(aims) > 25
    assert (np.abs(aims) < (0.5, 0.2)).all()

    behind_a_table = Ace(hidden=[14, 15, 18, 19])
    behind_a_table.until(lambda game: game.wave == 1)
    assert {asteroid.limb for asteroid in behind_a_table.thrown.values()} == {Limb.LEFT_ARM, Limb.RIGHT_ARM}

    cramped = Ace(camera=Camera(half_width=0.1)).until()
    assert (cramped.wait, cramped.abandoned, cramped.shield) == (Wait.OUT_OF_VIEW, True, FULL_SHIELD)


def test_a_pause_or_lost_tracking_stops_the_clock_and_costs_nothing():
    ace = Ace()
    game = ace.until(lambda game: len(game.asteroids) == 2)
    ace.step(present=False)
    assert (game.wait, len(game.asteroids)) == (None, 2)
    game.command(Command.PAUSE)
    clock_s = ace.until(lambda game: game.wait == Wait.PAUSED and game.waited_s > 2 * PATIENCE_S).clock_s
    game.command(Command.RESUME)
    ace.until(lambda game: game.wait == Wait.LOST and game.waited_s > 5, present=False)
    assert (game.clock_s, game.asteroids, game.over) == (clock_s, (), False)
    ace.until(lambda game: game.wave == 1)
    assert game.score.n_hits == game.score.n_thrown > 10
    assert ace.until(present=False).abandoned
    assert game.clock_s < ROUND_S


def test_the_cued_asteroids_before_a_round_count():
    rig = Rig(["swoop-right"] * 2)
    rig.strike(), rig.strike()
    assert RoundScore.opened_by(rig.game.trials) == RoundScore(rig.game.score.points, 2, 2, 2, 2)


def test_ranks_span_the_difficulties():
    assert [rank_of(difficulty)[0] for difficulty in (EASIEST, FIRST_DIFFICULTY, HARDEST)] == [0, 1, N_RANKS - 1]
