"""Seeded ways to part a data set into the clips that enrol and the clips that probe."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers in a data set. A probe whose person has no enrolled row is a stranger's."""

    enrolled: np.ndarray
    probes: np.ndarray


def group_rows(rows: np.ndarray, *labels: np.ndarray) -> list[np.ndarray]:
    """``rows`` gathered by their labels, each group and its members in the order given."""
    groups = defaultdict(list)
    for row, *key in zip(rows.tolist(), *(label[rows].tolist() for label in labels), strict=True):
        groups[tuple(key)].append(row)
    return [np.array(group) for group in groups.values()]


def random_split(dataset: Dataset, per_cue: int | None = 4, seed: int = 0) -> Split:
    """The paper's split: ``per_cue`` clips of each person and cue enrol, and the rest probe."""
    rows = np.arange(len(dataset))
    enrolled = _draw(dataset, rows, per_cue, np.random.default_rng(seed))
    return Split(enrolled, np.setdiff1d(rows, enrolled))


def across_recordings(dataset: Dataset, per_cue: int | None = 4, seed: int = 0) -> Split:
    """Each person's cues enrol from one visit, chosen at random, and their other visits probe. No visit does both.

    Where a visit holds a single cue, as in MSRC-12, the choice is made for each cue, and a cue that a person
    recorded only once enrols without being probed.
    """
    rng = np.random.default_rng(seed)
    visits = group_rows(np.arange(len(dataset)), dataset.visits)
    covered: set[tuple[str, str]] = set()
    enrols = np.zeros(len(dataset), bool)
    for rows in (visits[index] for index in rng.permutation(len(visits))):
        pairs = set(zip(dataset.people[rows], dataset.cues[rows], strict=True))
        if covered.isdisjoint(pairs):
            covered |= pairs
            enrols[rows] = True
    return Split(_draw(dataset, np.flatnonzero(enrols), per_cue, rng), np.flatnonzero(~enrols))


def by_time(dataset: Dataset, moments: np.ndarray, per_cue: int | None = None, seed: int = 0) -> Split:
    """The earlier half of each person's distinct ``moments`` (one a clip) enrols, and the later half probes."""
    enrols = np.zeros(len(dataset), bool)
    for rows in group_rows(np.arange(len(dataset)), dataset.people):
        own = np.unique(moments[rows])
        enrols[rows] = moments[rows] <= own[max(len(own) // 2 - 1, 0)]
    return Split(_draw(dataset, np.flatnonzero(enrols), per_cue, np.random.default_rng(seed)), np.flatnonzero(~enrols))


def within_visit(dataset: Dataset, per_cue: int | None = None, seed: int = 0) -> Split:
    """Two thirds of each person's clips enrol, spread over their cues. It works even with one clip a cue."""
    rng = np.random.default_rng(seed)
    enrols = np.zeros(len(dataset), bool)
    for rows in group_rows(rng.permutation(len(dataset)), dataset.people):
        turns = sorted(
            (turn, rng.random(), row) for cue in group_rows(rows, dataset.cues) for turn, row in enumerate(cue)
        )
        enrols[[row for *_, row in turns[: max(2 * len(rows) // 3, 1)]]] = True
    return Split(_draw(dataset, np.flatnonzero(enrols), per_cue, rng), np.flatnonzero(~enrols))


def standing_to_seated(dataset: Dataset, per_cue: int | None = 4, seed: int = 0, only_both: bool = False) -> Split:
    """Everyone who stood enrols standing, or with ``only_both`` those who also sat. Their seated clips probe."""
    standing, seated = dataset.postures == "standing", dataset.postures == "seated"
    both = np.isin(dataset.people, np.intersect1d(dataset.people[standing], dataset.people[seated]))
    candidates = np.flatnonzero(standing & both if only_both else standing)
    return Split(_draw(dataset, candidates, per_cue, np.random.default_rng(seed)), np.flatnonzero(seated & both))


def cross_view(dataset: Dataset, per_cue: int | None = None, seed: int = 0) -> Split:
    """NTU RGB+D's cross-view protocol: cameras 2 and 3 enrol, and camera 1 probes."""
    probes = dataset.cameras == "1"
    return Split(_draw(dataset, np.flatnonzero(~probes), per_cue, np.random.default_rng(seed)), np.flatnonzero(probes))


def hold_out_strangers(dataset: Dataset, split: Split, n_enrolled: int, seed: int = 0) -> Split:
    """Keep ``n_enrolled`` people, chosen at random, in the gallery. The others' probes become strangers'."""
    people = np.unique(dataset.people[split.enrolled])
    kept = np.random.default_rng(seed).permutation(people)[:n_enrolled]
    return Split(split.enrolled[np.isin(dataset.people[split.enrolled], kept)], split.probes)


def _draw(dataset: Dataset, rows: np.ndarray, per_cue: int | None, rng: np.random.Generator) -> np.ndarray:
    """At most ``per_cue`` of ``rows`` for each person and cue; all of them if it is None."""
    groups = group_rows(rng.permutation(rows), dataset.people, dataset.cues)
    return np.array(sorted(row for group in groups for row in group[:per_cue]), int)
