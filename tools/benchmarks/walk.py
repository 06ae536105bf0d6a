"""The walk-by mode: ``python -m tools.benchmarks.walk FOLDER [errors] [verdicts] [speed]``.

FOLDER holds the Kinect gait data. ``verdicts`` also takes any other data set, whose clips then stand in for walks.
"""

import gc
import sys
import time
from collections.abc import Iterator
from itertools import product

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from cuedid_game import Clip, WalkRecognizer
from cuedid_game.app.runs import Runs
from cuedid_game.evaluation.datasets import gait
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.metrics import calibration_error, rate
from cuedid_game.evaluation.report.document import Table
from cuedid_game.evaluation.walk.runs import pieces
from cuedid_game.recognition.verdict import Verdict
from cuedid_game.recognition.walk.windows import windows_of
from cuedid_game.skeleton import KINECT_V1, Body, Frame
from cuedid_game.skeleton.normalise import bone_vectors
from tools.tune_walk import draw, excerpt, tuning_people

GALLERIES = {1: 25, 2: 20, 5: 12, 20: 6}  # people: galleries drawn
STRANGER_RUNS = 400
FRAME_MS = 1000 / 30


class Trees:
    """The best peer: 500 extra trees on the quantiles and spread of bone lengths and slopes over 2 s."""

    def fit(self, clips: list[Clip], people: np.ndarray) -> "Trees":
        rows = [self._describe(clip)[::2] for clip in clips]
        self._rows, self._people = np.concatenate(rows), np.repeat(people, [len(some) for some in rows])
        self.classes_ = np.unique(people)
        return self

    def predict_proba(self, clips: list[Clip]) -> np.ndarray:
        """Grows the trees a hundred at a time, as all at once would take gigabytes."""
        rows = [self._describe(clip) for clip in clips]
        forests = (ExtraTreesClassifier(100, random_state=seed).fit(self._rows, self._people) for seed in range(5))
        votes = sum(forest.predict_proba(np.concatenate(rows)) for forest in forests) / 5
        return np.array([some.mean(axis=0) for some in np.split(votes, np.cumsum([len(r) for r in rows])[:-1])])

    def _describe(self, clip: Clip) -> np.ndarray:
        bones = bone_vectors(np.array(windows_of(clip)), KINECT_V1)
        lengths = np.linalg.norm(bones, axis=-1)
        signals = np.concatenate([lengths, bones[..., 1] / (lengths + 1e-6)], axis=-1)
        return np.hstack([*np.quantile(signals, [0.1, 0.25, 0.5, 0.75, 0.9], axis=1), signals.std(axis=1)])


def errors(walks: Dataset) -> Table:
    """Each person's first to fifth walk is held out in turn."""
    numbers = np.array([int(visit.rpartition("/")[2]) for visit in walks.visits])
    rows = []
    for name in ("trees", "mog", "sht", "cuedid"):
        results, began_s = [], time.process_time()
        for number in range(1, 6):
            enrolled, held_out = walks.take(numbers != number), np.flatnonzero(numbers == number)
            probes = [(row, True, walks.clips[row]) for row in held_out]
            probes += [(row, False, piece) for row in held_out for piece in pieces(walks.clips[row])]
            clips = [Clip(clip.joints, clip.times, clip.layout) for clip in enrolled.clips]  # with no features kept
            model = (Trees() if name == "trees" else WalkRecognizer(name)).fit(clips, enrolled.people)
            chances = model.predict_proba([clip for *_, clip in probes])
            named = model.classes_[chances.argmax(axis=1)]
            results += zip(*list(zip(*probes, strict=True))[:2], named, chances.max(axis=1), strict=True)
        seconds = (time.process_time() - began_s) / 5
        probed, is_whole, named, confidence = map(np.array, zip(*results, strict=True))
        people, is_new = walks.people[probed], ~tuning_people(walks)[probed]
        wrong, short = named != people, ~is_whole
        shares = [rate(wrong[some], people[some]) for some in (short, is_whole, short & is_new, is_whole & is_new)]
        gap = calibration_error(confidence[short & is_new], ~wrong[short & is_new], people[short & is_new])
        cells = [f"{share.percent()} {share.count}/{share.n}" for share in shares]
        rows.append((name, *cells, f"{gap.value:.3f}", f"{seconds:.1f}"))
    columns = ("Method", "2 s", "Whole walk", "2 s, untuned", "Whole, untuned", "Calibration error", "CPU s a split")
    return Table(f"Errors with {len(set(walks.people))} people enrolled", columns, rows)


