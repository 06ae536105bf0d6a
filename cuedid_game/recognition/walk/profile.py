"""How far a walk is from one person's, in that person's own terms.

Nobody else comes into it, so it tells a stranger as well with one person enrolled as with a hundred.
"""

import numpy as np

from cuedid_game.recognition.arrays import mean_seen, zero_unseen
from cuedid_game.recognition.walk.features import UNITS
from cuedid_game.recognition.walk.scale import Scale

N_HABITS = 12
DAMPING = 0.75
"""How much of a difference is forgiven along the person's own `N_HABITS` main ways to vary, such as the view."""


class Profile:
    """One person's windows (windows, features): their scale, their mean, and the main ways in which they vary.

    ``breadth`` is the mean logarithm of that scale, in `UNITS`.
    """

    def __init__(self, rows: np.ndarray) -> None:
        self._scale = Scale(rows)
        self.breadth = float(mean_seen(np.log(self._scale.width / UNITS)))
        scaled = zero_unseen(self._scale(rows))
        self._mean = scaled.mean(axis=0)
        scaled -= self._mean
        strengths, mixtures = np.linalg.eigh(scaled @ scaled.T)
        self._habits = (mixtures / np.sqrt(np.maximum(strengths, 1e-2))).T[-N_HABITS:] @ scaled

    def compare(self, rows: np.ndarray) -> tuple[float, float]:
        """Minus the log of the mean square by which ``rows`` differ on average, and the share of features compared."""
        offsets = self._scale(rows) - self._mean
        seen = ~np.isnan(offsets)
        offset = zero_unseen(mean_seen(offsets))
        offset -= DAMPING * (self._habits @ offset) @ self._habits
        mean_square = offset @ offset / max(np.count_nonzero(seen.any(axis=0)), 1)
        return -float(np.log(mean_square + 1e-3)), float(seen.mean())
