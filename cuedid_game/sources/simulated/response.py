"""How a simulated player answers an asteroid: with which limb, where and when, and what the rest of the body does.

Postures and changes to them are (controls, 3), targets are in body space, and a ``side`` is 0 for the left limb.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from cuedid_game.game.arcade.waves import Asteroid
from cuedid_game.game.cues import Flight
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.skeleton import Joint, Limb
from cuedid_game.sources.simulated.character import (
    ANKLE_HEIGHT,
    ARMS,
    BETWEEN_RESPONSES,
    ELBOWS,
    FEET,
    SIDES,
    Build,
    Character,
    Control,
    Style,
    articulate,
)
from cuedid_game.sources.simulated.sensor import Placement

ARM_ROOTS = (Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT)
LEG_ROOTS = (Joint.HIP_LEFT, Joint.HIP_RIGHT)
_LIMB_CONTROLS = (np.arange(len(Control)) >= Control.ARM_LEFT)[:, None]
_LIMBS = (Limb.LEFT_ARM, Limb.RIGHT_ARM, Limb.LEFT_LEG, Limb.RIGHT_LEG)
_AIM_ERROR = 0.012  # body heights
_FUMBLES = 0.03  # the share of asteroids that are struck at too late
_HURRY = 0.9  # the share of a strike's usual time that is left when there is none to spare
# The effort of using a limb is the distance to go, in its own lengths.
_EFFORTLESS = 0.85
_IMPATIENCE = 0.3  # effort for each second of waiting
_WHIM = 0.07

# In the arcade round, at a skill of 0 and of 1.
_DECIDING_S = (1.0, 0.3)  # for each asteroid, one after another
_STRIKING_S = (0.6, 0.3)
_TIMING_ERROR_S = (0.2, 0.09)
_MISJUDGING = (0.045, 0.025)  # body heights
_OVERLOOKING = (0.05, 0.003)  # the chance, for each other asteroid on the screen
_HASTE = (0.5, 1.6)  # errors grow with the square of the time needed over the time left, within these limits
_SWEEP_S = 0.2
_LEAN = 0.4


@dataclass(frozen=True, eq=False)
class Movement:
    """A change (controls, 3) that grows from ``start_s`` to ``peak_s`` and fades from ``release_s``.

    ``detour`` is added half way out and, more gently, half way back: it curves the path. The trunk sets off
    ``trunk_lead_s`` before the limbs and settles as much after them.
    """

    change: np.ndarray
    start_s: float
    peak_s: float
    release_s: float
    return_s: float
    detour: np.ndarray | float = 0.0
    trunk_lead_s: float = 0.0

    @property
    def end_s(self) -> float:
        return self.release_s + self.return_s + self.trunk_lead_s

    def at(self, times: np.ndarray) -> np.ndarray:
        """What the movement adds to a posture (frames, controls, 3) at ``times``."""
        times = times[:, None, None]
        start_s = self.start_s + _LIMB_CONTROLS * self.trunk_lead_s
        out = ease((times - start_s) / (self.peak_s - start_s))
        back = ease((times - self.release_s) / (self.return_s + ~_LIMB_CONTROLS * self.trunk_lead_s))
        curve = 4 * out * (1 - out) * (1 - back) + 2 * out * back * (1 - back)
        return out * (1 - back) * self.change + curve * self.detour


def ease(progress: np.ndarray) -> np.ndarray:
    """The minimum-jerk curve, which human reaching follows: 0 until ``progress`` is 0, and 1 from 1."""
    x = progress.clip(0, 1)
    return x * x * x * (10 + x * (6 * x - 15))


class Sway:
    """Postural sway and breathing: two slow waves in each control, which never fall into step."""

    def __init__(self, style: Style, rng: np.random.Generator) -> None:
        self._size = np.zeros((len(Control), 3))
        self._size[Control.PLACE] = style.sway, 0, 1.5 * style.sway
        self._size[Control.PELVIS : Control.HEAD + 1] = np.array([[2], [3], [8]]) * style.sway
        self._size[ARMS] = 3 * style.sway, 6 * style.sway, style.sway
        self._size[ELBOWS] = 0.04, 0.04, 0.008
        self._rates = rng.uniform([[[0.15]], [[0.8]]], [[[0.6]], [[1.9]]], (2, *self._size.shape))
        self._phases = rng.uniform(0, 2 * np.pi, self._rates.shape)

    def at(self, times: np.ndarray) -> np.ndarray:
        waves = np.sin(times[:, None, None, None] * self._rates + self._phases)
        return self._size * (waves[:, 0] + 0.5 * waves[:, 1])


@dataclass(frozen=True)
class Responder:
    """A person at a place, in a play mode. ``limb`` overrides their own choice."""

    character: Character
    placement: Placement
    mode: PlayMode
    limb: Limb | None = None

    def respond(self, flight: Flight, rng: np.random.Generator) -> list[Movement]:
        style = self.character.style.varied(rng, BETWEEN_RESPONSES)
        seen_s = flight.start_s + style.reaction_s
        earliest_s = seen_s + _HURRY * style.strike_s
        times = np.linspace(earliest_s, max(flight.end_s - 0.1, earliest_s), 48)
        path = self.path(flight, times, style)
        rest = self.character.at_rest(self.mode.posture)

        strains = self._strains(rest, path)
        least = strains.min(axis=1)
        moments = np.argmax(strains <= np.maximum(style.stretch, least + 0.04)[:, None], axis=1)
        chosen = self._choose_limb(np.maximum(least, _EFFORTLESS) + _IMPATIENCE * times[moments], style, rng)
        moment = moments[chosen]
        target = path[moment] + rng.normal(0, _AIM_ERROR, 3)
        peak_s = times[moment] + (rng.uniform(0.4, 0.7) if rng.random() < _FUMBLES else 0)

        seated = self.mode.posture == Posture.SEATED
        posture, detour = (reach, kick)[chosen // 2](self.character.build, style, rest, chosen % 2, target, seated)
        start_s = max(seen_s, peak_s - style.strike_s - style.trunk_lead_s)
        release_s = peak_s + style.linger_s
        ready = Movement(get_ready(style, seated), seen_s, seen_s + 0.35, peak_s - 0.35, 0.35)
        strike = Movement(posture - rest, start_s, peak_s, release_s, style.return_s, detour, style.trunk_lead_s)
        return [replace(movement, change=movement.change * self._movable()) for movement in (ready, strike)]

    def strike(
        self, limb: Limb, target: np.ndarray, under_way: np.ndarray | float, with_trunk: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The change and the detour that put a limb on ``target``, given the change that is already ``under_way``."""
        kicks, side = divmod(_LIMBS.index(limb), 2)
        build, rest = self.character.build, self.character.at_rest(self.mode.posture)
        seated = self.mode.posture == Posture.SEATED
        posture, detour = (reach, kick)[kicks](build, self.character.style, rest, side, target, seated)
        own = np.zeros((len(Control), 1), bool)
        own[(Control.ANKLE_LEFT if kicks else Control.ARM_LEFT) + side :: 2][:2] = True
        before = rest + under_way
        after = np.where(own, posture, before + with_trunk * (posture - rest) * self._movable())
        if not kicks:
            _aim_arm(build, after, side, target)
        return after - before, detour * (own | with_trunk)

    def lean_away(self, flight: Flight, angle: float) -> np.ndarray:
        """The change that takes the head away from the side that an asteroid comes from."""
        away = -np.sign(flight.origin_m[0] - self.placement.origin_m[0])
        change = np.zeros((len(Control), 3))
        change[[Control.CHEST, Control.HEAD], 2] = away * angle
        change[Control.PLACE, 0] = 0 if self.mode.posture == Posture.SEATED else away * 0.02
        return change

    def path(self, flight: Flight, times: np.ndarray, style: Style) -> np.ndarray:
        """Where a limb would cover the asteroid, in body space: on the sensor's line of sight, ahead of the body."""
        centres = flight.position(times) @ self.placement.screen_to_room
        depth_m = self.placement.origin_m[2] - style.depth * self.placement.height_m
        return self.placement.to_body(centres * depth_m / centres[:, 2:])

    def _strains(self, rest: np.ndarray, path: np.ndarray) -> np.ndarray:
        """How far (limbs, times) each limb would have to go, in its own lengths, with a toll on awkward places."""
        build = self.character.build
        spans = path - articulate(build, rest[None])[0, [*ARM_ROOTS, *LEG_ROOTS], None]
        lengths = np.repeat([build.arm, build.leg + build.foot / 2], 2)[:, None]
        crossing = (-np.tile(SIDES, 2)[:, None] * spans[..., 0]).clip(0)
        strains = (np.linalg.norm(spans, axis=2) + crossing) / lengths
        strains[2:] += 4 * (spans[2:, :, 1] + 0.25).clip(0)  # Few people kick above the knee with ease.
        return strains

    def _choose_limb(self, efforts: np.ndarray, style: Style, rng: np.random.Generator) -> int:
        if self.limb is not None:
            return _LIMBS.index(self.limb)
        costs = efforts + rng.normal(0, _WHIM, len(_LIMBS))
        costs[2:] -= style.kicking
        costs[self.character.better_side :: 2] -= style.favouring
        able = [limb in self.mode.limbs for limb in _LIMBS]
        return int(np.where(able, costs, np.inf).argmin())

    def _movable(self) -> np.ndarray:
        """1 for the controls (controls, 1) that the player can move, and 0 for an arm that is out of play."""
        movable = np.ones((len(Control), 1))
        movable[ARMS, 0] = movable[ELBOWS, 0] = self.mode.arms != Arms.RIGHT, self.mode.arms != Arms.LEFT
        return movable


