"""Shares, means and curves with their counts, and 95% intervals over people.

One person's probes are alike, so an interval that treated them as independent would be far too narrow. People are
given random weights instead (the Bayesian bootstrap). That alone cannot allow for a kind of person who was never met,
so each limit of a share is taken with one more person, who always or never fails. With one result a person, this is
the interval of Clopper and Pearson.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from warnings import catch_warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.metrics import precision_recall_curve, roc_curve

N_RESAMPLES = 2000
LOW, HIGH = 2.5, 97.5
CALIBRATION_BINS = 10
N_THRESHOLDS = 60
"""A trade-off is kept at this many thresholds for each kind of error."""
MOST_LOG_ODDS = 700.0
"""About the most that a probability in floating point can express."""
NEVER = -1000.0
"""The score of an attempt that no threshold would accept."""


@dataclass(frozen=True)
class Estimate:
    """A figure from ``n`` values with its interval; NaN where the data gives none. A share also has its ``count``."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    n: int = 0
    count: int | None = None
    n_people: int = 0

    def percent(self, digits: int = 1) -> str:
        """Such as "4.2% (3.1 to 5.6)"."""
        return self.number(digits, 100, "%")

    def number(self, digits: int = 2, scale: float = 1, unit: str = "") -> str:
        """Such as "2.14 (1.98 to 2.31)"."""
        value, low, high = (f"{scale * number:z.{digits}f}" for number in (self.value, self.low, self.high))
        if not self.n:
            return "no data"
        return f"{value}{unit}" if np.isnan(self.low) else f"{value}{unit} ({low} to {high})"


class Band(NamedTuple):
    """A mean curve, its pointwise interval and the number of values behind each point, each (points,)."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    n: np.ndarray

    def at(self, point: int) -> Estimate:
        return Estimate(*(part[point].item() for part in self))

    def part(self, points: slice) -> "Band":
        return Band(*(part[points] for part in self))


@dataclass(frozen=True)
class TradeOff:
    """A DET curve: at each of the rising ``thresholds``, the mated scores below it and the others that reach it.

    ``misses_at`` holds the fewest misses at each given limit on the false accepts.
    """

    thresholds: np.ndarray
    misses: Band
    false_accepts: Band
    equal_error_rate: Estimate
    misses_at: dict[float, Estimate]


@dataclass(frozen=True)
class Difference:
    """The mean over people of a measure in ``of`` less that in ``against``. ``paired``: the same people did both."""

    measure: str
    of: str
    against: str
    estimate: Estimate
    paired: bool


class PrecisionRecall(NamedTuple):
    """As the threshold falls: the share of answers that are right, and of all probes answered rightly and at all."""

    precision: np.ndarray
    recall: np.ndarray
    answered: np.ndarray
    threshold: np.ndarray


def band(shares: ArrayLike, people: ArrayLike) -> Band:
    """The mean of ``shares`` (probes, points), which lie between 0 and 1 or are NaN where a probe has none."""
    by_person = pd.DataFrame(np.asarray(shares, float)).groupby(np.asarray(people))
    return _band(by_person.sum().to_numpy(), by_person.count().to_numpy())


def rate(events: ArrayLike, people: ArrayLike) -> Estimate:
    """The share of ``events`` that are true. One person's has no interval."""
    events = np.asarray(events, bool)
    if not len(events):
        return Estimate(count=0)
    sums, sizes = _by_person(events, people)
    value, low, high, _ = (part.item() for part in _band(sums[:, None], sizes[:, None]))
    return Estimate(value, low, high, len(events), int(events.sum()), len(sums))


def mean(values: ArrayLike, people: ArrayLike, least: float = -np.inf, most: float = np.inf) -> Estimate:
    """With Student's interval on the error between people. There is none if their means are all the same."""
    values = np.asarray(values, float)
    if not len(values):
        return Estimate()
    sums, sizes = _by_person(values, people)
    n_people, spread = len(sums), np.linalg.norm(sums - values.mean() * sizes) / len(values)
    half = stats.t.ppf(HIGH / 100, n_people - 1) * spread / np.sqrt(1 - 1 / n_people) if spread > 1e-9 else np.nan
    low, high = np.clip([values.mean() - half, values.mean() + half], least, max(most, values.mean())).tolist()
    return Estimate(float(values.mean()), low, high, len(values), n_people=n_people)


