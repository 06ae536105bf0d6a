"""Comparing a player's responses with the templates: the scores, and the likelihood ratios that they are worth.

Arrays have the axes (games, candidates, responses, features), or those of them that they need.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cuedid_game.recognition.features import FILTER, N_SETUP, SETUP_UNITS, SITTING, VIEWPOINT, Group, dot, zero_unseen
from cuedid_game.recognition.templates import SWING_NOISE, Sight, Templates

N_CANDIDATES = 4
"""The people most like the player, who are compared in full."""
FALL = 10.0
"""How fast the log ratio of anyone else falls with their likeness, from that of the last candidate."""
LEAST_SEEN = 0.25
"""A comparison of a smaller share of the features is no evidence."""
DRIFTS = (0.1, 1.0)
"""The two hypotheses on the visit, as shares of the population's drift: much as before, and changed."""
STRANGER_SPREAD = 5.0
"""A stranger's variance about a person's template, in that of people about their mean. Two is the least it can be."""
LOOK_ALIKE = 0.6
"""Of two styles within this share of `ONE_PERSON`, which scores higher is mostly luck."""
TELLING = 15.0
"""From the mean fit of a response's features to a log likelihood: about so many of them are independent."""
TAILS = 8.0
"""The degrees of freedom of Student's t, so that one mistracked limb cannot decide."""
N_CONDITIONS, N_OF_VIEWPOINT = 9, 3
"""The last scores say under what conditions the comparison was made, and the last of those how the view changed."""


class Readings(NamedTuple):
    """Responses as the templates see them. An entry may be the mean of ``counts`` responses in one context.

    ``offsets`` are values less their context's centre, and ``weighed`` are the codes after `Reference.weigh`.
    ``sights`` (..., sights) are shares, and ``familiar`` is 0 where the context only stands in for one never enrolled.
    """

    contexts: np.ndarray
    counts: np.ndarray
    offsets: np.ndarray
    swings: np.ndarray
    codes: np.ndarray
    weighed: np.ndarray
    sights: np.ndarray
    familiar: np.ndarray

    @classmethod
    def of(
        cls,
        templates: Templates,
        rows: np.ndarray,
        contexts: np.ndarray,
        familiar: np.ndarray,
        build_only: bool = False,
    ) -> "Readings":
        """One entry for each of ``rows``. A response that shows little of the legs is read without them."""
        reference = templates.reference
        offsets = rows.take(reference.columns, axis=1) - reference.centres[contexts]
        features = offsets[:, :-N_SETUP]
        lacks_legs = 2 * (np.isnan(features) & reference.needs_legs).sum(axis=1) > reference.needs_legs.sum()
        features[lacks_legs[:, None] & reference.needs_legs] = np.nan
        sights = np.where(lacks_legs, Sight.UPPER_BODY, Sight.WHOLE)
        if build_only:
            features[:, reference.groups < Group.PROPORTIONS], sights[:] = np.nan, Sight.BUILD
        codes = zero_unseen(reference.encode(features, contexts))
        weighed = np.empty_like(codes)
        for sight in set(sights.tolist()):
            weighed[sights == sight] = reference.weigh(codes[sights == sight], sight)
        swings = reference.features.swings(rows).take(reference.columns[:-N_SETUP], axis=1)
        shares, ones = np.eye(len(Sight), dtype=np.float32)[sights], np.ones(len(rows), np.float32)
        return cls(contexts, ones, offsets, swings, codes, weighed, shares, familiar * ones)

    def at(self, places: Any) -> "Readings":
        return Readings(*(part[places] for part in self))

    def merged(self, other: "Readings") -> "Readings":
        """The mean of two entries in one context."""
        counts = self.counts + other.counts
        share = other.counts / counts
        means = [ours + (share * (theirs - ours).T).T for ours, theirs in zip(self[2:], other[2:], strict=True)]
        means[0] = np.where(np.isnan(means[0]), np.fmax(self.offsets, other.offsets), means[0])
        return Readings(self.contexts, counts, *means)