class Juggler:
    """Answers the arcade round, in which several asteroids fly at once. ``skill`` runs from 0 to 1.

    Asteroids wait their turn for the player's attention, so everyone fails more as a round quickens.
    """

    def __init__(self, skill: float, rng: np.random.Generator) -> None:
        self._skill, self._rng = skill, rng
        self._busy_s, self._sloppiness = -math.inf, 1.0
        self._peaks: list[tuple[Asteroid, float]] = []

    def respond(self, asteroid: Asteroid, n_others: int, body: Responder, planned: list[Movement]) -> list[Movement]:
        """The movement for a new asteroid, on top of those ``planned``; none if it is overlooked or given up."""
        rng, style = self._rng, body.character.style
        self._peaks = [peak for peak in self._peaks if peak[1] > asteroid.flight.start_s - 1]
        deciding_s, strike_s = self._at_skill(_DECIDING_S), self._at_skill(_STRIKING_S)
        free_s = max(self._busy_s, asteroid.flight.start_s)
        haste = (deciding_s + strike_s) / max(asteroid.meet_s - free_s, _SWEEP_S)
        peak_s = next((time_s for other, time_s in self._peaks if other.id == asteroid.twin), None)
        if peak_s is None:
            if haste > _HASTE[1] or rng.random() < n_others * self._at_skill(_OVERLOOKING):
                return []
            self._busy_s, self._sloppiness = free_s + deciding_s, max(haste, _HASTE[0]) ** 2
            peak_s = asteroid.meet_s + rng.normal(0, self._sloppiness * self._at_skill(_TIMING_ERROR_S))
            peak_s = max(peak_s, asteroid.flight.start_s + strike_s)
        error = rng.normal(0, self._sloppiness * self._at_skill(_MISJUDGING), 3)
        if asteroid.limb is None:
            lean = body.lean_away(asteroid.flight, _LEAN + 2 * error[0])
            return [Movement(lean, peak_s - strike_s - _SWEEP_S, peak_s - _SWEEP_S, peak_s + 2 * _SWEEP_S, strike_s)]

        # A limb does one thing at a time, and the trunk joins in only if that spoils no other strike.
        own = sorted(time_s for other, time_s in self._peaks if other.limb == asteroid.limb)
        for time_s in own:
            peak_s = time_s + _SWEEP_S if abs(peak_s - time_s) < _SWEEP_S else peak_s
        start_s = max([peak_s - strike_s, *(time_s for time_s in own if time_s < peak_s)])
        end_s = min([peak_s + style.linger_s + strike_s, *(time_s for time_s in own if time_s > peak_s)])
        alone = not any(start_s < time_s < end_s for _, time_s in self._peaks)
        self._peaks.append((asteroid, peak_s))
        under_way = sum(movement.at(np.array([peak_s]))[0] for movement in planned)
        target = body.path(asteroid.flight, np.array([asteroid.meet_s]), style)[0] + error
        change, detour = body.strike(asteroid.limb, target, under_way, alone)
        release_s = peak_s + min(style.linger_s, (end_s - peak_s) / 4)
        return [Movement(change, start_s, peak_s, release_s, end_s - release_s, detour)]

    def _at_skill(self, ends: tuple[float, float]) -> float:
        return ends[0] + self._skill * (ends[1] - ends[0])


