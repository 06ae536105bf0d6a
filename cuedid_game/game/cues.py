"""Cues: asteroid trajectories in the player's own coordinates (section 5 of the paper)."""

import hashlib
from collections import Counter
from enum import IntEnum
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from cuedid_game.game.documents import Document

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