def difference(measure: str, values: dict[str, pd.Series], of: str, against: str) -> Difference:
    """Student's interval on people's means; ``values`` are indexed by person. Welch's if few people did both."""
    first, second = (values[name].astype(float).groupby(level=0).mean() for name in (of, against))
    gaps = (first - second).dropna()
    paired = 2 * len(gaps) >= min(len(first), len(second))
    samples = [gaps] if paired else [first, second]
    n_people = sum(map(len, samples))
    value, low, high = gaps.mean() if paired else first.mean() - second.mean(), np.nan, np.nan
    if min(map(len, samples)) > 1 and any(np.ptp(sample) > 1e-9 for sample in samples):
        with catch_warnings(action="ignore", category=RuntimeWarning):  # of one sample that does not vary
            test = stats.ttest_1samp(gaps, 0) if paired else stats.ttest_ind(first, second, equal_var=False)
        low, high = test.confidence_interval()
    return Difference(measure, of, against, Estimate(value, low, high, n_people, n_people=n_people), paired)


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Of each entry against the rest of its row, to four decimals. Exact also where a probability folds to 1."""
    is_best = probabilities.argmax(axis=-1)[..., None] == np.arange(probabilities.shape[-1])
    rest = np.where(is_best, probabilities.sum(axis=-1, where=~is_best, keepdims=True), 1 - probabilities)
    with np.errstate(divide="ignore"):
        return (np.log(probabilities) - np.log(rest)).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS).round(4)


def ranks(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(probes,) the place of column ``truth`` in each row of ``scores``, from 1. Ties go to the first column."""
    own = scores[np.arange(len(scores)), truth, None]
    behind = (scores < own) | ((scores == own) & (np.arange(scores.shape[1]) > truth[:, None]))
    return (~behind).sum(axis=1)


def rank_curve(places: ArrayLike, people: ArrayLike, n_ranks: int) -> Band:
    """The share of probes whose person is among the first 1, 2, ... ``n_ranks``: the cumulative match curve."""
    codes, names = pd.factorize(np.asarray(people))
    return _band(*_below(np.asarray(places)[:, None], codes, len(names), np.arange(n_ranks) + 1.5))


def trade_off(
    mated: ArrayLike, people: ArrayLike, others: ArrayLike, other_people: ArrayLike, limits: Sequence[float] = ()
) -> TradeOff:
    """From the scores that should be accepted and those that should not, each with the person who was probed.

    ``others`` may have a row of scores for each probe, with NaN for none. The equal error rate is FVC2000's.
    """
    mated, others = np.asarray(mated, float)[:, None], np.asarray(others, float).reshape(np.size(other_people), -1)
    # There may be millions of scores, but far fewer that differ.
    (own, n_own), (rest, n_rest) = np.unique_counts(mated), np.unique_counts(others[~np.isnan(others)])
    scores, weights = np.append(own, rest), np.append(n_own, n_rest)
    false, true, levels = roc_curve(
        np.arange(len(scores)) < len(own), scores, sample_weight=weights, drop_intermediate=False
    )
    false, misses, levels = (part[levels > NEVER] for part in (false, 1 - true, levels))
    last = np.flatnonzero(false <= misses)[-1]
    equal = min(false[last : last + 2] + misses[last : last + 2]) / 2 if false[last] < misses[last] else false[last]
    within = {limit: np.flatnonzero(false <= limit)[-1] for limit in limits}

    # Evenly spread on the logarithmic axes of a plot.
    marks = np.geomspace(1 / weights.sum(), 1, N_THRESHOLDS)
    kept = [0, last, *within.values(), *np.searchsorted(false, marks), *np.searchsorted(-misses, -np.append(marks, 0))]
    thresholds = np.unique(levels[np.minimum(kept, len(levels) - 1)])
    codes, names = pd.factorize(np.append(people, other_people))
    missed = _below(mated, codes[: len(mated)], len(names), thresholds)
    below, sizes = _below(others, codes[len(mated) :], len(names), thresholds)
    drawn_false = _resample(sizes - below, sizes)[0]
    drawn_misses = _resample(*missed)[1:]
    counts = len(mated), len(set(codes[: len(mated)]))
    return TradeOff(
        thresholds,
        _band(*missed),
        _band(sizes - below, sizes),
        _estimate(equal, [(each + drawn_false)[_crossings(each, drawn_false)] / 2 for each in drawn_misses], *counts),
        {
            limit: _estimate(
                misses[at], [np.where(drawn_false <= limit, each, 1).min(1) for each in drawn_misses], *counts
            )
            for limit, at in within.items()
        },
    )


