"""What every experiment on the paper is given, and what it hands back."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cuedid_game import Recognizer
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.datasets.public import ACTION3D, MSRC12, UTKINECT
from cuedid_game.evaluation.report import Block
from cuedid_game.evaluation.runner import Fold, Results, run
from cuedid_game.evaluation.splits import Split, group_rows, random_split
from cuedid_game.recognition.paper.model import PaperModel

ENROLLED_PER_CUE = {MSRC12: 4, ACTION3D: 1, UTKINECT: 1}
MAX_ENROLLED_FROM_A_STORE = 7
MIN_PEOPLE_FROM_A_STORE = 3
GESTURE_POSES = 60

# Section 6.1 keeps bone lengths.
SPLINE_L2 = "Paper: spline, L2"
SPLINE_LDA = "Paper: spline, PCA-LDA"
PYRAMID_L2 = "Paper: DTW + pyramid, L2"
PYRAMID_LDA = "Paper: DTW + pyramid, PCA-LDA"
OURS = "Ours"
# Section 6.2 removes them.
PYRAMID_MOTION = "Paper: DTW + pyramid, PCA-LDA, motion only"
BY_CUE = "Paper: types by cue"
BY_LIMB = "Paper: types by limb"
BY_CUE_L2 = "Paper: types by cue, L2"
BY_LIMB_L2 = "Paper: types by limb, L2"
FLAT_SPHERE = "Paper: sphere of dimension 1"
OURS_MOTION = "Ours, motion only"
# Table VI.
TURNED = "Paper: spline, PCA-LDA, heading removed"

METHODS = {
    SPLINE_L2: Recognizer(PaperModel("l2", "spline", GESTURE_POSES), "both"),
    SPLINE_LDA: Recognizer(PaperModel("pca-lda", "spline", GESTURE_POSES), "both"),
    PYRAMID_L2: Recognizer(PaperModel("l2", "dtw-pyramid", GESTURE_POSES), "both"),
    PYRAMID_LDA: Recognizer(PaperModel("pca-lda", "dtw-pyramid", GESTURE_POSES), "both"),
    OURS: Recognizer(evidence="both"),
    PYRAMID_MOTION: Recognizer(PaperModel("pca-lda", "dtw-pyramid", GESTURE_POSES)),
    BY_CUE: Recognizer("paper"),
    BY_LIMB: Recognizer(PaperModel(response_types="limb")),
    BY_CUE_L2: Recognizer(PaperModel("l2")),
    BY_LIMB_L2: Recognizer(PaperModel("l2", response_types="limb")),
    FLAT_SPHERE: Recognizer(PaperModel(sphere_dimension=1)),
    OURS_MOTION: Recognizer(),
    TURNED: Recognizer(PaperModel(n_poses=GESTURE_POSES, faces_forward=True), "both"),
}


class NotRunError(Exception):
    """An experiment lacks its data. The message says what to supply."""


@dataclass(frozen=True)
class Measurement:
    """An experiment's part of the report, and the same figures for programs."""

    blocks: Sequence[Block]
    figures: dict[str, Any]


@dataclass
class Inputs:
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
    ran: dict[tuple[str, str, str], None] = field(default_factory=dict)
    """Each data set and method, with what the fitted model said of itself."""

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

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.n_splits)

    def run(
        self, methods: Mapping[str, Any], dataset: Dataset, folds: Iterable[Fold], action_known: bool = True
    ) -> dict[str, Results]:
        title = f"Splits of {dataset.name}" * self.progress
        results = run(methods, dataset, folds, action_known=action_known, jobs=self.jobs, progress=title)
        for name in (name for name in methods if name in METHODS):
            self.ran |= dict.fromkeys((dataset.name, name, text) for text in results[name].ran)
        return results


def enrolled_per_cue(dataset: Dataset) -> int:
    """The paper's number for a public data set. From a store, half of what there is, up to the paper's seven."""
    if dataset.name in ENROLLED_PER_CUE:
        return ENROLLED_PER_CUE[dataset.name]
    fewest = min(np.median(counts) for counts in _counts_by_person(dataset).values())
    return int(np.clip(fewest // 2, 1, MAX_ENROLLED_FROM_A_STORE))


def paper_split(dataset: Dataset, seed: int) -> Split:
    return random_split(dataset, enrolled_per_cue(dataset), seed)


def _counts_by_person(dataset: Dataset) -> dict[str, np.ndarray]:
    """How many responses each person has to each of the cues that they met."""
    return {
        dataset.people[rows[0]]: np.unique_counts(dataset.cues[rows]).counts
        for rows in group_rows(np.arange(len(dataset)), dataset.people)
    }
