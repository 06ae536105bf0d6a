"""Which of the enrolled does a response resemble? One linear space, shared by all cues, answers that.

A response is described by how it differs from everyone's responses to the same cue. A person's template is mostly
their mean difference over all cues, so a cue that they never saw still identifies them. Whitening plays down what
varies within a person. The *likeness* is how much of a template the response contains: about 1 for its own person, and
about 0 for anyone else.
"""

from collections.abc import Sequence

import numpy as np

from cuedid_game.recognition.arrays import dot, mean_seen, median_seen, unit, zero_unseen
from cuedid_game.recognition.cells import Column, Describe
from cuedid_game.recognition.templates import Templates
from cuedid_game.recognition.whitening import whitener

SOFTNESS = 0.65
"""A feature saturates at about this many mean deviations from its context's median, so no outlier can dominate."""
CENTRALITY_WEIGHT = 0.3
"""The weight of being near the median, beside that of being above or below it."""
DRIFT = 0.25
"""The share of a style that is taken to vary between visits, which an enrolment of one visit cannot show."""
SHRINKAGE = 0.5
"""How far the scatter within people is drawn towards its diagonal."""
LEAST_VARIANCE = 0.05
"""No encoded feature is trusted to be steadier than this."""
HABIT_SHARE = 0.25
"""How much of a person's habit in a context goes into their template for it."""


class Contrast:
    """Scores responses against each person's template.

    Attributes
    ----------
    clarity : (contexts, people)
        The cosine between a person's responses in a context and their style in the others; NaN in a gap.
    """

    def __init__(self, columns: Sequence[Column], n_people: int, describe: Describe) -> None:
        self._columns = columns
        self._medians, self._deviations = _norms(columns, describe)
        cells = [column.means(self._encode(describe(column.clips), context)) for context, column in enumerate(columns)]
        templates = Templates(columns, n_people, cells)
        self._centres, self._habits = templates.centres, templates.habits
        self._whitener = self._fit_whitener(templates.styles, describe)
        self._styles = zero_unseen(templates.styles) @ self._whitener
        self._energies = np.tile(dot(self._styles, self._styles), (len(columns), 1))
        self.clarity = np.full((len(columns), n_people), np.nan, np.float32)
        totals = np.zeros((n_people, 1), np.float32)
        for column in columns:
            totals[column.people] += column.cell_weights
        for context, column in enumerate(columns):
            habits, styles = self._habits[context].astype(np.float32) @ self._whitener, self._styles[column.people]
            elsewhere = styles * totals[column.people] - (styles + habits) * column.cell_weights
            self.clarity[context, column.people] = dot(unit(styles + habits), unit(elsewhere))
            habits *= HABIT_SHARE * column.cell_weights / (column.cell_weights + 0.25)
            self._energies[context, column.people] = dot(styles + habits, styles + habits)
            self._habits[context][:] = habits

    def misfits(self, features: np.ndarray) -> np.ndarray:
        """(contexts,) how unlike each context's responses one response's ``features`` are."""
        return np.nan_to_num(mean_seen(np.log(self._deviations + np.abs(features - self._medians)).T), nan=np.inf)

    def likeness(self, features: np.ndarray, context: int) -> np.ndarray:
        """(clips, people) for ``features`` (clips, features) of responses in one context."""
        whitened = zero_unseen(self._encode(features, context) - self._centres[context]) @ self._whitener
        products = whitened @ self._styles.T
        products[:, self._columns[context].people] += whitened @ self._habits[context].astype(np.float32).T
        return products / (self._energies[context] + 1e-3)

    def _encode(self, features: np.ndarray, context: int) -> np.ndarray:
        """Each feature as a point on a half circle: which side of the median it lies, and how near."""
        offsets = (features - self._medians[context]) / (SOFTNESS * self._deviations[context])
        centrality = 1 / np.sqrt(1 + offsets * offsets)
        return np.concatenate([offsets * centrality, centrality], axis=1)

    def _fit_whitener(self, styles: np.ndarray, describe: Describe) -> np.ndarray:
        parts = []
        for context, column in enumerate(self._columns):
            clips, owners = column.sample()
            parts.append(self._encode(describe(clips), context) - self._centres[context] - (1 - DRIFT) * styles[owners])
        residuals = zero_unseen(np.concatenate(parts))
        variances = (dot(residuals.T, residuals.T) + 1) / len(residuals) + LEAST_VARIANCE
        variances[len(variances) // 2 :] /= CENTRALITY_WEIGHT
        return whitener(residuals, SHRINKAGE, variances)


def _norms(columns: Sequence[Column], describe: Describe) -> tuple[np.ndarray, np.ndarray]:
    """(contexts, features) twice: each feature's median, and its mean deviation from that.

    A context with few responses borrows its deviations from the others.
    """
    medians, deviations = [], []
    for column in columns:
        features = describe(column.sample()[0])
        medians.append(median_seen(features))
        deviations.append(mean_seen(np.abs(features - medians[-1])))
    freedom = np.array([[len(column.clips) - 1] for column in columns], np.float32)
    sums = zero_unseen(np.array(deviations)) * freedom
    pooled = (sums.sum(axis=0) + 0.01) / (freedom.sum() + 0.1)
    return np.array(medians), (sums + pooled) / (freedom + 1)
