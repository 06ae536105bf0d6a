"""What a model must say about its features, and arithmetic on them. NaN means "not seen"."""

import inspect
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cuedid_game import __version__
from cuedid_game.skeleton import Clip

Describe = Callable[[Sequence[Clip]], list[np.ndarray]]


class Group(IntEnum):
    """Features that a change of set-up disturbs alike, and that are weighed together. The first three are posture."""

    TRUNK = 0
    ARMS = 1
    LEGS = 2
    DYNAMICS = 3
    PROPORTIONS = 4
    SIZE = 5


GROUPS_OF = {
    "motion": (Group.TRUNK, Group.ARMS, Group.LEGS, Group.DYNAMICS),
    "body": (Group.PROPORTIONS, Group.SIZE),
    "both": tuple(Group),
}

SETUP_UNITS = np.array([0.12, 0.25, 0.15, 0.5, 0.15, 0.4, 0.2], np.float32)
"""A clear change in each of `describe_setup`'s numbers, which end every row of features."""
N_SETUP = len(SETUP_UNITS)
VIEWPOINT, FILTER, SITTING = slice(5), 5, 6


class Block(NamedTuple):
    """``n_points`` summaries of some signals. If it ``has_range``, the first and the third are their low and high."""

    n_points: int
    needs_legs: np.ndarray
    group: ArrayLike
    has_range: bool = False


@dataclass(frozen=True)
class Features:
    """The columns of a model's rows. Each array has one entry a feature.

    Attributes
    ----------
    describe
        Gives each clip its row, or its rows, of the features and then the set-up. It keeps them on the clip.
    low, high
        The columns whose difference is how far the feature's signal swung within the response.
    repeat_correlation : float
        Between one player's responses to one cue.
    """

    name: str
    describe: Describe = field(compare=False)
    groups: np.ndarray = field(compare=False)
    needs_legs: np.ndarray = field(compare=False)
    low: np.ndarray = field(compare=False)
    high: np.ndarray = field(compare=False)
    repeat_correlation: float

    @classmethod
    def of(cls, name: str, describe: Describe, blocks: Sequence[Block], repeat_correlation: float) -> "Features":
        parts, start = [], 0
        for block in blocks:
            width = len(block.needs_legs)
            low = start + np.arange(width)
            columns = np.broadcast_arrays(block.group, block.needs_legs, low, low + 2 * width * block.has_range)
            parts.append(np.tile(columns, block.n_points))
            start += width * block.n_points
        groups, needs_legs, low, high = np.concatenate(parts, axis=1)
        return cls(name, describe, groups, needs_legs.astype(bool), low, high, repeat_correlation)

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def key(self) -> str:
        """A name that changes with the code that describes, so that no rows are kept beyond it."""
        return f"{self.name} {__version__} {zlib.crc32(Path(inspect.getfile(self.describe)).read_bytes()):x}"

    def columns(self, evidence: str) -> np.ndarray:
        return np.flatnonzero(np.isin(self.groups, GROUPS_OF[evidence]))

    def swings(self, rows: np.ndarray) -> np.ndarray:
        """(..., features), and 0 where unknown."""
        return zero_unseen(rows.take(self.high, axis=-1) - rows.take(self.low, axis=-1))

    def worth(self, n_repeats: np.ndarray) -> np.ndarray:
        """How many independent responses so many to one cue are worth."""
        return n_repeats / (1 + (n_repeats - 1) * self.repeat_correlation)


def describe_setup(
    up: np.ndarray, right: np.ndarray, hips: np.ndarray, jitter: np.ndarray, thigh: np.ndarray
) -> np.ndarray:
    """(rows, `N_SETUP`): tilt, heading, bearing, distance, height, how rough the tracking is, and the thigh's slope.

    They never count for a name. They tell the calibration whether a poor match may be the set-up's fault.
    """
    tilt, heading = np.arctan2(up[:, 2], up[:, 1]), np.arctan2(right[:, 2], np.abs(right[:, 0]))
    bearing = np.arctan2(hips[:, 0], hips[:, 2])
    return np.array([tilt, heading, bearing, hips[:, 2], hips[:, 1], np.log(jitter + 2e-4), thigh], np.float32).T


def means_by(values: np.ndarray, labels: np.ndarray, n_labels: int, weights: np.ndarray | float = 1) -> np.ndarray:
    """(labels, features) the weighted mean of what was seen of ``values`` (rows, features) under each label."""
    members = np.zeros((n_labels, len(values)), np.float32)
    members[labels, np.arange(len(values))] = weights
    unseen = np.isnan(values)
    if unseen.any():
        return ratio(members @ np.where(unseen, np.float32(0), values), members @ (~unseen).astype(np.float32))
    return ratio(members, members.sum(axis=1, keepdims=True)) @ values


def mean_seen(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """The mean of what is not NaN; NaN, without numpy's warning, where nothing is."""
    seen = ~np.isnan(values)
    return ratio(np.where(seen, values, 0).sum(axis=axis), seen.sum(axis=axis, dtype=np.float32))


def zero_unseen(values: np.ndarray) -> np.ndarray:
    """Turn NaN to 0, in place."""
    np.copyto(values, 0, where=np.isnan(values))
    return values


def ratio(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """``sums / counts``, and NaN where nothing was counted."""
    return sums / np.where(counts > 0, counts, np.nan)


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length 1 along the last axis. A vector of zeros stays so."""
    return vectors / (np.sqrt(dot(vectors, vectors))[..., None] + 1e-9)


def thin(rows: np.ndarray, most: int) -> np.ndarray:
    """At most ``most`` of ``rows``, evenly spread."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]