def verdicts(dataset: Dataset) -> Table:
    """Galleries and strangers are drawn from people on whom nothing was tuned. Every look at a run may decide it."""
    is_gait = dataset.name == gait.NAME
    dataset = dataset.take(~tuning_people(dataset)) if is_gait else dataset
    sizes = [size for size in GALLERIES if size < len(set(dataset.people)) - 3]
    rows = []
    for n_walks, n_people in product((4, 1) if is_gait else (4,), sizes):
        judged = list(_judge(dataset, n_people, n_walks, (2.0, None) if is_gait else (None,)))
        for seconds in dict.fromkeys(run[0] for run in judged):
            own, strangers = ([run[2:] for run in judged if run[:2] == (seconds, side)] for side in (True, False))
            shares = (
                np.mean([verdict.person == person for person, verdict in own]),
                np.mean([verdict.person not in (None, person) for person, verdict in own]),
                np.mean([verdict.outcome == "stranger" for _, verdict in own]),
                np.mean([verdict.outcome == "stranger" for _, verdict in strangers]),
            )
            named = f"{sum(verdict.person is not None for _, verdict in strangers)}/{len(strangers)}"
            probe = f"{seconds:.0f} s" if seconds else "whole"
            rows.append((n_walks, n_people, probe, len(own), *(f"{share:.1%}" for share in shares), named))
    columns = ("Walks", "People", "Run", "Own runs", "Named", "Misnamed", "Called stranger", "Strangers told", "Named")
    return Table(f"Verdicts on {dataset.name}", columns, rows, n_labels=3)


def _judge(
    dataset: Dataset, n_people: int, n_walks: int, lengths: tuple[float | None, ...]
) -> Iterator[tuple[float | None, bool, str, Verdict]]:
    rng = np.random.default_rng(1)
    for _ in range(GALLERIES[n_people]):
        walks = dataset.take(dataset.cues == ("walk" if "walk" in dataset.cues else rng.choice(dataset.cues)))
        walks = walks.take([np.count_nonzero(walks.people == person) > 1 for person in walks.people])
        recognizer, held_out = draw(walks, n_people, n_walks, None, rng)
        strangers = np.flatnonzero(~np.isin(walks.people, recognizer.classes_))
        for row, seconds in product([*held_out, *rng.choice(strangers, STRANGER_RUNS // GALLERIES[n_people])], lengths):
            for _ in range(5 if seconds else 1):
                run = recognizer.start()
                run.observe(excerpt(walks.clips[row], seconds, rng))
                yield seconds, row in held_out, walks.people[row], run.finish()


def speed(walks: Dataset) -> Table:
    """Six real walks enter together. Only frames in which none of them has a verdict yet are timed."""
    people = np.unique(walks.people)
    rows = []
    for n_people in (5, len(people)):
        enrolled = walks.take(np.isin(walks.people, people[:n_people]))
        clips = [Clip(clip.joints, clip.times, clip.layout) for clip in enrolled.clips]
        runs, began_s = Runs(), time.process_time()
        runs.recognizer = WalkRecognizer(threshold=1).fit(clips, enrolled.people)
        fit_s, costs = time.process_time() - began_s, []
        gc.freeze()  # as the window does
        for first in range(0, 60, 6):
            for frame in _crowd(walks.clips[-1 - first :: -1][:6]):
                began_s = time.thread_time()
                runs.step(frame)
                if not any(run.verdict for run in runs.current.values()):
                    costs.append(1000 * (time.thread_time() - began_s))
            runs.close()
        figures = np.mean(costs), np.percentile(costs, 99), max(costs)
        rows.append((n_people, f"{fit_s:.2f}", len(costs), *(f"{cost:.2f}" for cost in figures)))
    columns = ("People", "Fit, CPU s", "Frames", "Mean ms", "99th percentile", "Worst")
    return Table(f"Six bodies at once; a tenth of a frame is {FRAME_MS / 10:.1f} ms", columns, rows)


def _crowd(clips: list[Clip]) -> Iterator[Frame]:
    for row in range(min(map(len, clips))):
        bodies = (Body.measured(n, clip.joints[row], clip.states[row]) for n, clip in enumerate(clips, 1))
        yield Frame(row / 30, tuple(bodies))


def main(folder: str, *parts: str) -> None:
    dataset = read_dataset(folder)
    for part in (errors, verdicts, speed):
        if part.__name__ in parts or not parts:
            print(part(dataset).text(), end="\n\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
