"""How a simulated player answers an asteroid: with which limb, where and when."""

from dataclasses import dataclass, replace

import numpy as np

from cuedid_game.game.cues import Flight
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.skeleton import Limb
from cuedid_game.sources.simulated.anatomy import ARMS, ELBOWS, SIDES, Control, articulate
from cuedid_game.sources.simulated.character import BETWEEN_RESPONSES, Character, Style
from cuedid_game.sources.simulated.movement import Movement
from cuedid_game.sources.simulated.sensor import Placement
from cuedid_game.sources.simulated.strikes import ARM_ROOTS, LEG_ROOTS, get_ready, kick, reach

_LIMBS = (Limb.LEFT_ARM, Limb.RIGHT_ARM, Limb.LEFT_LEG, Limb.RIGHT_LEG)
_AIM_ERROR = 0.012  # body heights
_FUMBLES = 0.03  # the share of asteroids that are struck at too late
_HURRY = 0.9  # the share of a strike's usual time that is left when there is none to spare
# The effort of using a limb is the distance to go, in its own lengths.
_EFFORTLESS = 0.85
_IMPATIENCE = 0.3  # effort for each second of waiting
_WHIM = 0.07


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
        path = self._path(flight, times, style)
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

    def _path(self, flight: Flight, times: np.ndarray, style: Style) -> np.ndarray:
        """Where a limb would cover the asteroid, in body space: on the sensor's line of sight, ahead of the body."""
        centres = flight.position(times)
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
        standing = self.mode.posture == Posture.STANDING
        able = [self.mode.arms != Arms.RIGHT, self.mode.arms != Arms.LEFT, standing, standing]
        return int(np.where(able, costs, np.inf).argmin())

    def _movable(self) -> np.ndarray:
        """1 for the controls (controls, 1) that the player can move, and 0 for an arm that is out of play."""
        movable = np.ones((len(Control), 1))
        movable[ARMS, 0] = movable[ELBOWS, 0] = self.mode.arms != Arms.RIGHT, self.mode.arms != Arms.LEFT
        return movable
