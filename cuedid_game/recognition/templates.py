"""What each enrolled person is expected to do, and how far anyone strays from that (docs/method.md).

A response = its context's centre + the person's style + their habit in that context + the visit's offset + noise.
A context is a cue in one play mode. What all people share is learnt from a cohort of bounded size, and then each
person's template from their own responses alone.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cuedid_game.recognition.calibration import Population
from cuedid_game.recognition.features import (
    GROUPS_OF,
    N_SETUP,
    Features,
    Group,
    dot,
    mean_seen,
    means_by,
    thin,
    zero_unseen,
)

# Limits on work. Results hardly depend on them.
COHORT_PEOPLE, COHORT_ROWS = 100, 1500
RANK = 256
CHUNK_ROWS = 256
SKETCH = 96
GAP_ROUNDS = 3

MOST_VISITS = 3
"""A person's latest visits that each have a template of their own, beside the one of all their visits."""
SOFTNESS = 0.9
"""A code saturates at about this many mean deviations from its context's centre, so no outlier can dominate."""
CENTRALITY = 0.4
"""The weight of being near the centre, beside that of being above or below it."""
STYLE_DRIFT = 0.15
"""The share of a style that the whitening takes to vary between visits, which one visit cannot show."""
SHRINKAGE = 0.4
"""How far the scatter within people is drawn towards its diagonal; less with more than `COHORT_ROWS` responses."""
LEAST_VARIANCE = 0.05
"""No code is trusted to be steadier than this."""
PRIOR_PEOPLE = 20
"""What the population's spread counts for, beside that of the enrolled."""
LIFELESS = 0.06
"""At this share of its usual liveliness, a feature is taken to show half the usual differences between people."""
SWING_NOISE = 0.15
"""The share of a signal's swing in a response by which its summaries are uncertain. Still limbs tell the most."""
ONE_PERSON = 0.25
"""How far apart the styles of one person's two enrolments lie, where those of two people lie 1 apart."""
CHANCE_HABITS = 1.25
"""How much further apart than usual two people's habits lie in a context by chance."""
FROZEN = 1e-3
"""No sensor reports a living body as steady as this."""


class Sight(IntEnum):
    """The part of the features that a response shows."""

    WHOLE = 0
    UPPER_BODY = 1
    BUILD = 2


class Enrolment(NamedTuple):
    """Responses, sorted by person, with codes for their labels.

    ``visits`` count from 1 within each person up to `MOST_VISITS`, and are 0 for a response of no such visit.
    """

    rows: Sequence[np.ndarray] | np.ndarray
    people: np.ndarray
    contexts: np.ndarray
    visits: np.ndarray
    weights: np.ndarray

    def take(self, places: np.ndarray) -> "Enrolment":
        """With the rows as one array, and the people counted from 0."""
        rows = np.array([self.rows[place] for place in places.tolist()], np.float32)
        people = np.unique(self.people[places], return_inverse=True)[1]
        return Enrolment(rows, people, self.contexts[places], self.visits[places], self.weights[places])


