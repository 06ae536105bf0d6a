"""Which of the enrolled people a walk is most like."""

from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.arrays import dot, unit, zero_unseen
from cuedid_game.recognition.walk.features import N_QUANTILES
from cuedid_game.recognition.walk.scale import MOST_WINDOWS, PRIOR_WINDOWS, Scale, thin
from cuedid_game.recognition.whitening import whitener

WAVE = 5.0
"""Radians to one unit of a scaled quantile."""
SHRINKAGE = 0.1
DIAGONAL_WINDOWS = 200
"""With this many windows, the measured covariance and its diagonal count equally."""
TYPICAL_VARIANCE = 0.2


class Discriminant:
    """Each person's mean window, in a space where one person's windows vary equally in every direction.

    ``windows`` holds the features (windows, features) of each person.
    """

    def __init__(self, windows: Sequence[np.ndarray]) -> None:
        self._scale = Scale(np.concatenate(windows))
        ends = np.cumsum([len(rows) for rows in windows])
        residuals = zero_unseen(self._encode(np.concatenate(windows)))
        means = np.array([_centre(codes) for codes in np.split(residuals, ends[:-1])])
        self._middle = _centre(means)
        self._whitening = _whitening(residuals)
        self._templates = unit(means @ self._whitening)
        self._precision = _precision(self._whitening, thin(means, MOST_WINDOWS) @ self._whitening)

    def embed(self, walks: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Each walk's windows at unit length, so that a badly tracked one counts for no more than a good one."""
        embedded = unit(np.concatenate([self._complete(rows) for rows in walks]) @ self._whitening)
        return np.split(embedded, np.cumsum([len(rows) for rows in walks])[:-1])

    def scores(self, sums: np.ndarray) -> np.ndarray:
        """(..., people) from sums of embedded windows: minus the logarithm of the cosine distance to each person."""
        return -np.log(1.001 - unit(sums) @ self._templates.T).astype(float)

    def _encode(self, rows: np.ndarray) -> np.ndarray:
        """Scale ``rows`` and add each quantile as a point on a circle.

        A linear score can then ask whether a length is near someone's, not only whether it is long. That about halves
        the errors.
        """
        scaled = self._scale(rows)
        angles = WAVE * scaled[:, :N_QUANTILES]
        return np.concatenate([scaled, np.cos(angles), np.sin(angles)], axis=1)

    def _complete(self, rows: np.ndarray) -> np.ndarray:
        """Encode and centre ``rows``, and give what was not seen its likeliest value."""
        codes = self._encode(rows) - self._middle
        unseen = np.isnan(codes).any(axis=0)
        if unseen.any():
            codes[:, unseen] = 0
            precision = self._precision[unseen]
            codes[:, unseen] = -np.linalg.solve(precision[:, unseen], precision @ codes.T).T
        return codes


def _centre(rows: np.ndarray) -> np.ndarray:
    """Take their mean from ``rows`` in place, and give it."""
    mean = rows.mean(axis=0)
    rows -= mean
    return mean


def _whitening(residuals: np.ndarray) -> np.ndarray:
    """The fewer the ``residuals``, the more their covariance is shrunk to its diagonal, and that to a typical one."""
    n_windows = len(residuals)
    variances = (dot(residuals.T, residuals.T) + PRIOR_WINDOWS * TYPICAL_VARIANCE) / (n_windows + PRIOR_WINDOWS)
    trust = (1 - SHRINKAGE) * n_windows / (n_windows + DIAGONAL_WINDOWS)
    return whitener(residuals, 1 - trust, variances + 1e-3)


def _precision(whitening: np.ndarray, means: np.ndarray) -> np.ndarray:
    """The inverse covariance of everyone's windows, from people's whitened ``means``, by Woodbury's identity."""
    directions = whitening @ means.T
    inner = means @ means.T + len(means) * np.eye(len(means), dtype=np.float32)
    return whitening @ whitening.T - directions @ np.linalg.solve(inner, directions.T)
