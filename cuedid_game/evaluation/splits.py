"""Seeded ways to part a data set into the clips that enrol and the clips that probe."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Dataset

SETUP_WORDS = re.compile(r"(set.?up|camera|cam|sensor|kinect|device|view)(.?(id|no|number))?", re.IGNORECASE)
REPETITION_WORDS = re.compile(r"(repetition|repeat|rep|trial|take)(.?(id|no|number))?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers in a data set. A probe whose person has no enrolled row is a stranger's.

    Enrolled rows that are also in ``topped_up`` were recorded with the probes, and share any change of set-up.
    """

    enrolled: np.ndarray
    probes: np.ndarray
    topped_up: tuple[int, ...] = ()

    def __len__(self) -> int:
        """The number of probes."""
        return len(self.probes)


def group_rows(rows: np.ndarray, *labels: np.ndarray) -> list[np.ndarray]:
    """``rows`` gathered by their labels, each group and its members in the order given."""
    groups = defaultdict(list)
    for row, *key in zip(rows.tolist(), *(label[rows].tolist() for label in labels), strict=True):
        groups[tuple(key)].append(row)
    return [np.array(group) for group in groups.values()]


def random_split(dataset: Dataset, per_cue: int | None = 4, seed: int = 0) -> Split:
    """The paper's split: ``per_cue`` clips of each person and cue enrol, and the rest probe."""
    rows = np.arange(len(dataset))
    enrolled = draw_per_cue(dataset, rows, per_cue, np.random.default_rng(seed))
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
    return Split(draw_per_cue(dataset, np.flatnonzero(enrols), per_cue, rng), np.flatnonzero(~enrols))