class Reference:
    """What the cohort shows of everyone: the centres, the scale of each feature, and what varies within a person.

    *Values* are the features that are in use, then the set-up. *Codes* are two bounded numbers for each feature.

    Attributes
    ----------
    centres : (contexts, values)
    swings, scatter : (contexts, features)
        How far each signal moves within a response, and the variance of responses about their person's style.
    between, noise, drift : (features,)
        The `Population`'s, adapted to this tracker and these people.
    steadiness : (contexts, codes)
        How much each context counts towards a style.
    noises, importance : (contexts, features), (features,)
        The variance of a response about its cell, and each feature's share in what tells people apart.
    n_wanted, sight_sizes : (sights,)
        How many features a perfect tracker would give for a comparison, and how many are in use.
    is_puppet : bool
        Whether everyone enrolled through one rigid figure, as with the pointer. A stranger would look the same.
    """

    def __init__(self, cohort: Enrolment, features: Features, evidence: str, population: Population) -> None:
        rows, people, contexts = np.asarray(cohort.rows), cohort.people, cohort.contexts
        wanted = features.columns(evidence)
        used = wanted[~np.isnan(rows[:, wanted]).all(axis=0)]
        self.features, self.n_used = features, len(used)
        self.n_wanted = np.array([len(wanted), len(wanted), len(features.columns("body"))], np.float32)
        self.columns = np.append(used, len(features) + np.arange(N_SETUP))
        self.groups, self.needs_legs = features.groups[used], features.needs_legs[used]
        values, swings = rows[:, self.columns], features.swings(rows)[:, used]
        self.centres, styles = fit_centres(values, people, contexts, cohort.weights)
        self.swings = means_by(swings, contexts, len(self.centres))
        offsets, styles = (values - self.centres[contexts])[:, :-N_SETUP], styles[:, :-N_SETUP]
        self.scatter = zero_unseen(means_by(np.square(offsets - styles[people]), contexts, len(self.centres)))

        usual = Population(*(variances[used] for variances in population))
        lively = liveliness(values[:, :-N_SETUP], swings, people)
        share = lively / usual.liveliness + 1e-3
        expected = usual.between * share / (share + LIFELESS)
        self.between = (np.nansum(styles**2, axis=0) + PRIOR_PEOPLE * expected) / (len(styles) - 1 + PRIOR_PEOPLE)
        self.noise, self.drift = usual.noise * np.minimum(share, 2) ** 0.7, usual.drift
        self.noises = self.noise / 4 + np.square(SWING_NOISE * self.swings)
        self.steadiness = np.tile(1 / np.sqrt(self.scatter + self.between), 2)
        importance = np.square(self.between / (self.between + self.noise + self.drift))
        self.importance = importance / (importance.sum() + 1e-9)
        is_still = (features.high > features.low)[used] & (swings.mean(axis=0) < FROZEN)
        self.is_puppet = bool(2 * is_still.sum() > (features.high > features.low)[used].sum() > 0) and bool(
            np.mean((lively < FROZEN**2) & (np.nansum(styles**2, axis=0) < FROZEN**2)) > 0.1
        )

        freedom = np.bincount(contexts).astype(np.float32)[:, None] - 1
        sums = zero_unseen(means_by(np.abs(offsets), contexts, len(self.centres))) * freedom
        pooled = (sums.sum(axis=0) + np.sqrt(self.noise + self.between)) / (freedom.sum() + 1)
        self.scales = SOFTNESS * np.sqrt(np.square((sums + 2 * pooled) / (freedom + 2)) + self.drift / 4)
        self.code_centres = np.zeros((len(self.centres), 2 * len(used)), np.float32)
        codes = self.encode(offsets, contexts)
        centres, code_styles = fit_centres(codes, people, contexts, cohort.weights)
        self.code_centres = zero_unseen(centres)
        self._fit_whitening(zero_unseen(codes - centres[contexts]), zero_unseen(code_styles), cohort, evidence)

    def encode(self, offsets: np.ndarray, contexts: np.ndarray) -> np.ndarray:
        """Each feature's offset from its centre as a point on a half circle: on which side it lies, then how near.

        A linear score can then ask whether a value is near someone's, not only whether it is high.
        """
        scaled = offsets / self.scales[contexts]
        nearness = 1 / np.sqrt(1 + scaled * scaled)
        return np.concatenate([scaled * nearness, CENTRALITY * nearness], axis=-1) - self.code_centres[contexts]

    def weigh(self, codes: np.ndarray, sight: int) -> np.ndarray:
        """``codes`` (rows, codes) times the inverse of the covariance within people, over the features in ``sight``."""
        scales, directions = self._whitenings[sight]
        scaled = codes * scales
        return (scaled - scaled @ directions.T @ directions) * scales

    def energies(self, codes: np.ndarray) -> np.ndarray:
        """(sights, rows) the whitened square length of ``codes`` in each sight."""
        energies = np.ones((len(Sight), len(codes)), np.float32)
        for sight, (scales, directions) in self._whitenings.items():
            scaled = codes * scales
            along = scaled @ directions.T
            energies[sight] = dot(scaled, scaled) - dot(along, along)
        return energies

    def _fit_whitening(self, codes: np.ndarray, styles: np.ndarray, cohort: Enrolment, evidence: str) -> None:
        """The covariance is a diagonal plus its main directions, so that any sight of it has a cheap inverse."""
        residuals, visited = codes - (1 - STYLE_DRIFT) * styles[cohort.people], cohort.visits > 0
        if visited.any():  # What really changed between visits is played down as much as ten responses' noise.
            visits = np.unique((cohort.people * (MOST_VISITS + 1) + cohort.visits)[visited], return_inverse=True)[1]
            offsets = means_by((codes - styles[cohort.people])[visited], visits, visits.max() + 1)
            residuals = np.concatenate([residuals, offsets * np.float32(np.sqrt(len(codes) / len(styles) / 10))])
        variances = (dot(residuals.T, residuals.T) + 1) / len(residuals) + LEAST_VARIANCE
        variances[self.n_used :] = (variances[self.n_used :] - LEAST_VARIANCE * (1 - CENTRALITY**2)) / CENTRALITY
        plenty = max(len(codes) / COHORT_ROWS, 1)
        shrinkage, rank = SHRINKAGE / plenty, round(RANK * plenty**0.5)
        self.code_scales = 1 / np.sqrt(shrinkage * variances)
        main = residuals * (self.code_scales * np.float32(np.sqrt((1 - shrinkage) / len(residuals))))
        if len(main) > rank:  # Halko, Martinsson and Tropp's randomised range finder, with one power step.
            mixed = np.random.default_rng(0).standard_normal((rank, len(main)), np.float32) @ main @ main.T
            main = _inverse_root(mixed.astype(float) @ mixed.T, 1e-9 * dot(mixed, mixed).max()) @ mixed @ main
        shown = {Sight.WHOLE: np.ones(self.n_used, bool), Sight.UPPER_BODY: ~self.needs_legs}
        if Group.SIZE in GROUPS_OF[evidence]:
            shown[Sight.BUILD] = np.isin(self.groups, GROUPS_OF["body"])
        self.sight_sizes = np.array([shown.get(sight, self.needs_legs).sum() for sight in Sight], np.float32)
        self._whitenings: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for sight, mask in shown.items():
            part = main * np.tile(mask, 2)
            self._whitenings[sight] = self.code_scales * np.tile(mask, 2), _inverse_root(part @ part.T, 1) @ part


