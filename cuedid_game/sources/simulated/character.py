"""Who a simulated person is: their size, their proportions and their habits."""

from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

import numpy as np

from cuedid_game.game.protocol import Posture
from cuedid_game.sources.simulated.anatomy import ANKLE_HEIGHT, ANKLES, ARMS, ELBOWS, FEET, SIDES, Build, Control

# How much a habit varies, as a share of how much it varies between people.
BETWEEN_DAYS = 0.25
BETWEEN_RESPONSES = 0.5
_LEFT_HANDED = 0.12


def _habit(typical: float, spread: float) -> Any:
    """A habit's mean, and its standard deviation between people."""
    return field(default=typical, metadata={"spread": spread})


@dataclass(frozen=True)
class Style:
    """Habits of posture and movement. Lengths are in body heights and angles in radians."""

    # At rest
    feet_apart: float = _habit(0.068, 0.012)
    toes_out: float = _habit(0.22, 0.11)
    hip_aside: float = _habit(0.0, 0.006)
    stoop: float = _habit(0.03, 0.035)
    head_forward: float = _habit(0.10, 0.08)
    shoulder_tilt: float = _habit(0.0, 0.014)
    shoulder_slope: float = _habit(0.17, 0.045)
    arms_out: float = _habit(0.11, 0.025)
    arms_forward: float = _habit(0.13, 0.05)
    arms_slack: float = _habit(0.028, 0.009)
    sway: float = _habit(0.0022, 0.0006)
    # Timing
    reaction_s: float = _habit(0.30, 0.04)
    strike_s: float = _habit(0.70, 0.08)
    linger_s: float = _habit(0.14, 0.04)
    return_s: float = _habit(0.70, 0.09)
    trunk_lead_s: float = _habit(0.12, 0.035)
    readiness: float = _habit(0.5, 0.2)
    # Choices
    stretch: float = _habit(1.03, 0.07)  # how far away an asteroid is met, in limb lengths
    kicking: float = _habit(-0.05, 0.14)
    favouring: float = _habit(0.17, 0.08)  # of the better side
    # Reaching
    extension: float = _habit(0.92, 0.028)
    depth: float = _habit(0.10, 0.035)
    curl: float = _habit(0.22, 0.08)
    arc: float = _habit(0.35, 0.17)
    elbow_down: float = _habit(0.85, 0.3)
    wrist: float = _habit(0.05, 0.16)
    lean: float = _habit(0.08, 0.045)
    twist: float = _habit(0.12, 0.11)
    dip: float = _habit(0.012, 0.006)
    weight_shift: float = _habit(0.032, 0.01)
    counter_swing: float = _habit(0.28, 0.12)
    head_follow: float = _habit(0.08, 0.08)
    # Kicking
    chamber: float = _habit(0.06, 0.022)
    knee_out: float = _habit(0.6, 0.22)
    toe_point: float = _habit(0.5, 0.2)
    lean_away: float = _habit(0.25, 0.08)
    balance: float = _habit(0.45, 0.16)
    # Walking
    pace: float = _habit(0.72, 0.07)  # body heights a second
    stride: float = _habit(0.78, 0.05)
    arm_swing: float = _habit(0.30, 0.09)
    foot_lift: float = _habit(0.055, 0.01)

    def varied(self, rng: np.random.Generator, share: float) -> "Style":
        """A style near this one: ``share`` of the difference that there is between people."""
        spreads = _spreads()
        values = np.array(list(vars(self).values())) + share * spreads * rng.normal(size=len(spreads)).clip(-2, 2)
        return Style(*values.tolist())


@cache
def _spreads() -> np.ndarray:
    return np.array([habit.metadata["spread"] for habit in fields(Style)])


@dataclass(frozen=True)
class Character:
    """One person. ``better_side`` is 0 for the left and 1 for the right. The defaults are an average adult."""

    height_m: float = 1.75
    build: Build = field(default_factory=Build)
    style: Style = field(default_factory=Style)
    better_side: int = 1

    @classmethod
    def from_seed(cls, seed: int) -> "Character":
        rng = np.random.default_rng(seed)
        height_m = float(np.clip(rng.normal(1.71, 0.09), 1.5, 1.95))
        return cls(height_m, Build.draw(rng), Style().varied(rng, 1.0), int(rng.random() > _LEFT_HANDED))

    def on_a_day(self, rng: np.random.Generator) -> "Character":
        return replace(self, style=self.style.varied(rng, BETWEEN_DAYS))

    def at_rest(self, posture: Posture = Posture.STANDING) -> np.ndarray:
        """The controls (controls, 3) of this person with their arms hanging."""
        build, style = self.build, self.style
        rest = np.zeros((len(Control), 3))
        rest[Control.PLACE] = style.hip_aside, ANKLE_HEIGHT + 0.994 * build.leg, -0.01
        rest[Control.CHEST] = style.stoop, 0, style.shoulder_tilt
        rest[Control.HEAD] = style.head_forward, 0, 0
        rest[ARMS] = style.arms_out, style.arms_forward, 1 - style.arms_slack
        rest[ELBOWS] = -0.35, 0.15, -style.shoulder_slope
        rest[ANKLES] = [(side * style.feet_apart, ANKLE_HEIGHT, 0) for side in SIDES]
        rest[FEET] = style.toes_out, 0.45, style.toes_out
        if posture == Posture.SEATED:
            rest[Control.PLACE] = 0, ANKLE_HEIGHT + 1.1 * build.shin, 0
            rest[ANKLES, 2] = -build.thigh
        return rest
