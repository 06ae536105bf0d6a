"""Which of the enrolled does a response resemble? One linear space, shared by all cues, answers that.

A response is described by how it differs from everyone's responses to the same cue. A person's template is mostly
their mean difference over all cues, so a cue that they never saw still identifies them. Whitening plays down what
varies within a person. The *likeness* is how much of a template the response contains: about 1 for its own person, and
about 0 for anyone else.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cuedid_game.recognition.arrays import dot, mean_seen, median_seen, zero_unseen
from cuedid_game.recognition.cells import Column, Describe, has_gaps
from cuedid_game.recognition.templates import Templates
from cuedid_game.recognition.whitening import whitener

SOFTNESS = 0.65
"""A feature saturates at about this many mean deviations from its context's median, so no outlier can dominate."""
FADE = 1.5
"""A feature counts half at this many deviations beyond what anyone enrolled did: it shows a chair, not a person."""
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

    Each of ``widths`` is a view that sees only so many leading features. The whitener is triangular, so the leading
    dimensions of the space are exactly the space of those features alone, and a further view costs no further fit.

    Attributes
    ----------
    reliability : (people,)
        The share of each style that is not chance, and so the likeness to expect of that person's own responses.
    """

    def __init__(self, columns: Sequence[Column], n_people: int, describe: Describe, widths: Sequence[int]) -> None:
        self._columns = columns
        self._views = [slice(2 * width) for width in widths]
        self._medians, self._deviations, self._lowest, self._highest = _norms(columns, n_people, describe)
        cells = [column.means(self._encode(describe(column.clips), context)) for context, column in enumerate(columns)]
        templates = Templates(columns, n_people, cells, people_first=False)
        self.reliability = _reliability(columns, templates)
        self._centres, self._habits = templates.centres, templates.habits
        self._whitener = self._fit_whitener(templates.styles, describe)
        self._styles = zero_unseen(templates.styles) @ self._whitener
        self._energies = np.tile(self._energies_of(self._styles), (len(columns), 1, 1))
        for context, column in enumerate(columns):
            habits = self._habits[context].astype(np.float32) @ self._whitener
            habits *= HABIT_SHARE * column.cell_weights / (column.cell_weights + 0.25)
            self._energies[context][:, column.people] = self._energies_of(self._styles[column.people] + habits)
            self._habits[context][:] = habits

    def likeness(self, features: np.ndarray, context: int) -> np.ndarray:
        """(views, clips, people) for ``features`` (clips, features) of responses in one context."""
        beyond = np.maximum(features - self._highest[context], self._lowest[context] - features).clip(0)
        trust = 1 / (1 + np.square(beyond / (FADE * self._deviations[context])))
        codes = (self._encode(features, context) - self._centres[context]) * np.repeat(trust, 2, axis=1)
        whitened, habits = zero_unseen(codes) @ self._whitener, self._habits[context].astype(np.float32)
        products = np.array([whitened[:, view] @ self._styles[:, view].T for view in self._views])
        products[..., self._columns[context].people] += [whitened[:, view] @ habits[:, view].T for view in self._views]
        return products / (self._energies[context][:, None] + 1e-3)

    def _encode(self, features: np.ndarray, context: int) -> np.ndarray:
        """Each feature as a point on a half circle: which side of the median it lies, then how near."""
        offsets = (features - self._medians[context]) / (SOFTNESS * self._deviations[context])
        centrality = 1 / np.sqrt(1 + offsets * offsets)
        return np.stack([offsets * centrality, centrality], axis=-1).reshape(len(features), -1)

    def _fit_whitener(self, styles: np.ndarray, describe: Describe) -> np.ndarray:
        parts = []
        for context, column in enumerate(self._columns):
            clips, owners = column.sample()
            parts.append(self._encode(describe(clips), context) - self._centres[context] - (1 - DRIFT) * styles[owners])
        residuals = zero_unseen(np.concatenate(parts))
        variances = (dot(residuals.T, residuals.T) + 1) / len(residuals) + LEAST_VARIANCE
        variances[1::2] /= CENTRALITY_WEIGHT
        return whitener(residuals, SHRINKAGE, variances)

    def _energies_of(self, templates: np.ndarray) -> np.ndarray:
        return np.array([dot(templates[:, view], templates[:, view]) for view in self._views])


def _norms(columns: Sequence[Column], n_people: int, describe: Describe) -> np.ndarray:
    """(4, contexts, features): each feature's median, its mean deviation from that, and its least and greatest value.

    A context with few responses borrows its deviations from the others.
    """
    rows, counts = [], []
    for features in _completed(columns, n_people, describe):
        median = median_seen(features)
        counts.append([len(features)])
        rows.append([median, mean_seen(np.abs(features - median)), np.fmin.reduce(features), np.fmax.reduce(features)])
    norms = np.array(rows).swapaxes(0, 1)
    freedom = np.array(counts, np.float32) - 1
    sums = zero_unseen(norms[1]) * freedom
    pooled = (sums.sum(axis=0) + 0.01) / (freedom.sum() + 0.1)
    norms[1] = (sums + pooled) / (freedom + 1)
    return norms


def _completed(columns: Sequence[Column], n_people: int, describe: Describe) -> Iterator[np.ndarray]:
    """Each context's features, with what is expected of the people who never met it.

    Without them, the few who did would set its norms, and everyone else would look out of range.
    """
    if not has_gaps(columns, n_people):
        yield from (describe(column.clips) for column in columns)
        return
    cells = [column.means(describe(column.clips)) for column in columns]
    templates = Templates(columns, n_people, cells, people_first=False)
    for column, centre in zip(columns, templates.centres, strict=True):
        expected = centre + np.delete(templates.styles, column.people, axis=0)
        yield np.concatenate([describe(column.clips), *[expected] * round(len(column.clips) / len(column.people))])


def _reliability(columns: Sequence[Column], templates: Templates) -> np.ndarray:
    """A style is a mean over contexts, and the habits around it show that mean's standard error."""
    scatter, n_cells = np.zeros((2, len(templates.styles)), np.float32)
    for column, habits in zip(columns, templates.habits, strict=True):
        scatter[column.people] += np.square(habits, dtype=np.float32).sum(axis=1)
        n_cells[column.people] += 1
    chance = scatter / np.maximum(n_cells * (n_cells - 1), 1)
    return (1 - chance / (np.nansum(templates.styles**2, axis=1) + 1e-6)).clip(0, 1)