class Templates:
    """Everyone's templates. A *cell* is one person in one context, and cell 0 stands for those that are empty.

    Attributes
    ----------
    styles : (people, values)
        NaN for a feature never seen in that person.
    codes, energies : (people, codes), (sights, people)
        Each person's mean code, and its whitened square length.
    clarity : (contexts,)
        The mean square between two people's styles, in the variance of everyone's responses to the context.
    cells : (contexts, people)
    counts, habits : (cells,), (cells, values)
    style_sketches, habit_sketches : (people, `SKETCH`), (cells, `SKETCH`)
        Random projections that keep mean square distances. Two people's styles are typically 1 apart.
    visits, offsets : (people, `MOST_VISITS` + 1), (visits, values)
        Each person's rows of ``offsets``. Row 0 is no offset.
    """

    def __init__(self, enrolment: Enrolment, features: Features, evidence: str, population: Population) -> None:
        n_people, n_contexts = enrolment.people[-1] + 1, enrolment.contexts.max() + 1
        self.reference = reference = Reference(enrolment.take(_cohort(enrolment)), features, evidence, population)
        spreads = reference.scatter + np.square(reference.swings / 4) + reference.drift + reference.between
        self.clarity = (2 * reference.between / spreads).sum(axis=1) / max(reference.n_used, 1)
        keys, cells = np.unique(enrolment.people * n_contexts + enrolment.contexts, return_inverse=True)
        self.cells = np.zeros((n_contexts, n_people), int)
        self.cells[keys % n_contexts, keys // n_contexts] = 1 + np.arange(len(keys))
        self.counts = np.bincount(cells + 1).astype(np.float32)
        self.styles = np.empty((n_people, len(reference.columns)), np.float32)
        self.codes = np.empty((n_people, 2 * reference.n_used), np.float32)
        self.habits = np.zeros((len(self.counts), len(reference.columns)), np.float16)
        self.habit_sketches = np.zeros((len(self.counts), SKETCH), np.float32)
        self.style_sketches = np.zeros((n_people, SKETCH), np.float32)
        self.visits = np.zeros((n_people, MOST_VISITS + 1), int)
        projection = np.random.default_rng(0).choice([-1, 1], (reference.n_used, SKETCH)).astype(np.float32)
        projection *= np.sqrt(reference.importance[:, None] / SKETCH)
        offsets = [np.zeros_like(self.styles[:1])]
        for places in _chunks(enrolment.people):
            first, part = enrolment.people[places[0]], enrolment.take(places)
            offsets.append(self._fit_people(part, first, cells[places] + 1, sum(map(len, offsets)), projection))
        self.offsets = np.concatenate(offsets)
        self.energies = np.concatenate(
            [reference.energies(part) for part in np.array_split(self.codes, n_people // 256 + 1)], axis=1
        )

    def differences(self, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How ``people`` (..., n) differ: in style (..., n, n), in units of `ONE_PERSON`, and in each context.

        Most of a difference in habits is chance. A context is *telling* for two people of one style if their habits
        lie further apart there than they usually do.
        """
        styles = _square_distances(self.style_sketches[people]) / ONE_PERSON
        habits = _square_distances(self.habit_sketches[self.cells[:, people]])
        usual = np.sort(habits, axis=0)[len(habits) // 2] + 1e-3
        return styles, (habits / usual - CHANCE_HABITS).clip(0, 3) * (2 - 1.5 * styles).clip(0, 1)

    def _fit_people(
        self, part: Enrolment, first: int, cells: np.ndarray, n_offsets: int, projection: np.ndarray
    ) -> np.ndarray:
        """Fill in the templates of ``part``'s people, who start at ``first``. Gives their visits' offsets."""
        reference, n_people = self.reference, part.people[-1] + 1
        people = slice(first, first + n_people)
        values = np.asarray(part.rows).take(reference.columns, axis=1) - reference.centres[part.contexts]
        codes = reference.encode(values[:, :-N_SETUP], part.contexts)
        steadiness = reference.steadiness[part.contexts]
        sums, totals = (means_by(one, part.people, n_people, part.weights) for one in (codes * steadiness, steadiness))
        self.codes[people] = zero_unseen(sums / totals)
        self.styles[people] = styles = means_by(values, part.people, n_people, part.weights)
        values -= styles[part.people]

        keys, visits, sizes = np.unique(
            part.people * (MOST_VISITS + 1) + part.visits, return_inverse=True, return_counts=True
        )
        is_own = keys % (MOST_VISITS + 1) > 0
        offsets = (
            zero_unseen(means_by(values, visits, len(keys)))
            * (is_own * sizes / (sizes + 1)).astype(np.float32)[:, None]
        )
        self.visits[people].flat[keys[is_own]] = n_offsets + np.arange(is_own.sum())

        own, starts, cells = np.unique(cells, return_index=True, return_inverse=True)
        habits = zero_unseen(means_by(values - offsets[visits], cells, len(own), part.weights))
        habits *= (self.counts[own] / (self.counts[own] + 0.2))[:, None]
        self.habits[own] = habits
        self.habit_sketches[own] = _sketch(habits, reference.noises[part.contexts[starts]], projection)
        self.style_sketches[people] = _sketch(styles, 2 * reference.between, projection)
        return offsets[is_own]


def fit_centres(
    values: np.ndarray, people: np.ndarray, contexts: np.ndarray, weights: np.ndarray | float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Centres (contexts, values) and styles (people, values) whose sums best explain ``values``.

    With gaps in the grid, each depends on the other, and they are fitted in turns. Where people share no context, as
    when one always sits and one always stands, the difference is put down to the people.
    """
    n_people, n_contexts = people.max() + 1, contexts.max() + 1
    has_gaps = len(np.unique(people * n_contexts + contexts)) < n_people * n_contexts
    styles = np.zeros((n_people, values.shape[1]), np.float32)
    if has_gaps:
        styles = means_by(values, people, n_people, weights)
        styles -= mean_seen(styles)
    for _ in range(GAP_ROUNDS if has_gaps else 1):
        centres = means_by(values - np.nan_to_num(styles)[people], contexts, n_contexts, weights)
        styles = means_by(values - centres[contexts], people, n_people, weights)
    return centres, styles


def liveliness(values: np.ndarray, swings: np.ndarray, people: np.ndarray) -> np.ndarray:
    """(features,) how much each varies between a person's responses and within them."""
    strays = np.abs(values - means_by(values, people, people.max() + 1)[people])
    return np.square(zero_unseen(mean_seen(strays))) + 0.3 * np.square(swings.mean(axis=0))


def _sketch(values: np.ndarray, variances: np.ndarray, projection: np.ndarray) -> np.ndarray:
    scaled = zero_unseen(values[:, :-N_SETUP] / np.sqrt(variances))
    return scaled / np.sqrt(1 + scaled * scaled / 9) @ projection


def _square_distances(points: np.ndarray) -> np.ndarray:
    """(..., points, points) from (..., points, axes)."""
    products = points @ points.swapaxes(-1, -2)
    lengths = products.diagonal(axis1=-2, axis2=-1)
    return lengths[..., None] + lengths[..., None, :] - 2 * products


def _inverse_root(covariance: np.ndarray, ridge: float) -> np.ndarray:
    return np.linalg.inv(np.linalg.cholesky(covariance + (ridge + 1e-12) * np.eye(len(covariance)))).astype(np.float32)


def _cohort(enrolment: Enrolment) -> np.ndarray:
    """The places of about `COHORT_ROWS` responses: from every context, and where possible of the same people."""
    contexts = np.unique(enrolment.contexts)
    quota = max(COHORT_ROWS // len(contexts), 4) if len(contexts) > 1 else 4 * COHORT_ROWS  # Windows overlap.
    places = []
    for context in contexts:
        own = np.flatnonzero(enrolment.contexts == context)
        people = thin(np.unique(enrolment.people[own]), min(COHORT_PEOPLE, quota))
        places.append(thin(own[np.isin(enrolment.people[own], people)], quota))
    return np.sort(np.concatenate(places))


def _chunks(people: np.ndarray) -> Iterator[np.ndarray]:
    """The places of whole people's responses, about `CHUNK_ROWS` at a time."""
    starts = np.unique(np.searchsorted(people, people[::CHUNK_ROWS]))
    return (np.arange(start, stop) for start, stop in pairwise([*starts, len(people)]))
