"""A cue, thrown at one player at one moment."""

from dataclasses import dataclass

import numpy as np

from cuedid_game.game.cues import GRAVITY, Cue
from cuedid_game.game.stance import HALF_WIDTH, SHOULDER_HEIGHT, Stance

SLOW_SPEED = 0.6
LONGEST_S = 4.0
# The stage, in body heights from the point between the shoulders.
STAGE_HALF_WIDTH = 1.05
STAGE_TOP = 0.70
STAGE_BOTTOM = -SHOULDER_HEIGHT - 0.10

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Flight:
    """An asteroid's path in levelled camera space, in metres and the session's seconds."""

    start_s: float
    end_s: float
    origin_m: Vector
    velocity: Vector
    acceleration: Vector
    radius_m: float

    def position(self, time_s: float | np.ndarray) -> np.ndarray:
        """The asteroid's centre (..., 3) at ``time_s``."""
        t = np.asarray(time_s - self.start_s)[..., None]
        return self.origin_m + t * self.velocity + t * t / 2 * self.acceleration


def throw(cue: Cue, stance: Stance, start_s: float, slow: bool = False) -> Flight:
    """Place and scale a cue for a player. It flies until it leaves the stage."""
    speed = SLOW_SPEED if slow else 1.0
    across, up = cue.region.side * stance.height_m, stance.height_m
    base_m = stance.y_m if cue.region.is_upper else stance.floor_m
    origin = (stance.x_m + (HALF_WIDTH + cue.p0[0]) * across, base_m + cue.p0[1] * up, stance.z_m)
    velocity = (cue.v0[0] * across * speed, cue.v0[1] * up * speed, 0.0)
    acceleration = (cue.a0[0] * across * speed**2, (cue.a0[1] - GRAVITY) * up * speed**2, 0.0)
    path = (origin, velocity, acceleration, cue.radius * up)

    times = np.linspace(start_s, start_s + LONGEST_S / speed, 121)
    x, y = stance.to_body(Flight(start_s, times[-1], *path).position(times)).T
    on_stage = (np.abs(x) < STAGE_HALF_WIDTH) & (y > STAGE_BOTTOM) & (y < STAGE_TOP)
    leaves = np.flatnonzero(on_stage[:-1] & ~on_stage[1:])
    return Flight(start_s, float(times[leaves[0] + 1 if len(leaves) else -1]), *path)