def reach(
    build: Build, style: Style, rest: np.ndarray, side: int, target: np.ndarray, seated: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The posture at contact, and the detour. The arm goes as far as is comfortable, and the trunk does the rest."""
    posture, detour, sign = rest.copy(), np.zeros_like(rest), SIDES[side]
    shoulder = rest[Control.PLACE] + (sign * build.shoulder, build.lower_spine + build.upper_spine, 0)
    across, up, _ = _shortfall(target - shoulder, style.extension * build.arm)
    raised = float(np.clip((target - shoulder)[1] / build.arm, -1, 1))
    low = max(-up, 0)

    roll = np.clip(sign * (style.lean * (0.7 - raised) + 1.2 * low) + (2.6 if seated else 1.8) * across, -0.55, 0.55)
    posture[Control.CHEST] += min(2.2 * low, 0.6), sign * style.twist, roll
    posture[Control.HEAD] += low - 0.2 * raised, sign * style.twist / 2, 0.5 * roll + sign * style.head_follow
    posture[Control.ELBOW_LEFT + side] += (0, 0, 0.16 * (1 + raised) ** 2 / 2)
    posture[Control.ELBOW_LEFT + side, :2] = style.elbow_down * min(1 + raised, 1), style.wrist
    if not seated:
        posture[Control.PLACE] += sign * style.weight_shift / 2 + 0.5 * across, -style.dip - 0.6 * low, 0.4 * low
        posture[Control.PELVIS] += low, sign * style.twist / 3, 0.25 * roll
    posture[Control.ARM_RIGHT - side] += style.counter_swing * np.array([0.4 + abs(roll), -0.3, -0.12])

    _aim_arm(build, posture, side, target)
    travel = min(abs(posture[Control.ARM_LEFT + side, 0]) / 1.5, 1.3)
    detour[Control.ARM_LEFT + side] = travel * np.array([0, style.arc, -style.curl])
    return posture, detour


def _aim_arm(build: Build, posture: np.ndarray, side: int, target: np.ndarray) -> None:
    x, y, z = target - articulate(build, posture[None])[0, ARM_ROOTS[side]]
    sideways = math.atan2(SIDES[side] * x, -y)
    posture[Control.ARM_LEFT + side] = (
        sideways + 2 * math.pi * (sideways < -math.pi / 2),  # An arm that crosses the body high up goes over the head.
        math.atan2(-z, math.hypot(x, y)),
        min(math.hypot(x, y, z) / build.arm, 1),
    )


def kick(
    build: Build, style: Style, rest: np.ndarray, side: int, target: np.ndarray, seated: bool
) -> tuple[np.ndarray, np.ndarray]:
    """As `reach`. The weight goes over the other foot, the trunk leans away and the arms go out for balance."""
    posture, detour, sign = rest.copy(), np.zeros_like(rest), SIDES[side]
    target = np.maximum(target, (-np.inf, ANKLE_HEIGHT + 0.02, -np.inf))
    hip = rest[Control.PLACE] + (sign * (build.hip - style.weight_shift), 0, 0)
    across, up, _ = _shortfall(target - hip, 0.97 * build.leg)
    swing = math.atan2(abs(target[0] - hip[0]), hip[1] - target[1])

    if not seated:
        posture[Control.PLACE] += -sign * style.weight_shift + across.clip(-0.05, 0.05), max(up, -0.06) - style.dip, 0
        posture[Control.PELVIS] += 0, sign * style.twist, -sign * 0.3 * swing
        detour[Control.PLACE, 0] = -sign * style.weight_shift / 2
    posture[Control.CHEST] += 0.05, -sign * style.twist / 2, -sign * style.lean_away * swing
    posture[Control.HEAD] += 0.2, 0, sign * style.head_follow
    posture[Control.ARM_LEFT + side] += style.balance * np.array([0.9, -0.25, -0.1])
    posture[Control.ARM_RIGHT - side] += style.balance * np.array([0.8, 0.7, -0.3])

    hip = posture[Control.PLACE] + (sign * build.hip, 0.3 * swing * build.hip, 0)
    posture[Control.ANKLE_LEFT + side] = target - _shortfall(target - hip, 0.99 * build.leg)
    posture[FEET][side] = 0.5 + style.knee_out, style.toe_point, style.knee_out
    detour[Control.ANKLE_LEFT + side] = -sign * style.chamber / 2, style.chamber, 0
    return posture, detour


def get_ready(style: Style, seated: bool) -> np.ndarray:
    """The change on seeing an asteroid: the knees and the elbows give a little."""
    change = np.zeros((len(Control), 3))
    change[Control.PLACE, 1] = 0 if seated else -0.008
    change[Control.CHEST, 0] = 0.05
    change[[Control.ARM_LEFT, Control.ARM_RIGHT]] = 0.04, 0.16, -0.06
    return max(style.readiness, 0) * change


def _shortfall(span: np.ndarray, length: float) -> np.ndarray:
    """The part of ``span`` that a limb of ``length`` does not cover."""
    return span * max(1 - length / math.hypot(*span), 0)