def calibration_bins(confidence: np.ndarray) -> np.ndarray:
    """Which of ten equal bins each probability falls in."""
    return np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)


def calibration_error(confidence: np.ndarray, correct: np.ndarray, people: ArrayLike) -> Estimate:
    """The expected calibration error: the gap between stated and observed accuracy, averaged over ten bins."""
    if not len(confidence):
        return Estimate()
    gaps = np.eye(CALIBRATION_BINS)[calibration_bins(confidence)] * (confidence - correct)[:, None]
    by_person = pd.DataFrame(gaps).groupby(np.asarray(people))
    weights = _weights(len(by_person))
    drawn = np.abs(weights @ by_person.sum().to_numpy()).sum(axis=1) / (weights @ by_person.size().to_numpy())
    return _estimate(np.abs(gaps.mean(axis=0)).sum(), (drawn, drawn), len(confidence), len(by_person))


def precision_recall(confidence: np.ndarray, correct: np.ndarray) -> PrecisionRecall:
    """For a recogniser that declines to answer below a threshold of ``confidence``, and always where that is NaN."""
    given = ~np.isnan(confidence)
    if not correct[given].any():
        return PrecisionRecall(*np.array([[0], [0], [given.sum() / max(len(given), 1)], [NEVER]]))
    precision, _, threshold = precision_recall_curve(correct[given], confidence[given])
    answered = (given.sum() - np.searchsorted(np.sort(confidence[given]), threshold)) / len(given)
    return PrecisionRecall(*(part[::-1] for part in (precision[:-1], precision[:-1] * answered, answered, threshold)))


def _by_person(values: np.ndarray, people: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each person's sum and count."""
    codes = pd.factorize(np.asarray(people), sort=True)[0]
    return np.bincount(codes, values), np.bincount(codes)


def _below(scores: np.ndarray, codes: np.ndarray, n_people: int, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(people, levels) twice: how many of a person's ``scores`` (probes, any) lie below each level, and in all."""
    cells = codes[:, None] * (len(levels) + 1) + np.searchsorted(levels, scores, side="right")
    counts = np.bincount(cells[~np.isnan(scores)], minlength=n_people * (len(levels) + 1))
    counts = counts.reshape(n_people, -1).cumsum(axis=1)
    return counts[:, :-1], np.repeat(counts[:, -1:], len(levels), axis=1)


def _band(sums: np.ndarray, sizes: np.ndarray) -> Band:
    """From each person's sums and counts (people, points)."""
    with np.errstate(invalid="ignore"):
        share = sums.sum(axis=0) / sizes.sum(axis=0)
        if len(sums) == 1:
            return Band(share, share * np.nan, share * np.nan, sizes[0])
        _, lows, highs = _resample(sums, sizes)
    low, high = np.minimum(np.percentile(lows, LOW, axis=0), share), np.percentile(highs, HIGH, axis=0)
    several = np.count_nonzero(sizes, axis=0) > 1
    low, high = np.where(several, [low, np.maximum(high, share)], np.nan)
    return Band(share, low, high, sizes.sum(axis=0))


def _resample(sums: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(resamples, points) shares: of these people, with one more who has none of the events, and who has all."""
    weights = _weights(len(sums))
    shares = weights @ sums / (weights @ sizes)
    # That one's part of the whole has a beta distribution, whatever the others' weights, so it is spread evenly.
    unmet = 1 - np.linspace(1, 0, N_RESAMPLES)[:, None] ** (1 / np.maximum(np.count_nonzero(sizes, axis=0), 1))
    return shares, shares * (1 - unmet), shares * (1 - unmet) + unmet


def _crossings(misses: np.ndarray, false_accepts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The index in (resamples, thresholds) at which each resample's two curves come closest."""
    return np.arange(len(misses)), np.abs(misses - false_accepts).argmin(axis=1)


@lru_cache(64)
def _weights(n_people: int) -> np.ndarray:
    """(resamples, people), seeded."""
    return np.random.default_rng(0).exponential(size=(N_RESAMPLES, n_people))


def _estimate(value: float, drawn: Sequence[np.ndarray], n: int, n_people: int) -> Estimate:
    """``drawn`` holds the resamples for the lower limit and for the upper."""
    if n_people == 1:
        return Estimate(float(value), n=n, n_people=1)
    low, high = min(np.percentile(drawn[0], LOW), value), max(np.percentile(drawn[1], HIGH), value)
    return Estimate(float(value), float(low), float(high), n, n_people=n_people)
