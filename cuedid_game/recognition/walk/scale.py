"""Features on a common, bounded scale."""

import numpy as np

from cuedid_game.recognition.walk.features import UNITS

SOFTNESS = 1.5
"""The standard deviations from the median at which features begin to be squashed."""
PRIOR_WINDOWS = 3
"""What `UNITS` counts for, beside the windows that were measured."""
MOST_WINDOWS = 1000
_FLOOR = 0.02


class Scale:
    """Maps features to (-1, 1) by the median and spread of ``rows``, so that a tracking fault costs little.

    A feature that all of ``rows`` lack always maps to NaN.
    """

    def __init__(self, rows: np.ndarray) -> None:
        ordered = np.sort(thin(rows, MOST_WINDOWS).T)  # NaN sorts last
        n_seen = np.count_nonzero(~np.isnan(ordered), axis=1)
        places = np.rint(np.outer(n_seen - 1, (0.16, 0.5, 0.84))).astype(int)
        low, median, high = np.take_along_axis(ordered, places, axis=1).T
        variance = ((high - low) / 2) ** 2 + UNITS**2 * (_FLOOR + PRIOR_WINDOWS / len(rows))
        self._median = median
        self.width = (SOFTNESS * np.sqrt(variance)).astype(np.float32)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.tanh((rows - self._median) / self.width)


def thin(rows: np.ndarray, most: int) -> np.ndarray:
    """At most ``most`` of ``rows``, evenly spread."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]