def by_time(dataset: Dataset, moments: np.ndarray, per_cue: int | None = None, seed: int = 0) -> Split:
    """The earlier half of each person's distinct ``moments`` (one a clip) enrols, and the later half probes."""
    enrols = np.zeros(len(dataset), bool)
    for rows in group_rows(np.arange(len(dataset)), dataset.people):
        own = np.unique(moments[rows])
        enrols[rows] = moments[rows] <= own[max(len(own) // 2 - 1, 0)]
    return Split(
        draw_per_cue(dataset, np.flatnonzero(enrols), per_cue, np.random.default_rng(seed)), np.flatnonzero(~enrols)
    )


def first_visit(dataset: Dataset, per_cue: int | None = None, seed: int = 0) -> Split:
    """What a person recorded on their first day enrols, but for identifications. All that follows probes."""
    enrols = (dataset.days_since_enrolment == 0) & dataset.is_enrolment
    later = (dataset.days_since_enrolment >= 0) & ~enrols
    return Split(
        draw_per_cue(dataset, np.flatnonzero(enrols), per_cue, np.random.default_rng(seed)), np.flatnonzero(later)
    )


def by_columns(dataset: Dataset, columns: Sequence[str], per_cue: int | None = None, seed: int = 0) -> Split:
    """A probe differs from all that its person enrolled in every one of ``columns``. Clips in between are not used.

    One set-up enrols, each in its turn as the seed rises. Of any other column, a random half of a person's values do.
    Everyone's are drawn in the same order, so that a camera never gives away who it is.
    """
    rng, (enrols, probes) = np.random.default_rng(seed), np.ones((2, len(dataset)), bool)
    for column in columns:
        values, codes = np.unique(dataset.column(column), return_inverse=True)
        turns = (codes - seed) % len(values) if is_setup(column) else rng.permutation(len(values))[codes]
        for rows in group_rows(np.arange(len(dataset)), dataset.people):
            own = np.unique(turns[rows])
            chosen = turns[rows] <= own[0 if is_setup(column) else max(len(own) // 2 - 1, 0)]
            enrols[rows] &= chosen
            probes[rows] &= ~chosen
    return Split(draw_per_cue(dataset, np.flatnonzero(enrols), per_cue, rng), np.flatnonzero(probes))


def within_visit(dataset: Dataset, per_cue: int | None = None, seed: int = 0) -> Split:
    """Two thirds of each person's clips enrol, spread over their cues. It works even with one clip a cue."""
    rng = np.random.default_rng(seed)
    enrols = np.zeros(len(dataset), bool)
    for rows in group_rows(rng.permutation(len(dataset)), dataset.people):
        turns = sorted(
            (turn, rng.random(), row) for cue in group_rows(rows, dataset.cues) for turn, row in enumerate(cue)
        )
        enrols[[row for *_, row in turns[: max(2 * len(rows) // 3, 1)]]] = True
    return Split(draw_per_cue(dataset, np.flatnonzero(enrols), per_cue, rng), np.flatnonzero(~enrols))


def standing_to_seated(dataset: Dataset, per_cue: int | None = 4, seed: int = 0, only_both: bool = False) -> Split:
    """Everyone who stood enrols standing, or with ``only_both`` those who also sat. Their seated clips probe."""
    standing, seated = dataset.postures == "standing", dataset.postures == "seated"
    both = np.isin(dataset.people, np.intersect1d(dataset.people[standing], dataset.people[seated]))
    candidates = np.flatnonzero(standing & both if only_both else standing)
    return Split(draw_per_cue(dataset, candidates, per_cue, np.random.default_rng(seed)), np.flatnonzero(seated & both))


def cross_view(dataset: Dataset, per_cue: int | None = None, seed: int = 0) -> Split:
    """NTU RGB+D's cross-view protocol: cameras 2 and 3 enrol, and camera 1 probes."""
    probes = dataset.cameras == "1"
    return Split(
        draw_per_cue(dataset, np.flatnonzero(~probes), per_cue, np.random.default_rng(seed)), np.flatnonzero(probes)
    )


def hold_out_strangers(dataset: Dataset, split: Split, n_enrolled: int, seed: int = 0) -> Split:
    """Keep ``n_enrolled`` people, chosen at random, in the gallery. The others' probes become strangers'."""
    people = np.unique(dataset.people[split.enrolled])
    kept = np.random.default_rng(seed).permutation(people)[:n_enrolled]
    return replace(split, enrolled=split.enrolled[np.isin(dataset.people[split.enrolled], kept)])


def top_up(dataset: Dataset, split: Split, n_responses: int, seed: int = 0) -> Split:
    """In each visit of an enrolled person, ``n_responses`` random probes enrol, as when they confirm who they are."""
    known = split.probes[np.isin(dataset.people[split.probes], dataset.people[split.enrolled])]
    visits = group_rows(np.random.default_rng(seed).permutation(known), dataset.visits)
    added = np.array([row for rows in visits for row in rows[:n_responses]], int)
    left = np.setdiff1d(split.probes, added)
    return Split(
        np.union1d(split.enrolled, added), left[~is_filmed_twice(dataset, Split(added, left))], tuple(added.tolist())
    )


def is_setup(column: str) -> bool:
    return bool(SETUP_WORDS.fullmatch(column))


def is_repetition(column: str) -> bool:
    return bool(REPETITION_WORDS.fullmatch(column))


def is_filmed_twice(dataset: Dataset, split: Split) -> np.ndarray:
    """(probes,) whether an enrolled clip has the same repetition number, and all other labels too but its set-up."""
    if not (any(map(is_setup, dataset.labels)) and any(map(is_repetition, dataset.labels))):
        return np.zeros(len(split), bool)
    columns = [column for column in ("person", "cue", *dataset.labels) if column in dataset.table]
    performances = dataset.table.groupby([column for column in columns if not is_setup(column)]).ngroup().to_numpy()
    return np.isin(performances[split.probes], performances[split.enrolled])


def draw_per_cue(dataset: Dataset, rows: np.ndarray, per_cue: int | None, rng: np.random.Generator) -> np.ndarray:
    """At most ``per_cue`` of ``rows`` for each person and cue; all of them if it is None."""
    groups = group_rows(rng.permutation(rows), dataset.people, dataset.cues)
    return np.array(sorted(row for group in groups for row in group[:per_cue]), int)
