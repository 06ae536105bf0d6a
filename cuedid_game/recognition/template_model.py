"""``method="cuedid"``: the one model behind the game and the walk-by mode, on whichever features it is given."""

from collections.abc import Sequence
from datetime import date
from typing import ClassVar

import numpy as np

from cuedid_game.recognition.calibration import LIKENESSES, Calibration, Network, shipped
from cuedid_game.recognition.comparison import LEAST_SEEN, Readings, compare
from cuedid_game.recognition.features import N_SETUP, Features
from cuedid_game.recognition.gallery import Gallery
from cuedid_game.recognition.templates import MOST_VISITS, Enrolment, Templates

HALF_LIFE_DAYS = 60
"""A visit this much older than a person's latest counts half as much."""
STALE, OUTGROWN = 1 / 8, 1 / 32
"""A visit that counts for less than the first is no template of its own, and below the second it is left out."""
LEAST_CONTEXTS = 3
"""In a visit with fewer, its offset cannot be told from the habits. Such visits are taken together, as one."""


class TemplateModel:
    """An open-set model. ``calibration`` stands in for the shipped one, as when data must be new to the weights."""

    open_set = True
    slack = 1.5
    """See `Stopping.of`. docs/accuracy.md has the rates that were measured with it."""
    features: ClassVar[Features]
    templates: Templates

    def __init__(self, calibration: Calibration | None = None) -> None:
        self.calibration = calibration

    def __str__(self) -> str:
        return "cuedid"

    def _enrol(
        self, gallery: Gallery, evidence: str, rows: Sequence[np.ndarray], clips: np.ndarray, contexts: np.ndarray
    ) -> None:
        """Fit to ``rows``, each of which comes from one of the gallery's ``clips`` and has a context."""
        calibration = self.calibration or shipped()
        people, visits = gallery.people.codes[clips], gallery.visits.codes[clips]
        enrolment = make_enrolment(rows, people, contexts, visits, _recency(gallery)[clips])
        self.templates = Templates(enrolment, self.features, evidence, calibration.populations[self.features.name])
        self.evidence, self._networks = evidence, calibration.networks

    def log_ratios(self, readings: Readings, evidence: str | None = None) -> np.ndarray:
        """(games, people) against a stranger."""
        return compare(self.templates, readings).extend(self._network(evidence).log_ratios)

    def among_the_enrolled(self, readings: Readings) -> np.ndarray:
        """(entries, people) log likelihoods of each entry on its own, given that it is of someone enrolled."""
        comparison = compare(self.templates, readings.at(np.s_[:, None]))
        if len(self.templates.cells) == 1:  # With one context, a habit is the style over again.
            comparison.scores[..., LIKENESSES[1]] = 0
        return comparison.extend(self._network().rank)

    def against_a_stranger(self, readings: Sequence[Readings], evidence: str | None = None) -> np.ndarray:
        """(people + 1,) the log likelihoods of one player's ``readings``, each of one entry."""
        if not readings:
            return np.zeros(len(self.templates.styles) + 1)
        game = Readings(*(np.concatenate(parts)[None] for parts in zip(*readings, strict=True)))
        log_ratios = self.log_ratios(game, evidence)[0]
        # Through a puppet, a stranger is as likely to move like this as the enrolled are.
        is_puppet = self.templates.reference.is_puppet
        return np.append(log_ratios, np.logaddexp.reduce(log_ratios) - np.log(len(log_ratios)) if is_puppet else 0)

    def _network(self, evidence: str | None = None) -> Network:
        return self._networks[f"{self.features.name} {evidence or self.evidence}"]

    def shows_enough(self, readings: Readings) -> bool:
        return bool(
            np.isfinite(readings.offsets[..., :-N_SETUP]).sum() >= LEAST_SEEN * self.templates.reference.n_wanted.max()
        )


def make_enrolment(
    rows: Sequence[np.ndarray] | np.ndarray,
    people: np.ndarray,
    contexts: np.ndarray,
    visits: np.ndarray,
    recency: np.ndarray,
) -> Enrolment:
    """Sort responses by person, choose the visits that are templates, and weigh them.

    A visit counts by the root of its size, so that a few responses in a new set-up are not drowned by the old ones.
    """
    visits = _codes(people, visits)
    is_brief = _n_distinct(visits, contexts)[visits] < np.minimum(LEAST_CONTEXTS, _n_distinct(people, contexts))[people]
    visits = _codes(people, np.where(is_brief, 0, visits + 1))
    owners, sizes, ends = (np.zeros(visits.max() + 1, int) for _ in range(3))
    owners[visits], ends[visits], sizes = people, np.arange(len(people)), np.bincount(visits)
    freshness = np.bincount(visits, recency) / sizes
    order = np.lexsort((-ends, -freshness, owners))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order]) + 1
    ranks *= (ranks <= MOST_VISITS) & (freshness >= STALE) & (np.bincount(owners)[owners] > 1)

    places = np.lexsort((contexts, people))
    weights = (recency / np.sqrt(sizes[visits])).astype(np.float32)
    labels = (part[places] for part in (people, contexts, ranks[visits], weights))
    return Enrolment([rows[place] for place in places.tolist()], *labels)


def without_outgrown(gallery: Gallery) -> Gallery:
    """The gallery without the visits that are long past for their person."""
    kept = np.flatnonzero(_recency(gallery) >= OUTGROWN)
    return gallery if len(kept) == len(gallery.clips) else gallery.take(kept)


def _recency(gallery: Gallery) -> np.ndarray:
    """(clips,) 1 for each person's latest visit, and for visits that are not dates."""
    days = np.array([_day(visit) for visit in gallery.visits.names.tolist()])[gallery.visits.codes]
    latest = np.full(len(gallery.people), -np.inf)
    np.fmax.at(latest, gallery.people.codes, days)
    return 0.5 ** (np.nan_to_num(latest[gallery.people.codes] - days) / HALF_LIFE_DAYS)


def _codes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A code for each pair."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def _n_distinct(groups: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.bincount(np.unique(groups * (labels.max() + 1) + labels) // (labels.max() + 1))


def _day(visit: str) -> float:
    try:
        return date.fromisoformat(visit[:10]).toordinal()
    except ValueError:
        return np.nan
