"""What a round throws: the kinds of asteroid, the five waves, and paths that stay within easy reach.

Places are (outwards, up) from the point between the shoulders, in body heights.
"""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import count

import numpy as np

from cuedid_game.game.body import Stance
from cuedid_game.game.cues import SLOW_SPEED, STAGE_HALF_WIDTH, STAGE_TOP, Flight
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.rules import SHOULDER_OFFSET
from cuedid_game.skeleton import Limb


class AsteroidKind(StrEnum):
    ROCK = "rock"
    ICE = "ice"  # splits into two shards
    SHARD = "shard"
    TWIN = "twin"  # one of two, to be hit together
    MINE = "mine"  # to be dodged
    HEART = "heart"  # mends the shield


@dataclass(frozen=True)
class Asteroid:
    """At ``meet_s`` it passes the place that it was aimed at, for ``limb`` or, if that is None, for the head.

    ``twin`` is the id of the asteroid that must be hit together with it.
    """

    id: int
    kind: AsteroidKind
    flight: Flight
    meet_s: float
    limb: Limb | None
    twin: int | None = None


@dataclass(frozen=True)
class Wave:
    """A stretch of the round, `WAVE_S` long, and of its music.

    At `FIRST_DIFFICULTY`, throws arrive ``gap_beats`` apart and take ``approach_s`` to come within reach.
    ``opens_with`` is its first throw, and ``mix`` the bag from which the others are drawn.
    """

    n_bars: int
    gap_beats: float
    approach_s: float
    opens_with: AsteroidKind
    mix: Mapping[AsteroidKind, int]

    @property
    def beat_s(self) -> float:
        return WAVE_S / (4 * self.n_bars)


_ROCK, _ICE, _SHARD, _TWIN, _MINE, _HEART = AsteroidKind

WAVE_S = 24.0
WAVES = (
    Wave(10, 2.5, 1.7, _ROCK, {_ROCK: 1}),
    Wave(11, 2.5, 1.6, _ICE, {_ROCK: 7, _ICE: 2, _HEART: 1}),
    Wave(12, 2.25, 1.5, _TWIN, {_ROCK: 8, _ICE: 1, _TWIN: 4, _HEART: 1}),
    Wave(13, 2.1, 1.4, _MINE, {_ROCK: 10, _ICE: 1, _TWIN: 2, _MINE: 2, _HEART: 1}),
    Wave(14, 1.6, 1.25, _ROCK, {_ROCK: 14, _ICE: 2, _TWIN: 3, _MINE: 1, _HEART: 1}),
)
ROUND_S = WAVE_S * len(WAVES)

EASIEST, FIRST_DIFFICULTY, HARDEST = 1.0, 3.0, 10.0
RADII = {_ROCK: 0.06, _ICE: 0.075, _SHARD: 0.05, _TWIN: 0.06, _MINE: 0.055, _HEART: 0.05}

# What keeps a round safe: no stretch to an arm's full length, no kick above the knee, and time to regain balance.
ARM_SPAN = (0.28, 0.34)
ARM_ANGLES_DEG = (-20, 55)
KICK_SPAN = (0.27, 0.32)
KICK_HEIGHT = (0.09, 0.17)  # above the floor
ARM_REST_S = 0.7
LEG_REST_S = 1.6
MINE_AIM = (0.04, 0.12)  # just beside the middle of the head, so that a lean is enough

_PACE_A_STEP = 1.14
_KICK_SHARE = 0.3
_EDGE = STAGE_HALF_WIDTH - 0.06
_CEILING = STAGE_TOP - 0.08
_BELOW_SCORES = 0.22  # the corners above this belong to the score and the shield
_CLEAR_OF_BODY = 0.36  # a path that ends nearer than this would brush a hanging arm
_N_TRIES = 6
DEPARTURE = 0.6  # an asteroid flies on for this share of its approach
_LEGS = (Limb.LEFT_LEG, Limb.RIGHT_LEG)
_SIDE = {Limb.LEFT_ARM: -1, Limb.LEFT_LEG: -1, Limb.RIGHT_ARM: 1, Limb.RIGHT_LEG: 1}

Place = tuple[float, float]


