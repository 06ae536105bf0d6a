"""Errors from one response in one sitting, beside the peers. The weights never saw the data set that they are tried on.

python -m tools.tune FOLDER --folds DIR
python -m tools.benchmarks.recognition FOLDER DIR [--splits 10] [--peers DTW ...] [--cache DIR]
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from joblib import Memory

from cuedid_game import Recognizer
from cuedid_game.evaluation import metrics, rates
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.report import Table
from cuedid_game.evaluation.runner import Fold, run
from cuedid_game.evaluation.splits import Split, across_recordings, random_split, standing_to_seated
from cuedid_game.recognition.style.model import StyleModel
from tools.benchmarks.changes import calibration_without, half_the_cues, load
from tools.benchmarks.peers import PEERS, mean_body


class Task(NamedTuple):
    """``per_cue`` responses of each person and cue enrol, chosen by ``splitter``.

    A ``still`` task keeps only the first three frames of each response.
    """

    data: str
    splitter: Callable[[Dataset, int, int], Split]
    per_cue: int
    still: bool = False

    @property
    def label(self) -> str:
        return f"{self.data}, {self.splitter.__name__.replace('_', ' ')}, {self.per_cue} a cue{', still' * self.still}"

    def splits(self, folder: Path, n_splits: int) -> tuple[Dataset, list[Split]]:
        dataset = load(folder, self.data)
        if self.still:
            dataset = replace(dataset, clips=[clip.between(*clip.times[[0, 2]]) for clip in dataset.clips])
        return dataset, [self.splitter(dataset, self.per_cue, seed) for seed in range(n_splits)]


def standing_to_seated_of_those_who_did_both(dataset: Dataset, per_cue: int, seed: int) -> Split:
    return standing_to_seated(dataset, per_cue, seed, only_both=True)


TASKS = (
    Task("msrc12", across_recordings, 4),
    Task("msrc12", across_recordings, 4, still=True),
    Task("msrc12", random_split, 4),
    Task("msrc12", across_recordings, 1),
    Task("msrc12", half_the_cues, 1),
    Task("intellirehabds", random_split, 1),
    Task("intellirehabds", standing_to_seated_of_those_who_did_both, 4),
    Task("msr-action3d", random_split, 1),
    Task("utkinect", random_split, 1),
)


def peer_probes(peer: str, folder: Path, label: str, n_splits: int) -> pd.DataFrame:
    dataset, splits = next(task for task in TASKS if task.label == label).splits(folder, n_splits)
    return run({peer: PEERS[peer](mean_body(dataset.clips))}, dataset, map(Fold, splits))[peer].probes


def errors(task: Task, args: argparse.Namespace) -> Table:
    dataset, splits = task.splits(args.folder, args.splits)
    model = StyleModel(calibration_without(task.data, args.folds))
    methods = {f"cuedid, {evidence}": Recognizer(model, evidence) for evidence in args.evidence}
    probes = {name: each.probes for name, each in run(methods, dataset, map(Fold, splits)).items()}
    remembered = Memory(args.cache, verbose=0).cache(peer_probes)
    probes |= {peer: remembered(peer, args.folder, task.label, args.splits) for peer in args.peers}
    wrong, first = {name: each.set_index("person")["rank"] > 1 for name, each in probes.items()}, next(iter(methods))
    rows = [
        [
            name,
            rates.errors(each).percent(2),
            metrics.difference("errors", wrong, name, first).estimate.number(1, 100) if name != first else "",
            rates.calibration_error(each).number(3) if name in methods else "",
        ]
        for name, each in probes.items()
    ]
    columns = ["Method", "Errors", f"Points more than {first}, paired", "Calibration error"]
    return Table(f"{task.label}: {len(probes[first])} probes in {args.splits} splits", columns, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds the unpacked data sets")
    parser.add_argument("folds", type=Path)
    parser.add_argument("--only", default="", help="the tasks with this in their label")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--evidence", nargs="+", default=["motion", "both"], help="the first is paired with the rest")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--cache", type=Path, help="keeps the peers' answers, which take most of the time")
    args = parser.parse_args()
    for task in (task for task in TASKS if args.only in task.label):
        print(errors(task, args).text(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
