"""A gallery as a grid of people by contexts. A context is a cue in one play mode; the grid may have gaps."""

from collections.abc import Callable, Sequence
from datetime import date

import numpy as np

from cuedid_game.recognition.arrays import ratio, zero_unseen
from cuedid_game.recognition.gallery import Gallery, Labels
from cuedid_game.skeleton import Clip

Describe = Callable[[Sequence[Clip]], np.ndarray]
"""Gives (clips, features) in float32, with NaN for what was not seen."""

HALF_LIFE_DAYS = 60
"""A visit this much older than a person's latest counts half as much."""
HALF_CARRIED = 3
"""Of a style learnt from this many contexts, half shows in another. The rest was habit."""
SAMPLE_SIZE = 400
"""Spreads are estimated from at most this many clips a context, however large the gallery."""


class Column:
    """The responses in one context, sorted by person.

    Attributes
    ----------
    owners, weights : (clips,)
        Whose each response is, and how much it counts.
    people : (cells,)
        The distinct owners. Cells are in this order.
    cell_weights : (cells, 1)
        How many responses each cell counts for.
    """

    def __init__(self, cue: str, mode: str, clips: list[Clip], owners: np.ndarray, weights: np.ndarray) -> None:
        self.cue, self.mode, self.clips, self.owners, self.weights = cue, mode, clips, owners, weights
        self.people, self._starts, self._sizes = np.unique(owners, return_index=True, return_counts=True)
        self.cell_weights = np.add.reduceat(weights, self._starts)[:, None]

    def means(self, values: np.ndarray) -> np.ndarray:
        """(cells, features) float16: each person's weighted mean of what was seen of ``values`` (clips, features)."""
        weights = self.weights[:, None] * ~np.isnan(values)
        return ratio(self._sums(zero_unseen(weights * values)), self._sums(weights)).astype(np.float16)

    def sample(self) -> tuple[list[Clip], np.ndarray]:
        """At most `SAMPLE_SIZE` clips, evenly spread, and their owners."""
        stride = -(-len(self.clips) // SAMPLE_SIZE)
        return self.clips[::stride], self.owners[::stride]

    def _sums(self, values: np.ndarray) -> np.ndarray:
        sums = values[self._starts]
        for repeat in range(1, self._sizes.max()):  # Many times faster than np.add.reduceat along this axis.
            more = self._sizes > repeat
            sums[more] += values[self._starts[more] + repeat]
        return sums


def columns_of(gallery: Gallery) -> list[Column]:
    modes = Labels.of([clip.mode for clip in gallery.clips])
    contexts = gallery.cues.codes * len(modes) + modes.codes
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


def sample_of(columns: Sequence[Column]) -> list[Clip]:
    return [clip for column in columns for clip in column.sample()[0]]


def has_gaps(columns: Sequence[Column], n_people: int) -> bool:
    return any(len(column.people) < n_people for column in columns)


def carry_over(columns: Sequence[Column], n_people: int) -> np.ndarray:
    """(contexts, people) the share of a person's likeness to expect in each context: 1, or less in a gap."""
    met = _met(columns, n_people)
    n_contexts = met.sum(axis=0)
    return np.where(met, 1, n_contexts / (n_contexts + HALF_CARRIED))


def company(columns: Sequence[Column], n_people: int) -> np.ndarray:
    """(people,) with how many others each person shares their contexts, on average."""
    people = np.concatenate([column.people for column in columns])
    others = np.concatenate([np.full(len(column.people), len(column.people) - 1) for column in columns])
    return np.bincount(people, others, n_people) / np.bincount(people)


def familiarity(columns: Sequence[Column], n_people: int) -> np.ndarray:
    """(contexts, people) how well each person is known in each context: 1, or in a gap up to half, through others."""
    met = _met(columns, n_people)
    return np.where(met, 1, 0.5 * met.mean(axis=1, keepdims=True)).astype(np.float32)


def _met(columns: Sequence[Column], n_people: int) -> np.ndarray:
    """(contexts, people) which cells of the grid are filled."""
    return np.array([np.isin(np.arange(n_people), column.people) for column in columns])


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
