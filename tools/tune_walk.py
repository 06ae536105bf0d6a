"""Fit the weights of the walk-by mode's odds: ``python -m tools.tune_walk FOLDER`` with the Kinect gait data.

Only the people with odd numbers are used, so that the even ones can report on the result.
"""

import sys
from collections.abc import Iterator
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression

from cuedid_game import Clip, WalkRecognizer
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.recognition.walk.features import walk_features
from cuedid_game.recognition.walk.gait import GaitModel
from cuedid_game.recognition.walk.odds import Likeness
from cuedid_game.recognition.walk.windows import RATE_HZ, span

GALLERIES = {1: 30, 2: 15, 5: 10, 15: 4, 35: 2}  # people: galleries drawn
ENROLMENTS = ((4, None), (1, None), (4, 2.0), (1, 6.0), (1, 2.0))  # walks, and seconds of each
RUN_WINDOWS = (1, 2, 4, 10, 30)
RUNS = 60  # of the enrolled and of strangers, for each gallery


def tuning_people(dataset: Dataset) -> np.ndarray:
    """(clips,) which clips are of the people on whom the walk-by mode is tuned."""
    return np.array([int(person.removeprefix("Person")) % 2 == 1 for person in dataset.people])


def excerpt(clip: Clip, seconds: float | None, rng: np.random.Generator) -> Clip:
    """So many seconds from anywhere in ``clip``; all of it for None."""
    if seconds is None:
        return clip
    start_s = rng.uniform(0, clip.duration_s - seconds)
    return clip.between(start_s, start_s + seconds)


def draw(
    dataset: Dataset, n_people: int, n_walks: int, seconds: float | None, rng: np.random.Generator
) -> tuple[WalkRecognizer, list[int]]:
    """A recogniser of random people, and the row of one walk of each that it has not seen."""
    clips, people, held_out = [], [], []
    for person in rng.choice(np.unique(dataset.people), n_people, replace=False):
        probe, *others = rng.permutation(np.flatnonzero(dataset.people == person))
        held_out.append(probe)
        clips += [excerpt(dataset.clips[row], seconds, rng) for row in others[:n_walks]]
        people += [person] * len(others[:n_walks])
    return WalkRecognizer().fit(clips, people), held_out


def likenesses(model: GaitModel, clips: list[Clip], rng: np.random.Generator) -> Iterator[Likeness]:
    runs = []
    for rows in walk_features(clips):
        length = min(rng.choice(RUN_WINDOWS), len(rows))
        runs.append(rows[rng.integers(len(rows) - length + 1) :][:length])
    for rows, embedded in zip(runs, model.discriminant.embed(runs), strict=True):
        yield model.weigh(rows, embedded.sum(axis=0), span(len(rows)) / RATE_HZ)[1]


def examples(dataset: Dataset) -> Iterator[tuple[Likeness, bool]]:
    """Equally many runs of the enrolled and of strangers, over galleries and enrolments of many sizes."""
    rng = np.random.default_rng(0)
    for (n_people, n_galleries), enrolment in product(GALLERIES.items(), ENROLMENTS):
        for _ in range(n_galleries):
            recognizer, held_out = draw(dataset, n_people, *enrolment, rng)
            strangers = np.flatnonzero(~np.isin(dataset.people, recognizer.classes_))
            for rows, is_enrolled in ((held_out, True), (strangers, False)):
                clips = [dataset.clips[row] for row in rng.choice(rows, RUNS * 10 // n_galleries)]
                yield from ((likeness, is_enrolled) for likeness in likenesses(recognizer.model_, clips, rng))


def main(folder: str) -> None:
    dataset = read_dataset(folder)
    runs, are_enrolled = zip(*examples(dataset.take(tuning_people(dataset))), strict=True)
    strangers = ~np.array(are_enrolled)
    conditions, closeness = np.array([run.conditions() for run in runs]), np.array([run.closeness for run in runs])
    stranger_weights = np.linalg.lstsq(conditions[strangers], closeness[strangers])[0]
    excesses = closeness - conditions @ stranger_weights
    regression = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky")
    regression.fit([run.evidence(excess) for run, excess in zip(runs, excesses, strict=True)], are_enrolled)
    print(f"STRANGER_WEIGHTS = np.array({stranger_weights.round(1).tolist()})")
    print(f"ODDS_WEIGHTS = np.array({regression.coef_[0].round(1).tolist()})")


if __name__ == "__main__":
    main(*sys.argv[1:])