def timing(wave: Wave, difficulty: float, mode: PlayMode) -> tuple[float, float]:
    """The seconds between throws, and those that each takes to come within reach.

    Difficulty mostly brings more asteroids, since speed is soon limited by the sensor's delay and not by skill.
    """
    pace, speed = _PACE_A_STEP ** (difficulty - FIRST_DIFFICULTY), SLOW_SPEED if mode.slow else 1.0
    return wave.gap_beats * wave.beat_s / pace / speed, wave.approach_s / math.sqrt(pace) / speed


@dataclass(frozen=True)
class PlayerInView:
    """The player as the sensor sees them now. ``sees`` says whether a point in levelled space is in its view."""

    stance: Stance
    limbs: Sequence[Limb]
    sees: Callable[[np.ndarray], bool]

    def point(self, side: int, place: Place) -> np.ndarray:
        stance = self.stance
        x_m, y_m = stance.x_m + side * place[0] * stance.height_m, stance.y_m + place[1] * stance.height_m
        return np.array([x_m, y_m, stance.z_m])


class Thrower:
    """Makes a round's asteroids. The same seed and the same play give the same ones.

    With ``by_pointer``, the player has one moving hand at a time, and a head that cannot be moved.
    """

    def __init__(self, seed: int | None, by_pointer: bool = False) -> None:
        self._rng = random.Random(seed)
        self._by_pointer = by_pointer
        self._ids = count()
        self._wave: Wave | None = None
        self._bag: list[AsteroidKind] = []
        self._free_s: dict[Limb, float] = {}

    def next_kind(self, wave: Wave) -> AsteroidKind:
        """Drawn from a bag, so that every round has its share of each kind."""
        if wave is not self._wave:
            self._wave, self._bag = wave, []
            return wave.opens_with
        if not self._bag:
            self._bag = [kind for kind, n in wave.mix.items() for _ in range(n)]
            self._rng.shuffle(self._bag)
        return self._bag.pop()

    def throw(self, kind: AsteroidKind, target: PlayerInView, meet_s: float, approach_s: float) -> list[Asteroid]:
        """One asteroid, or two twins; none if no place within reach is in view."""
        if kind == _MINE and not self._by_pointer:
            side = self._rng.choice((-1, 1))
            path = {-1.0: (_EDGE, _BELOW_SCORES), 0.0: MINE_AIM, 1.0: (_EDGE, 0.1)}
            flight = _flight(kind, target, side, path, meet_s, approach_s)
            return [Asteroid(next(self._ids), kind, flight, meet_s, None)]
        if kind == _TWIN and (twins := self._twins(target, meet_s, approach_s)):
            return twins
        kind = _ROCK if kind == _TWIN else kind
        for limb in self._limbs_in_turn(target, meet_s, may_kick=kind == _ROCK):
            if aim := self._aim(target, limb):
                flight = _flight(kind, target, _SIDE[limb], self._path(limb, aim), meet_s, approach_s)
                return [self._book(kind, flight, meet_s, limb)]
        return []

    def split(self, ice: Asteroid, target: PlayerInView, time_s: float, approach_s: float) -> list[Asteroid]:
        """Two shards, which are tossed up from where the ice broke and come down one after the other."""
        x, y = target.stance.to_body(ice.flight.position(time_s)).tolist()
        arms = self._limbs_in_turn(target, time_s, may_kick=False)
        shards = []
        for limb, flying_s, toss in ((arms[-1], approach_s, 0.16), (arms[0], approach_s + ARM_REST_S, 0.3)):
            if aim := self._aim(target, limb, (0, 25)):
                start, meet_s = (x * _SIDE[limb], y), time_s + flying_s
                path = {-1.0: start, -0.5: ((start[0] + aim[0]) / 2 + 0.03, max(y, aim[1]) + toss), 0.0: aim}
                flight = _flight(_SHARD, target, _SIDE[limb], path, meet_s, flying_s, until=0.2)
                shards.append(self._book(_SHARD, flight, meet_s, limb))
        return shards

    def _twins(self, target: PlayerInView, meet_s: float, approach_s: float) -> list[Asteroid]:
        """One on each side; for one hand, one above the other, so that a sweep takes both."""
        arms = self._limbs_in_turn(target, meet_s, may_kick=False)
        if len(arms) == 2 and not self._by_pointer:
            angle = self._rng.uniform(0, 35)
            pair = [(arm, self._aim(target, arm, (angle, angle))) for arm in arms]
        else:
            pair = [(arm, self._aim(target, arm, (angle, angle))) for arm in arms[:1] for angle in (-5, 30)]
        flights = [
            (arm, _flight(_TWIN, target, _SIDE[arm], _swing(aim, -0.1), meet_s, approach_s)) for arm, aim in pair if aim
        ]
        if len(flights) < 2:
            return []
        ids = (next(self._ids), next(self._ids))
        self._free_s |= {arm: meet_s + ARM_REST_S for arm, _ in flights}
        return [Asteroid(ids[n], _TWIN, flight, meet_s, arm, ids[1 - n]) for n, (arm, flight) in enumerate(flights)]

    def _limbs_in_turn(self, target: PlayerInView, meet_s: float, may_kick: bool) -> list[Limb]:
        """The limbs to try: now and then a rested leg, then the arms, a rested one first."""
        limbs = self._rng.sample(target.limbs, len(target.limbs))
        rested = [limb for limb in limbs if self._free_s.get(limb, -math.inf) <= meet_s]
        arms = sorted((limb for limb in limbs if limb not in _LEGS), key=lambda arm: arm not in rested)
        kicks = may_kick and (self._rng.random() < _KICK_SHARE or not set(arms) & set(rested))
        return [limb for limb in rested if limb in _LEGS and kicks] + arms

    def _aim(self, target: PlayerInView, limb: Limb, angles_deg: tuple[float, float] = ARM_ANGLES_DEG) -> Place | None:
        """A place that the limb reaches with ease and that the sensor sees."""
        rng, stance = self._rng, target.stance
        for _ in range(_N_TRIES):
            if limb in _LEGS:
                floor = (stance.floor_m - stance.y_m) / stance.height_m
                aim = (rng.uniform(*KICK_SPAN), floor + rng.uniform(*KICK_HEIGHT))
            else:
                span, angle = rng.uniform(*ARM_SPAN), math.radians(rng.uniform(*angles_deg))
                aim = (SHOULDER_OFFSET + span * math.cos(angle), span * math.sin(angle))
            if target.sees(target.point(_SIDE[limb], aim)):
                return aim
        return None

    def _path(self, limb: Limb, aim: Place) -> dict[float, Place]:
        """A swing past the player, a drop from above, or a lob from below."""
        rng, (x, y) = self._rng, aim
        if limb in _LEGS:
            return _swing(aim, rng.uniform(0, 0.35), rise=0.02)
        drop = {-1.0: (x + rng.uniform(-0.05, 0.18), _CEILING), 0.0: aim, 1.0: (_CLEAR_OF_BODY + 0.15, y - 0.42)}
        lob = {-1.0: (_EDGE, y - 0.25), 0.0: aim, 1.0: (_CLEAR_OF_BODY + 0.1, y - 0.35)}
        return rng.choice([_swing(aim, rng.uniform(0.1, 0.3)), _swing(aim, rng.uniform(-0.25, -0.1)), drop, lob])

    def _book(self, kind: AsteroidKind, flight: Flight, meet_s: float, limb: Limb) -> Asteroid:
        self._free_s |= dict.fromkeys(_LEGS, meet_s + LEG_REST_S) if limb in _LEGS else {limb: meet_s + ARM_REST_S}
        return Asteroid(next(self._ids), kind, flight, meet_s, limb)


def _swing(aim: Place, fall: float, rise: float | None = None) -> dict[float, Place]:
    """In from the side, ``fall`` above the aim, and out again the same way."""
    start, end = aim[1] + fall, aim[1] + (-fall if rise is None else rise)
    return {-1.0: (_EDGE, min(start, _BELOW_SCORES)), 0.0: aim, 1.0: (_EDGE, end)}


def _flight(
    kind: AsteroidKind,
    target: PlayerInView,
    side: int,
    path: Mapping[float, Place],
    meet_s: float,
    approach_s: float,
    until: float = DEPARTURE,
) -> Flight:
    """The parabola through three places. Their times, and ``until``, count from ``meet_s`` in units of the approach."""
    times_s = (np.array(list(path)) + 1) * approach_s
    points = np.array([target.point(side, place) for place in path.values()])
    half, velocity, origin = np.linalg.solve(np.vander(times_s, 3), points).tolist()
    return Flight(
        meet_s - approach_s,
        meet_s + until * approach_s,
        (origin[0], origin[1], target.stance.z_m),
        (velocity[0], velocity[1], 0.0),
        (2 * half[0], 2 * half[1], 0.0),
        RADII[kind] * target.stance.height_m,
    )
