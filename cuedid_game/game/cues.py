"""Cues, which are asteroid trajectories in the player's own coordinates (section 5 of the paper), and their flights."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field, field_validator

from cuedid_game.game.body import HALF_WIDTH, SHOULDER_HEIGHT, Stance
from cuedid_game.game.protocol import Document

GRAVITY = 0.35
"""Body heights a second squared. Far weaker than Earth's, which would leave no time to react."""


class Region(IntEnum):
    """The four regions beside the player's bounding box."""

    UPPER_LEFT = 1
    UPPER_RIGHT = 2
    LOWER_LEFT = 3
    LOWER_RIGHT = 4

    @property
    def is_upper(self) -> bool:
        return self <= Region.UPPER_RIGHT

    @property
    def side(self) -> int:
        """-1 on the player's left, +1 on their right."""
        return -1 if self % 2 else 1


def _in_frontal_plane(vector: tuple[float, ...]) -> tuple[float, ...]:
    if len(vector) < 2 or vector[2:] not in ((), (0,)):
        raise ValueError("give [x, y], or [x, y, 0]: cues stay in the player's frontal plane")
    return vector[:2]


PlaneVector = Annotated[tuple[float, ...], AfterValidator(_in_frontal_plane)]


class Cue(Document):
    """One trajectory, in body heights and seconds.

    A region's origin is on the side of the player's bounding box, at shoulder height (upper) or on the floor (lower).
    Its x points away from the body and its y up. `GRAVITY` acts on top of ``a0``.
    """

    id: str = Field(pattern=r"^[\w .-]+$", max_length=40, coerce_numbers_to_str=True)
    region: Region
    p0: PlaneVector
    v0: PlaneVector
    a0: PlaneVector
    radius: float = Field(default=0.055, ge=0.01, le=0.2)

    @property
    def key(self) -> str:
        """The cue's label in a gallery. Any edit changes it, so old responses never mix with new ones."""
        return f"{self.id}@{_digest(self)}"


class CueSet(Document):
    """The cues of a game."""

    name: str = "custom"
    cue: tuple[Cue, ...] = Field(min_length=1)

    @field_validator("cue")
    @classmethod
    def _ids_differ(cls, cues: tuple[Cue, ...]) -> tuple[Cue, ...]:
        name, count = Counter(cue.id for cue in cues).most_common(1)[0]
        if count > 1:
            raise ValueError(f"the id {name!r} is used {count} times")
        return cues

    @property
    def version(self) -> str:
        return _digest(self)

    def named(self, cue_id: str) -> Cue:
        return next(cue for cue in self.cue if cue.id == cue_id)


def _digest(document: Document) -> str:
    return hashlib.sha256(document.model_dump_json().encode()).hexdigest()[:8]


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
