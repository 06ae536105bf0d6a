"""The rules of a round. Like the cued game's, they advance only on frames and commands."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from enum import Enum, auto

import numpy as np

from cuedid_game.game.arcade.waves import (
    ARM_REST_S,
    DEPARTURE,
    EASIEST,
    FIRST_DIFFICULTY,
    HARDEST,
    ROUND_S,
    WAVE_S,
    WAVES,
    Asteroid,
    AsteroidKind,
    PlayerInView,
    Thrower,
    timing,
)
from cuedid_game.game.attempt import first_contact
from cuedid_game.game.body import Stance
from cuedid_game.game.records import Header, Result, Trial
from cuedid_game.game.rules import PATIENCE_S, WARNING_S, Interruptible, Score, Wait, is_well_in_view
from cuedid_game.skeleton import LIMB_JOINTS, Frame, Joint, Limb, SourceKind, level

FULL_SHIELD = 10
HEART_MENDS, WAVE_MENDS = 2, 1
COMBO_HITS = 5  # in a row, for each step of the multiplier
MOST_MULTIPLIER = 5
PERFECT_WAVE_POINTS = 1000
POINTS = {
    AsteroidKind.ROCK: 100,
    AsteroidKind.ICE: 100,
    AsteroidKind.SHARD: 150,
    AsteroidKind.TWIN: 300,
    AsteroidKind.MINE: 200,
    AsteroidKind.HEART: 50,
}
DAMAGE = {AsteroidKind.ROCK: 1, AsteroidKind.ICE: 1, AsteroidKind.TWIN: 1, AsteroidKind.MINE: 2}
# A staircase, which settles where the player clears seven asteroids in eight.
HARDER, EASIER = 0.03, 0.21
N_STARS = 3
THREE_STAR_SHARE = 0.95
N_RANKS = 6

TITLE_S = 2.0  # at the start of each wave, before its first warning
TOGETHER_S = 0.6  # between the hits on two twins
BLINK_S = 0.4  # the player may be unseen for this long before play stops
_SHARD_SAFE_S = 0.5  # or the hand that broke the ice would take its shards too
_HEAD_RADIUS = 0.045  # body heights
_PLACE_LAG_S, _SIZE_LAG_S = 2.0, 10.0  # the stage follows a step, but not a lean or a badly measured arm
_ARMS = {Limb.LEFT_ARM, Limb.RIGHT_ARM}
_HANDS = [Joint.HAND_LEFT, Joint.HAND_RIGHT]


class Ending(Enum):
    """What came of an asteroid."""

    HIT = auto()
    DODGED = auto()
    MISSED = auto()
    STRUCK = auto()  # a mine touched the player
    PASSED = auto()  # a heart that was let go, at no cost


@dataclass(frozen=True)
class Fate:
    """An asteroid's end, and the points that it earned. Those of two twins go to the first."""

    asteroid: Asteroid
    ending: Ending
    time_s: float
    points: int = 0

    @property
    def is_cleared(self) -> bool:
        return self.ending in (Ending.HIT, Ending.DODGED)

    @property
    def damage(self) -> int:
        return DAMAGE.get(self.asteroid.kind, 0) * (self.ending in (Ending.MISSED, Ending.STRUCK))


