"""A gallery as a grid of people by contexts. A context is a cue in one play mode; the grid may have gaps."""

from collections.abc import Callable, Sequence
from datetime import date

import numpy as np

from cuedid_game.recognition.gallery import Gallery
from cuedid_game.skeleton import Clip

Describe = Callable[[Sequence[Clip]], np.ndarray]
"""Gives (clips, features) in float32, with NaN for what was not seen."""

HALF_LIFE_DAYS = 60
"""A visit this much older than a person's latest counts half as much."""


class Column:
    """The responses in one context, sorted by person.

    Attributes
    ----------
    owners, weights : (clips,)
        Whose each response is, and how much it counts.
    people : (cells,)
        The distinct owners. Sums over cells are in this order.
    """

    def __init__(self, cue: str, mode: str, clips: list[Clip], owners: np.ndarray, weights: np.ndarray) -> None:
        self.cue, self.mode, self.clips, self.owners, self.weights = cue, mode, clips, owners, weights
        self.people, self._starts = np.unique(owners, return_index=True)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """(cells, features): the weighted sum of ``values`` (clips, features) for each person."""
        weighted = values * self.weights[:, None]
        sums = weighted[self._starts]
        sizes = np.diff(self._starts, append=len(values))
        for repeat in range(1, sizes.max()):  # Many times faster than np.add.reduceat along this axis.
            sums[sizes > repeat] += weighted[self._starts[sizes > repeat] + repeat]
        return sums

    @property
    def cell_weights(self) -> np.ndarray:
        """(cells, 1): how many responses each person's count for."""
        return np.add.reduceat(self.weights, self._starts)[:, None]


def columns_of(gallery: Gallery) -> list[Column]:
    modes, mode_codes = np.unique([clip.mode for clip in gallery.clips], return_inverse=True)
    contexts = gallery.cues.codes * len(modes) + mode_codes
    order = np.lexsort((gallery.people.codes, contexts))
    cues, weights = gallery.cues.tolist(), _recency(gallery)
    return [
        Column(
            cues[rows[0]],
            gallery.clips[rows[0]].mode,
            [gallery.clips[row] for row in rows],
            gallery.people.codes[rows],
            weights[rows],
        )
        for rows in np.split(order, np.flatnonzero(np.diff(contexts[order])) + 1)
    ]


def mean_seen(values: np.ndarray) -> np.ndarray:
    """The mean over rows of what is not NaN; NaN, without numpy's warning, where nothing is."""
    seen = ~np.isnan(values)
    return ratio(np.where(seen, values, 0).sum(axis=0), seen.sum(axis=0, dtype=np.float32))


def ratio(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """``sums / counts``, and NaN where nothing was counted."""
    return sums / np.where(counts > 0, counts, np.nan)


def _recency(gallery: Gallery) -> np.ndarray:
    """(clips,) weights: 1 for each person's latest visit, and for visits that are not dates."""
    days = np.array([_day(visit) for visit in gallery.visits.names.tolist()])[gallery.visits.codes]
    latest = np.full(len(gallery.people), -np.inf)
    np.fmax.at(latest, gallery.people.codes, days)
    half_lives = np.nan_to_num(latest[gallery.people.codes] - days) / HALF_LIFE_DAYS
    return (0.5 ** np.minimum(half_lives, 20)).astype(np.float32)


def _day(visit: object) -> float:
    try:
        return date.fromisoformat(str(visit)[:10]).toordinal()
    except ValueError:
        return np.nan
