"""Rates and curves with their counts, and 95% intervals that resample people.

One person's probes are alike, so an interval that treated them as independent would be far too narrow.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

N_RESAMPLES = 2000
PERCENTILES = (2.5, 97.5)
Z = 1.96
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Estimate:
    """A mean of ``n`` values with its interval; NaN where the data gives none. A rate also has its ``count``."""

    value: float
    low: float
    high: float
    n: int
    count: int | None = None

    def percent(self, digits: int = 1) -> str:
        """Such as "4.2% (3.1 to 5.6)"."""
        return self._text(100, digits, "%")

    def number(self, digits: int = 2) -> str:
        """Such as "2.14 (1.98 to 2.31)"."""
        return self._text(1, digits, "")

    def _text(self, scale: float, digits: int, unit: str) -> str:
        value, low, high = (f"{scale * number:.{digits}f}" for number in (self.value, self.low, self.high))
        if not self.n:
            return "no data"
        return f"{value}{unit}" if np.isnan(self.low) else f"{value}{unit} ({low} to {high})"


class Band(NamedTuple):
    """A mean curve and its pointwise interval, each (points,)."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Roc(NamedTuple):
    false_rate: np.ndarray
    true_rate: np.ndarray
    area: float


class PrecisionRecall(NamedTuple):
    """As the threshold falls: the share of answers that are right, and of all probes answered rightly and at all."""

    precision: np.ndarray
    recall: np.ndarray
    answered: np.ndarray
    threshold: np.ndarray


def band(values: ArrayLike, people: ArrayLike) -> Band:
    """The mean of ``values`` (probes, points), with the interval from drawing ``people`` (probes,) with replacement."""
    values = np.asarray(values, float)
    mean = values.mean(axis=0)
    sums, sizes = _resample(values, people)
    if len(sums) == 1:
        return Band(mean, mean * np.nan, mean * np.nan)
    return Band(mean, *np.percentile(sums / sizes[:, None], PERCENTILES, axis=0))


def mean(values: ArrayLike, people: ArrayLike) -> Estimate:
    values = np.asarray(values, float)
    if not len(values):
        return Estimate(np.nan, np.nan, np.nan, 0)
    value, low, high = (float(part[0]) for part in band(values[:, None], people))
    return Estimate(value, low, high, len(values))


def rate(events: ArrayLike, people: ArrayLike, n_distinct: int | None = None) -> Estimate:
    """The share of ``events`` that are true.

    Resampling cannot widen a count of zero or a single person, so the interval is never narrower than Wilson's for
    ``n_distinct`` independent probes. Give that number where splits use the same probes again.
    """
    events = np.asarray(events, bool)
    share = mean(events, people)
    if not share.n:
        return Estimate(np.nan, np.nan, np.nan, 0, 0)
    low, high = _wilson(share.value, n_distinct or share.n)
    return Estimate(
        share.value, float(np.fmin(share.low, low)), float(np.fmax(share.high, high)), share.n, int(events.sum())
    )


def ranks(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(probes,) the place of column ``truth`` in each row of ``scores``, from 1. Ties go to the first column."""
    own = scores[np.arange(len(scores)), truth, None]
    behind = (scores < own) | ((scores == own) & (np.arange(scores.shape[1]) > truth[:, None]))
    return (~behind).sum(axis=1)


def rank_curve(places: np.ndarray, people: ArrayLike, n_ranks: int) -> Band:
    """The share of probes whose person is among the first 1, 2, ... ``n_ranks``: the cumulative match curve."""
    return band(places[:, None] <= np.arange(1, n_ranks + 1), people)


def calibration_bins(confidence: np.ndarray) -> np.ndarray:
    """Which of ten equal bins each probability falls in."""
    return np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)


def calibration_error(confidence: np.ndarray, correct: np.ndarray, people: ArrayLike) -> Estimate:
    """The expected calibration error: the gap between stated and observed accuracy, averaged over ten bins."""
    if not len(confidence):
        return Estimate(np.nan, np.nan, np.nan, 0)
    gaps = np.eye(CALIBRATION_BINS)[calibration_bins(confidence)] * (confidence - correct)[:, None]
    sums, sizes = _resample(gaps, people)
    low, high = np.percentile(np.abs(sums).sum(axis=1) / sizes, PERCENTILES) if len(sums) > 1 else (np.nan, np.nan)
    error = float(np.abs(gaps.mean(axis=0)).sum())
    # Noise only adds to this error, so nearly every resample can lie above it.
    return Estimate(error, float(np.minimum(low, error)), float(high), len(confidence))


def roc(scores: np.ndarray, positive: np.ndarray) -> Roc:
    """Accepting from the highest score down. Needs both positives and negatives."""
    _, true, false = _accepted(scores, positive)
    false_rate, true_rate = np.append(0, false / false[-1]), np.append(0, true / true[-1])
    return Roc(false_rate, true_rate, float(np.trapezoid(true_rate, false_rate)))


def precision_recall(confidence: np.ndarray, correct: np.ndarray) -> PrecisionRecall:
    """For a recogniser that declines to answer below a threshold of ``confidence``."""
    threshold, right, wrong = _accepted(confidence, correct)
    return PrecisionRecall(right / (right + wrong), right / len(correct), (right + wrong) / len(correct), threshold)


def _accepted(scores: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct score, highest first, with the number of positives and of negatives that reach it."""
    negated, level = np.unique(-np.asarray(scores), return_inverse=True)
    positives = np.bincount(level, weights=positive).cumsum()
    return -negated, positives, np.bincount(level).cumsum() - positives


def _resample(values: np.ndarray, people: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The sums (resamples, points) and sizes (resamples,) of seeded bootstrap samples; one sample for one person."""
    names, codes = np.unique(people, return_inverse=True)
    sums = np.zeros((len(names), values.shape[1]))
    np.add.at(sums, codes, values)
    chances = np.full(len(names), 1 / len(names))
    draws = np.random.default_rng(0).multinomial(len(names), chances, N_RESAMPLES if len(names) > 1 else 1)
    return draws @ sums, draws @ np.bincount(codes)


def _wilson(share: float, n: int) -> tuple[float, float]:
    centre, scale = share + Z**2 / (2 * n), 1 + Z**2 / n
    half = Z * np.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2))
    return float(np.clip((centre - half) / scale, 0, share)), float(np.clip((centre + half) / scale, share, 1))
