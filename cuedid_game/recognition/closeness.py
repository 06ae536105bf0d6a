"""Is the player really that person? The distance between them answers that, with nobody else to compare.

Departures from a person's template are averaged over the responses. Chance departures cancel, and those of another
body's posture do not. The unit is physical, so a stranger lies about as far away in any gallery.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cuedid_game.recognition.arrays import dot, mean_seen, ratio, zero_unseen
from cuedid_game.recognition.cells import Column, Describe
from cuedid_game.recognition.features import swings
from cuedid_game.recognition.templates import Templates
from cuedid_game.skeleton import Clip

RESOLUTION = 0.02
"""The least difference that tells people apart: about a degree of an angle, or 2% of a length."""
SATURATION = 2.5
"""No departure counts for more units than this, so that one mistracked limb cannot decide."""
HABIT_PRIOR = 0.2
"""A habit seen in n responses is believed by n / (n + this)."""
SWING_NOISE = 0.35
"""The share of a limb's swing in a response by which its posture is uncertain. Still limbs tell the most."""


class Closeness:
    """Measures responses against each person's template, feature by feature.

    Attributes
    ----------
    liveliness : float
        The mean log of the features' units over `RESOLUTION`: 0 for people who never move, about 1 for gestures.
    unrest : (contexts, people)
        The mean square by which a context takes a person from their usual posture. The less, the more it tells.
    """

    def __init__(self, columns: Sequence[Column], n_people: int, describe: Describe) -> None:
        self._columns, self.describe = columns, describe
        templates = Templates(columns, n_people, [column.means(describe(column.clips)) for column in columns])
        self._centres, self._styles, self._habits = templates.centres, templates.styles, templates.habits
        for column, habits in zip(columns, self._habits, strict=True):
            habits *= column.cell_weights / (column.cell_weights + HABIT_PRIOR)
        ranges = 1.25 * mean_seen(np.array([mean_seen(np.abs(strays)) for strays, _ in self._strays()]))
        # A feature that ranges widely within one person's game must differ by more, though not in proportion.
        self._units = np.sqrt(RESOLUTION * np.hypot(RESOLUTION, ranges))
        self.liveliness = float(np.nan_to_num(mean_seen(np.log(self._units / RESOLUTION))))
        self.unrest = np.empty((len(columns), n_people), np.float32)
        for context, (strays, owners) in enumerate(self._strays()):
            squares = zero_unseen(mean_seen(self._in_units(strays).T ** 2))
            counts = np.bincount(owners, minlength=n_people)
            own = np.bincount(owners, squares, n_people) / np.maximum(counts, 1)
            self.unrest[context] = np.where(counts, (own + squares.mean()) / 2, 1.3 * squares.mean())

    def departures(self, clip: Clip, context: int | None) -> np.ndarray:
        """(2, people, features): weighted departures, and their weights, which are 0 where either side was unseen.

        Add these up over responses and give the sum to `mean_squares`. With no context, the clip is of a body at rest.
        """
        features = self.describe([clip])[0]
        centre = mean_seen(self._centres) if context is None else self._centres[context]
        departures = (features - centre) - self._styles
        if context is not None:
            departures[self._columns[context].people] -= self._habits[context]
        departures = self._in_units(departures)
        noise = SWING_NOISE * swings((features + centre) / 2) / self._units
        weights = zero_unseen(1 / (1 + noise * noise)) * ~np.isnan(departures)
        return np.array([zero_unseen(departures) * weights, weights])

    def misfits(self, clips: Sequence[Clip]) -> np.ndarray:
        """(clips, contexts) the square distance from each clip to the nearest template in each context."""
        origin = mean_seen(self._centres)
        points = zero_unseen((self.describe(clips) - origin) / self._units)
        misfits = []
        for column, centre, habits in zip(self._columns, self._centres, self._habits, strict=True):
            templates = zero_unseen((centre - origin + self._styles[column.people] + habits) / self._units)
            misfits.append((dot(templates, templates) - 2 * points @ templates.T).min(axis=1))
        return np.transpose(misfits) + dot(points, points)[:, None]

    def _strays(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each context, how far responses lie from their person's mean over that play mode, and whose they are."""
        modes = np.array([column.mode for column in self._columns])
        usual = {mode: mean_seen(self._centres[modes == mode]) for mode in set(modes.tolist())}
        for column in self._columns:
            clips, owners = column.sample()
            yield self.describe(clips) - usual[column.mode] - self._styles[owners], owners

    def _in_units(self, differences: np.ndarray) -> np.ndarray:
        scaled = differences / self._units
        return scaled / np.sqrt(1 + scaled * scaled / SATURATION**2)


def mean_squares(departures: np.ndarray) -> np.ndarray:
    """(people,) of the mean departures, with well-measured features counting for more; NaN if none was seen."""
    sums, weights = departures
    roots = np.sqrt(weights)
    return ratio(dot(sums, sums / (roots + 1e-9)), dot(weights, roots)) + 1e-3