@dataclass(frozen=True)
class RoundScore:
    """How a round stands. Of ``n_thrown`` asteroids, ``n_hits`` were hit or dodged."""

    points: int = 0
    streak: int = 0
    best_streak: int = 0
    n_hits: int = 0
    n_thrown: int = 0

    @classmethod
    def opened_by(cls, trials: Sequence[Trial]) -> "RoundScore":
        """The score of the cued asteroids that came before the round."""
        score, opening = Score(), cls()
        for trial in trials:
            if trial.result != Result.VOID:
                score = score.after(trial)
                opening = opening.after(trial.usable, score.gained)
        return opening

    @property
    def multiplier(self) -> int:
        return min(1 + self.streak // COMBO_HITS, MOST_MULTIPLIER)

    def after(self, is_cleared: bool, points: int) -> "RoundScore":
        streak = self.streak + 1 if is_cleared else 0
        best_streak = max(self.best_streak, streak)
        return RoundScore(self.points + points, streak, best_streak, self.n_hits + is_cleared, self.n_thrown + 1)


def rank_of(difficulty: float) -> tuple[int, float]:
    """A player's rank, from 0 to `N_RANKS` - 1, and the share of the way through it.

    It follows their difficulty and not their points, so that every play mode can reach every rank.
    """
    steps = (difficulty - EASIEST) / (HARDEST - EASIEST) * N_RANKS
    rank = min(int(steps), N_RANKS - 1)
    return rank, steps - rank


class Round(Interruptible):
    """One player's round: `WAVES`, for as long as the shield holds.

    ``clock_s`` is the time played, which stands still during a wait. An interruption takes the asteroids out of the
    air at no cost. ``difficulty`` follows the player, and is where their next round should start.
    """

    def __init__(
        self,
        header: Header,
        seed: int | None = None,
        difficulty: float | None = None,
        opening: RoundScore | None = None,
        first_wave: int = 0,
    ) -> None:
        super().__init__(header)
        self.score = opening or RoundScore()
        self.difficulty = min(max(difficulty or FIRST_DIFFICULTY, EASIEST), HARDEST)
        self.shield = FULL_SHIELD
        self.wave, self.clock_s = first_wave, first_wave * WAVE_S
        self.perfect_waves: set[int] = set()
        self.asteroids: tuple[Asteroid, ...] = ()
        self.fates: list[Fate] = []
        self._thrower = Thrower(seed, by_pointer=header.source == SourceKind.POINTER)
        self._hitters = [joint for limb in header.mode.limbs for joint in LIMB_JOINTS[limb][1:]]
        self._touched_s: dict[int, float] = {}
        self._seen: tuple[float, np.ndarray] | None = None
        self._next_kind: AsteroidKind | None = None
        self._next_s = self.clock_s + TITLE_S
        self._is_wave_perfect = True

    @property
    def is_lost(self) -> bool:
        return self.shield <= 0

    @property
    def is_won(self) -> bool:
        return self.clock_s >= ROUND_S and not self.is_lost

    @property
    def over(self) -> bool:
        return self.abandoned or self.is_lost or self.is_won

    @property
    def stars(self) -> int:
        """One for reaching the third wave, two for the end, and three for the end with 19 in 20 cleared."""
        return (self.wave >= 2) + self.is_won * (1 + (self.score.n_hits >= THREE_STAR_SHARE * self.score.n_thrown))

    def step(self, frame: Frame) -> None:
        """Advance to a later frame, which holds the player or nobody."""
        obstacle = self._arrive(frame)
        if self.over:
            return
        joints = None if obstacle else level(frame.bodies[0].joints, frame.floor)
        stance = None if joints is None else Stance.measure(joints)
        if joints is None or stance is None:
            self._interrupt(obstacle or Wait.LOST)
            return
        before_s, before = self._seen or (frame.time_s, joints)
        self._seen = frame.time_s, joints
        self.stance = _towards(self.stance or stance, stance, frame.time_s - before_s)
        limbs = [limb for limb, joint in self.header.mode.limbs.items() if limb in _ARMS or joints[joint, 2] > 0]
        target = PlayerInView(
            self.stance, limbs, lambda point: bool(is_well_in_view(point, self.header.camera, frame.floor))
        )
        if self.wait != Wait.OUT_OF_VIEW:
            self.wait = None
            self._tick(frame.time_s - before_s)
        for asteroid in self.asteroids:
            if asteroid in self.asteroids and not self.is_lost:
                self._fly(asteroid, target, before, joints, before_s)
        if self.over:
            self.asteroids = ()
        else:
            self._throw(target)

    def _interrupt(self, reason: Wait) -> None:
        if reason == Wait.PAUSED or self._seen is None or self._time_s - self._seen[0] > BLINK_S:
            self.asteroids, self._seen = (), None
            self._next_s = max(self._next_s, self.clock_s + WARNING_S)
            self._wait_for(reason)

    def _wait_for(self, reason: Wait) -> None:
        super()._wait_for(reason)
        self.abandoned |= reason != Wait.PAUSED and self.waited_s > PATIENCE_S

    def _tick(self, elapsed_s: float) -> None:
        self.clock_s += elapsed_s
        if self.clock_s < (self.wave + 1) * WAVE_S:
            return
        if self._is_wave_perfect:
            self.perfect_waves.add(self.wave)
            self.score = replace(self.score, points=self.score.points + PERFECT_WAVE_POINTS)
        if self.clock_s < ROUND_S:
            self.wave += 1
            self.shield = min(self.shield + WAVE_MENDS, FULL_SHIELD)
            self._is_wave_perfect, self._next_kind, self._next_s = True, None, self.wave * WAVE_S + TITLE_S

    def _throw(self, target: PlayerInView) -> None:
        """Throw when it is time, so that the asteroid arrives on a half beat of the music."""
        if self.clock_s < self._next_s:
            return
        wave = WAVES[self.wave]
        gap_s, approach_s = timing(wave, self.difficulty, self.header.mode)
        kind = self._next_kind or self._thrower.next_kind(wave)
        half_beat_s, began_s = wave.beat_s / 2, self.wave * WAVE_S
        meet_s = began_s + math.ceil((self.clock_s + WARNING_S + approach_s - began_s) / half_beat_s) * half_beat_s
        aftermath_s = approach_s + ARM_REST_S if kind == AsteroidKind.ICE else 0.0
        if meet_s + aftermath_s + DEPARTURE * approach_s > began_s + WAVE_S:
            self._next_kind = AsteroidKind.ROCK
            return
        thrown = self._thrower.throw(kind, target, self._time_s + meet_s - self.clock_s, approach_s)
        if not thrown:
            self._next_kind = AsteroidKind.ROCK
            self._wait_for(Wait.OUT_OF_VIEW)
            return
        self.asteroids, self.wait = (*self.asteroids, *thrown), None
        self._next_kind = self._thrower.next_kind(wave)
        in_a_row = {kind, self._next_kind}
        takes_turns = set(target.limbs) >= _ARMS and AsteroidKind.TWIN not in in_a_row
        least_s = ARM_REST_S / 2 if takes_turns else ARM_REST_S
        if AsteroidKind.MINE in in_a_row:  # no hand is ever asked into a mine's path
            least_s = approach_s
        self._next_s = self.clock_s + max(gap_s, least_s) + aftermath_s

    def _fly(
        self, asteroid: Asteroid, target: PlayerInView, before: np.ndarray, after: np.ndarray, before_s: float
    ) -> None:
        """A frame shows the player as they were a latency earlier, so it meets the asteroid of that moment."""
        kind, flight, latency_s = asteroid.kind, asteroid.flight, self.header.protocol.latency_s
        now_s = self._time_s - latency_s
        if now_s < flight.start_s + _SHARD_SAFE_S * (kind == AsteroidKind.SHARD):
            return
        times = before_s - latency_s, now_s
        if kind == AsteroidKind.MINE:
            wide = replace(flight, radius_m=flight.radius_m + _HEAD_RADIUS * target.stance.height_m)
            head = [Joint.HEAD]
            contact = first_contact(wide, before[head], after[head], *times)
            if contact or first_contact(flight, before[_HANDS], after[_HANDS], *times):
                self._end(asteroid, Ending.STRUCK)
                return
        elif first_contact(flight, before[self._hitters], after[self._hitters], *times):
            self._touched_s[asteroid.id] = now_s
            if asteroid.twin is None or now_s - self._touched_s.get(asteroid.twin, -math.inf) <= TOGETHER_S:
                self._end(asteroid, Ending.HIT)
                if kind == AsteroidKind.ICE:
                    approach_s = asteroid.meet_s - flight.start_s
                    self.asteroids += tuple(self._thrower.split(asteroid, target, now_s, approach_s))
                return
        if now_s >= flight.end_s:
            endings = {AsteroidKind.MINE: Ending.DODGED, AsteroidKind.HEART: Ending.PASSED}
            self._end(asteroid, endings.get(kind, Ending.MISSED))

    def _end(self, asteroid: Asteroid, ending: Ending) -> None:
        fate = Fate(asteroid, ending, self._time_s)
        if fate.is_cleared:
            fate = replace(fate, points=POINTS[asteroid.kind] * self.score.multiplier)
            self.shield = min(self.shield + HEART_MENDS * (asteroid.kind == AsteroidKind.HEART), FULL_SHIELD)
            self.difficulty = min(self.difficulty + HARDER, HARDEST)
        elif ending != Ending.PASSED:
            self.shield = max(self.shield - fate.damage, 0)
            self.difficulty = max(self.difficulty - EASIER, EASIEST)
            self._is_wave_perfect = False
        if ending != Ending.PASSED:
            self.score = self.score.after(fate.is_cleared, fate.points)
        self.fates.append(fate)
        self.fates += [Fate(twin, ending, self._time_s) for twin in self.asteroids if twin.id == asteroid.twin]
        self.asteroids = tuple(other for other in self.asteroids if other.id not in (asteroid.id, asteroid.twin))


def _towards(stance: Stance, other: Stance, elapsed_s: float) -> Stance:
    lags_s = (_PLACE_LAG_S,) * 4 + (_SIZE_LAG_S,)
    parts = zip(astuple(stance), astuple(other), lags_s, strict=True)
    return Stance(*(old + (new - old) * elapsed_s / lag_s for old, new, lag_s in parts))
