"""Is the player really that person? The distance between them answers that, with nobody else to compare.

Departures from a person's template are averaged over the responses. Chance departures cancel, and those of another
body's posture do not. The unit is physical, so a stranger lies about as far away in any gallery.
"""

from collections.abc import Sequence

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
    """

    def __init__(self, columns: Sequence[Column], n_people: int, describe: Describe) -> None:
        self._columns, self.describe = columns, describe
        templates = Templates(columns, n_people, [column.means(describe(column.clips)) for column in columns])
        self._centres, self._styles, self._habits = templates.centres, templates.styles, templates.habits
        for column, habits in zip(columns, self._habits, strict=True):
            habits *= column.cell_weights / (column.cell_weights + HABIT_PRIOR)
        # A feature that ranges widely within one person's game must differ by more, though not in proportion.
        self._units = np.sqrt(RESOLUTION * np.hypot(RESOLUTION, self._ranges()))
        self.liveliness = float(np.nan_to_num(mean_seen(np.log(self._units / RESOLUTION))))

    def departures(self, clip: Clip, context: int | None) -> np.ndarray:
        """(2, people, features): weighted departures, and their weights, which are 0 where either side was unseen.

        Add these up over responses and give the sum to `mean_squares`. With no context, the clip is of a body at rest.
        """
        features = self.describe([clip])[0]
        centre = mean_seen(self._centres) if context is None else self._centres[context]
        departures = (features - centre) - self._styles
        if context is not None:
            departures[self._columns[context].people] -= self._habits[context]
        departures /= self._units
        departures /= np.sqrt(1 + departures * departures / SATURATION**2)
        noise = SWING_NOISE * swings((features + centre) / 2) / self._units
        weights = zero_unseen(1 / (1 + noise * noise)) * ~np.isnan(departures)
        return np.array([zero_unseen(departures) * weights, weights])

    def _ranges(self) -> np.ndarray:
        """(features,) how far responses stray from their person's mean over all the cues of a play mode."""
        modes = np.array([column.mode for column in self._columns])
        strays = []
        for column in self._columns:
            clips, owners = column.sample()
            usual = mean_seen(self._centres[modes == column.mode]) + self._styles[owners]
            strays.append(mean_seen(np.abs(self.describe(clips) - usual)))
        return 1.25 * mean_seen(np.array(strays))


def mean_squares(departures: np.ndarray) -> np.ndarray:
    """(people,) of the mean departures, with well-measured features counting for more; NaN if none was seen."""
    sums, weights = departures
    roots = np.sqrt(weights)
    return ratio(dot(sums, sums / (roots + 1e-9)), dot(weights, roots)) + 1e-3
