"""The walk-by mode: ``python -m tools.benchmarks.walk FOLDER FOLDS [errors] [speed]``.

FOLDER holds the Kinect gait data, and FOLDS the weights from ``python -m tools.tune FOLDER --folds FOLDS``.
"""

import gc
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cuedid_game import Clip, WalkRecognizer
from cuedid_game.app.runs import Runs
from cuedid_game.evaluation import rates
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.datasets.public import GAIT
from cuedid_game.evaluation.report import Table
from cuedid_game.evaluation.runner import Fold, run
from cuedid_game.evaluation.splits import Split
from cuedid_game.evaluation.walk.runs import cut_runs
from cuedid_game.recognition.walk.model import GaitModel
from cuedid_game.skeleton import Body, Frame
from tools.benchmarks.changes import calibration_without
from tools.benchmarks.peers import WalkTrees

PROBES = {"run": "2 s", "walk": "Whole walk"}
FRAME_MS = 1000 / 30


def held_out(runs: Dataset, seed: int, kinds: list[str]) -> Split:
    """Each person's first to fifth walk in turn probes, as those ``kinds`` of clip. Their other walks enrol."""
    is_probed, kind = np.char.endswith(runs.visits, f"/{seed % 5 + 1}"), runs.labels["kind"]
    return Split(np.flatnonzero(~is_probed & (kind == "walk")), np.flatnonzero(is_probed & np.isin(kind, kinds)))


def errors(walks: Dataset, folds: Path) -> Table:
    methods = {"extra trees": WalkTrees(), "mog": WalkRecognizer("mog"), "sht": WalkRecognizer("sht")}
    methods["cuedid"] = WalkRecognizer(GaitModel(calibration_without("kinect-gait", folds)))
    runs, rows = cut_runs(walks), []
    for name, results in run(methods, runs, [Fold(held_out(runs, seed, list(PROBES))) for seed in range(5)]).items():
        short, whole = (results.probes[runs.labels["kind"][results.probes["clip"]] == kind] for kind in PROBES)
        shares = [f"{each.percent()}, {each.count} of {each.n}" for each in map(rates.errors, (short, whole))]
        rows.append((name, *shares, rates.calibration_error(short).number(3)))
    columns = ("Method", *PROBES.values(), "Calibration error, 2 s")
    return Table(f"Errors with {len(set(walks.people))} people enrolled", columns, rows)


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
        bodies = (Body.measured(n, clip.joints[row], clip.states[row], clip.layout) for n, clip in enumerate(clips, 1))
        yield Frame(row / 30, tuple(bodies))


def main(folder: str, folds: str, *parts: str) -> None:
    dataset = read_dataset(folder, GAIT)
    if "errors" in parts or not parts:
        print(errors(dataset, Path(folds)).text(), end="\n\n", flush=True)
    if "speed" in parts or not parts:
        print(speed(dataset).text())


if __name__ == "__main__":
    main(*sys.argv[1:])
