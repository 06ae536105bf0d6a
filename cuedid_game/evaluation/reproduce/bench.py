"""What every experiment is given, and what it hands back."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.parallel import run_all
from cuedid_game.evaluation.report.document import Block
from cuedid_game.evaluation.splits import Split, group_rows, random_split
from cuedid_game.recognition.recognizer import Recognizer

Result = TypeVar("Result")

MSRC12, ACTION3D, UTKINECT, NTU = "MSRC-12", "MSR-Action3D", "UTKinect", "NTU RGB+D"
UCFKINECT, BODYLOGIN = "UCFKinect", "BodyLogin"  # No reader: their published figures are only quoted.
ENROLLED_PER_CUE = {MSRC12: 4, ACTION3D: 1, UTKINECT: 1}
MAX_ENROLLED_FROM_A_STORE = 7
MIN_PEOPLE_FROM_A_STORE = 3


class NotRunError(Exception):
    """An experiment lacks its data. The message says what to supply."""


@dataclass(frozen=True)
class Finding:
    """An experiment's part of the report, and the same figures for programs."""

    blocks: Sequence[Block]
    figures: dict[str, Any]


@dataclass
class Bench:
    """The data at hand and the settings of a run. ``folders`` gives each public data set's place, by name."""

    folders: dict[str, Path] = field(default_factory=dict)
    store: Dataset | None = None
    n_splits: int = 10
    seed: int = 0
    jobs: int = -1
    progress: bool = False
    datasets: dict[str, Dataset] = field(default_factory=dict)
    shared: dict[Hashable, Any] = field(default_factory=dict)
    """Measurements that several experiments report."""

    @cached_property
    def returning_players(self) -> Dataset | None:
        """The store's people who met some cue twice, if there are enough of them to enrol two and hold one out."""
        if self.store is None:
            return None
        people = [person for person, counts in _counts_by_person(self.store).items() if counts.max() > 1]
        return self.store.take(np.isin(self.store.people, people)) if len(people) >= MIN_PEOPLE_FROM_A_STORE else None

    def has(self, name: str) -> bool:
        return name in self.datasets or name in self.folders

    def dataset(self, name: str) -> Dataset:
        if not self.has(name):
            raise NotRunError(f"It needs {name}, which was not found. Unpack it in the data sets' folder.")
        if name not in self.datasets:
            self.datasets[name] = read_dataset(self.folders[name], name, progress=self.progress)
        return self.datasets[name]

    def over_splits(
        self, work: Callable[..., Result], *arguments: Any, description: str, at_most: int | None = None
    ) -> list[Result]:
        """``work(*arguments, seed)`` for the seed of each split."""
        seeds = range(self.seed, self.seed + min(self.n_splits, at_most or self.n_splits))
        return run_all(partial(work, *arguments), seeds, description, jobs=self.jobs, progress=self.progress)


def enrolled_per_cue(dataset: Dataset) -> int:
    """The paper's number for a public data set. From a store, half of what there is, up to the paper's seven."""
    if dataset.name in ENROLLED_PER_CUE:
        return ENROLLED_PER_CUE[dataset.name]
    fewest = min(np.median(counts) for counts in _counts_by_person(dataset).values())
    return int(np.clip(fewest // 2, 1, MAX_ENROLLED_FROM_A_STORE))


def paper_split(dataset: Dataset, seed: int) -> Split:
    return random_split(dataset, enrolled_per_cue(dataset), seed)


def enrol(method: Recognizer, gallery: Dataset) -> Recognizer:
    """A fitted copy of ``method``."""
    return clone(method).fit(gallery.clips, gallery.people, gallery.cues, gallery.visits)


def describe_once(methods: Sequence[Recognizer], dataset: Dataset) -> None:
    """Leave each method's features on the clips, so that they travel to the splits' processes ready made."""
    gallery = dataset.take(dataset.people == dataset.people[0])
    for method in methods:
        enrol(method, gallery).predict_proba(dataset.clips, dataset.cues)


def _counts_by_person(dataset: Dataset) -> dict[str, np.ndarray]:
    """How many responses each person has to each of the cues that they met."""
    return {
        dataset.people[rows[0]]: np.unique_counts(dataset.cues[rows]).counts
        for rows in group_rows(np.arange(len(dataset)), dataset.people)
    }
