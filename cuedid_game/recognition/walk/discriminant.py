"""Which of the enrolled people a walk is most like."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import strtri

from cuedid_game.recognition.walk.features import UNITS
from cuedid_game.recognition.walk.scale import MOST_WINDOWS, PRIOR_WINDOWS, Scale, thin, zero_unseen

SHRINKAGE = 0.1
DIAGONAL_WINDOWS = 200
"""With this many windows, the measured covariance and its diagonal count equally."""


class Discriminant:
    """Each person's mean window, in a space where one person's windows vary equally in every direction.

    ``windows`` holds the features (windows, features) of each person.
    """

    def __init__(self, windows: Sequence[np.ndarray]) -> None:
        self._scale = Scale(np.concatenate(windows))
        scaled = [zero_unseen(self._scale(rows)) for rows in windows]
        means = np.array([rows.mean(axis=0) for rows in scaled])
        residuals = np.concatenate([rows - mean for rows, mean in zip(scaled, means, strict=True)])
        typical = np.fmin(UNITS / self._scale.width, 0.5).astype(np.float32) ** 2
        self._centre = means.mean(axis=0)
        self._whitening = _whitening(residuals, len(residuals) - len(means), typical)
        self._means = (means - self._centre) @ self._whitening
        self._templates = _unit(self._means)

    def embed(self, walks: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Each walk's windows at unit length, so that a badly tracked one counts for no more than a good one."""
        embedded = _unit(np.concatenate([self._complete(rows) for rows in walks]) @ self._whitening)
        return np.split(embedded, np.cumsum([len(rows) for rows in walks])[:-1])

    def scores(self, sums: np.ndarray) -> np.ndarray:
        """(..., people) from sums of embedded windows: minus the logarithm of the cosine distance to each person."""
        return -np.log(1.001 - _unit(sums) @ self._templates.T).astype(float)

    def _complete(self, rows: np.ndarray) -> np.ndarray:
        """Scale ``rows``, and give unseen features their likeliest values. The gallery's mean would double errors."""
        scaled = self._scale(rows) - self._centre
        unseen = np.isnan(scaled).any(axis=0)
        if unseen.any():
            scaled[:, unseen] = 0
            precision = self._precision[unseen]
            scaled[:, unseen] = -np.linalg.solve(precision[:, unseen], precision @ scaled.T).T
        return scaled

    @cached_property
    def _precision(self) -> np.ndarray:
        """The inverse covariance of everyone's scaled windows, by Woodbury's identity."""
        means = thin(self._means, MOST_WINDOWS)
        directions = self._whitening @ means.T
        inner = means @ means.T + len(means) * np.eye(len(means), dtype=np.float32)
        return self._whitening @ self._whitening.T - directions @ np.linalg.solve(inner, directions.T)


def _whitening(residuals: np.ndarray, freedom: int, typical: np.ndarray) -> np.ndarray:
    """The matrix that whitens ``residuals``. Their covariance is shrunk to its diagonal, and that to ``typical``."""
    scatter = residuals.T @ residuals
    variances = (scatter.diagonal() + PRIOR_WINDOWS * typical) / (freedom + PRIOR_WINDOWS)
    trust = (1 - SHRINKAGE) * freedom / (freedom + DIAGONAL_WINDOWS)
    covariance = scatter * (trust / max(freedom, 1)) + np.diag((1 - trust) * variances + 1e-4)
    return strtri(cholesky(covariance, check_finite=False))[0]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