class Comparison(NamedTuple):
    """``likeness`` is of everyone, and the rest of the candidates.

    ``seen`` is the share of the features that was compared. ``against`` is the log ratio by which responses fitted
    a candidate worse than their look-alike, on cues that tell the two apart. Any further lead over a look-alike is
    luck, by their ``sameness`` (games, candidates, candidates), and is given to the look-alike too.
    """

    likeness: np.ndarray
    candidates: np.ndarray
    scores: np.ndarray
    seen: np.ndarray
    sameness: np.ndarray
    against: np.ndarray

    def extend(self, weigh: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """(games, people) the log likelihoods that ``weigh`` gives the candidates' scores, extended to everyone."""
        games = np.arange(len(self.likeness))[:, None]
        theirs = weigh(self.scores)
        theirs = np.maximum(theirs - self.against, np.minimum(theirs, 0))  # It makes nobody a stranger.
        shown = np.maximum(self.against[..., None] - self.against[:, None], 0)
        luck = np.maximum(theirs[:, None] - theirs[..., None] - shown, 0)
        theirs = theirs + (self.sameness * luck).max(axis=2)
        theirs = np.where(self.seen < LEAST_SEEN, 0, theirs)
        below = self.likeness - self.likeness[games, self.candidates].min(axis=1, keepdims=True)
        log_ratios = theirs.min(axis=1, keepdims=True) + FALL * below.astype(float)
        log_ratios[games, self.candidates] = theirs
        return log_ratios


def compare(templates: Templates, readings: Readings) -> Comparison:
    """Compare games, each of ``readings`` in different contexts. Nothing depends on their order.

    Responses are averaged before they are weighed. So what a player shows in each, such as their build or a new pair
    of shoes, is one piece of evidence and not one a cue.
    """
    reference = templates.reference
    worth = reference.features.worth(readings.counts)
    shares = (worth / worth.sum(axis=1, keepdims=True))[:, None]
    codes, weighed, sights = ((shares @ part)[:, 0] for part in (readings.codes, readings.weighed, readings.sights))
    products, energies = weighed @ templates.codes.T, sights @ templates.energies + 1e-3
    likeness = products / energies
    n_candidates, games = min(N_CANDIDATES, likeness.shape[1]), np.arange(len(likeness))[:, None]
    candidates = np.argpartition(-likeness, n_candidates - 1, axis=1)[:, :n_candidates]
    products, energies, like = (part[games, candidates] for part in (products, energies, likeness))

    cells = templates.cells[readings.contexts[:, None], candidates[..., None]]
    met = (cells > 0) * readings.familiar[:, None]
    others = np.count_nonzero(templates.cells, axis=1)[readings.contexts][:, None] - (cells > 0)
    company = dot(others, shares)
    expected = templates.styles[candidates][:, :, None] + templates.habits[cells]
    departures = readings.offsets[:, None] - expected
    nearness, n_seen, fit, setup = _nearness(templates, readings, departures, candidates, worth, met)
    seen = n_seen / (sights @ reference.n_wanted[:, None])

    own, n_codes = dot(codes, weighed)[:, None] + 1e-3, 2 * sights @ reference.sight_sizes[:, None] + 1
    has_company, leads = company > 0, _lead(fit)
    scores = [
        like * has_company,
        products / np.sqrt(own * energies) * has_company,
        _habit_likeness(templates, readings, expected, candidates, shares * met),
        _lead(like),
        np.arcsinh(4 * leads.sum(axis=2)),
        leads.min(axis=2),
        np.log(np.maximum(own - 2 * products + energies, 1e-3) / n_codes),
        np.log(energies / n_codes + 1e-3) * has_company,
        np.log(np.maximum(dot(dot(readings.codes, readings.weighed)[:, None], shares) - own, 0) / n_codes + 0.02),
        dot(1 / (1 + templates.counts[cells]), shares),
        *nearness,
        company / (company + 3),
        dot(met, shares),
        seen,
        worth.sum(axis=1, keepdims=True) ** -0.5,
        np.float32(reference.features.name == "walk"),
        *setup,
    ]
    styles, telling = templates.differences(candidates)
    telling, sameness = telling[readings.contexts, games], ((1 - styles) / (1 - LOOK_ALIKE)).clip(0, 0.9)
    fit = fit.swapaxes(1, 2)
    against = TELLING * (telling * np.maximum(fit[:, :, None] - fit[..., None], 0)).sum(axis=1).max(axis=2)
    stacked = np.empty((*candidates.shape, len(scores)), np.float32)
    for place, score in enumerate(scores):
        stacked[..., place] = score
    return Comparison(likeness, candidates, stacked, seen, sameness, against)


def _nearness(
    templates: Templates,
    readings: Readings,
    departures: np.ndarray,
    candidates: np.ndarray,
    worth: np.ndarray,
    met: np.ndarray,
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray, list[np.ndarray]]:
    """Is the player really that person? Each feature's mean departure answers that, with nobody else to compare.

    Gives the scores, the number of features that were seen, the fit of the single responses, and how far the set-up
    has changed.
    """
    reference = templates.reference
    swings = (readings.swings + reference.swings[readings.contexts]) * np.float32(SWING_NOISE / 2)
    noise = (swings * swings + reference.noise / 4)[:, None]
    if not met.all():  # The habit is unknown.
        noise = noise + (1 - met[..., None]).astype(np.float32) * reference.between
    errors = departures[..., :-N_SETUP]
    weights = np.where(np.isnan(errors), np.float32(0), worth[:, None, :, None] / noise)
    errors = zero_unseen(errors / np.sqrt(1 + errors * errors / (6 * (noise + reference.between))))
    weighted, precision = weights * errors, weights.sum(axis=2)
    seen = (precision > 0).astype(np.float32)
    precision += 1e-6
    mean, squares = weighted.sum(axis=2) / precision, weighted * errors
    n_responses = departures.shape[2]
    scatter = np.maximum(squares.sum(axis=2) - mean * mean * precision, 0)
    chance = 0.65 * (scatter + 4) / (n_responses + 1) / precision + reference.between / 50

    shifts = departures[..., -N_SETUP:]
    if len(templates.offsets) > 1:  # Each visit is a template, and the nearest stands for the person.
        offsets = templates.offsets[templates.visits[candidates]]
        apart = np.log1p(np.square(mean[:, :, None] - offsets[..., :-N_SETUP]) / (chance + reference.drift)[:, :, None])
        nearest = np.take_along_axis(offsets, dot(apart, seen[:, :, None]).argmin(axis=2)[..., None, None], axis=2)
        mean, shifts = mean - nearest[:, :, 0, :-N_SETUP], shifts - nearest[..., -N_SETUP:]

    members = (reference.groups[:, None] == np.arange(len(Group))).astype(np.float32)
    n_seen, spread, squared = seen @ members, STRANGER_SPREAD * reference.between, mean * mean
    scores = []
    for share in DRIFTS:
        same = chance + share * reference.drift
        other = same + spread
        ratios = np.log(other / same) - (TAILS + 1) * np.log((TAILS + squared / same) / (TAILS + squared / other))
        scores += list(np.moveaxis(ratios * seen @ members / (2 * n_seen + 1e-6), -1, 0))
    total = n_seen.sum(axis=-1) + 1e-6
    for part in (scatter / max(n_responses - 1, 1), spread / (chance + reference.drift / 2)):
        scores += list(np.moveaxis(np.log1p(part) * seen @ members / (n_seen + 1e-6), -1, 0))
    fit = -np.log1p(squares) @ reference.importance
    return scores, total, fit, _setup_changes(zero_unseen(shifts / SETUP_UNITS))


def _setup_changes(shifts: np.ndarray) -> list[np.ndarray]:
    """How far the viewpoint differs on the whole and response by response, then the tracker's filter, and sitting."""
    lasting = np.square(shifts.mean(axis=2))
    passing = np.log1p(np.square(shifts[..., VIEWPOINT]).sum(axis=-1)).mean(axis=2)
    return [*np.log1p([lasting[..., FILTER], lasting[..., VIEWPOINT].sum(axis=-1), lasting[..., SITTING]]), passing]


def _habit_likeness(
    templates: Templates, readings: Readings, expected: np.ndarray, candidates: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """The cosine of the responses with what each candidate does on these very cues, beyond their style.

    Nothing that a visit adds to every response can reach it.
    """
    reference = templates.reference
    codes = reference.encode(expected[..., :-N_SETUP], readings.contexts[:, None])
    habits = zero_unseen(codes - templates.codes[candidates][:, :, None])
    products = dot((habits[..., None, :] @ readings.weighed[:, None, ..., None])[..., 0, 0], shares)
    lengths = dot(np.square(habits) @ np.square(reference.code_scales), shares)
    return products / np.sqrt((lengths + 1) * (dot(dot(readings.codes, readings.weighed)[:, None], shares) + 1))


def _lead(scores: np.ndarray) -> np.ndarray:
    """Each candidate's score less the best of the others'; 0 with nobody to compare."""
    ordered = np.sort(scores, axis=1)[:, -2:]
    return scores - np.where(scores == ordered[:, -1:], ordered[:, :1], ordered[:, -1:])
