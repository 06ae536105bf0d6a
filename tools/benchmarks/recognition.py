"""Recognition in one sitting: errors from one response beside the peers, and verdicts with 1 to 20 people enrolled.

python -m tools.benchmarks.recognition FOLDER [errors] [verdicts] [--splits 10] [--peers DTW ...] [--cache DIR]
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Memory

from cuedid_game import Clip, Recognizer
from cuedid_game.evaluation import metrics, rates
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.datasets.public import ACTION3D, GAIT, INTELLIREHAB, MSRC12, UTKINECT
from cuedid_game.evaluation.report import Table
from cuedid_game.evaluation.runner import Fold, Play, run
from cuedid_game.evaluation.splits import Split, across_recordings, hold_out_strangers, random_split, standing_to_seated
from cuedid_game.recognition.changes import without_legs
from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.recognizer import EVIDENCE
from tools.benchmarks.peers import PEERS, mean_body

GAMES_A_SPLIT = 100
"""About this many of the enrolled, and as many of strangers."""
SHOWN = ("named_rightly", "named_wrongly", "called_stranger", "cues", "strangers_named", "strangers_told")
VERDICTS = {name: rates.MEASURES[name] for name in SHOWN}


class Task(NamedTuple):
    """``per_cue`` responses of each person and cue enrol, chosen by ``splitter``."""

    data: str
    splitter: Callable[[Dataset, int, int], Split]
    per_cue: int
    legs_unseen: bool = False

    @property
    def label(self) -> str:
        label = f"{self.data}, {self.splitter.__name__.replace('_', ' ')}, {self.per_cue} a cue"
        return f"{label}, legs unseen" if self.legs_unseen else label

    def splits(self, folder: Path, n_splits: int) -> tuple[Dataset, list[Split]]:
        dataset = load(folder, self.data, self.legs_unseen)
        return dataset, [self.splitter(dataset, self.per_cue, seed) for seed in range(n_splits)]


def one_posture(dataset: Dataset, per_cue: int, seed: int) -> Split:
    """A random split in which people who both stood and sat only stand."""
    standing = dataset.postures == "standing"
    rows = np.flatnonzero(standing | ~np.isin(dataset.people, dataset.people[standing]))
    split = random_split(dataset.take(rows), per_cue, seed)
    return Split(rows[split.enrolled], rows[split.probes])


def standing_to_seated_of_those_who_did_both(dataset: Dataset, per_cue: int, seed: int) -> Split:
    return standing_to_seated(dataset, per_cue, seed, only_both=True)


def half_the_cues(dataset: Dataset, per_cue: int, seed: int) -> Split:
    """Across recordings, with each person enrolled on a random half of the cues and probed on all."""
    split, rng, cues = across_recordings(dataset, per_cue, seed), np.random.default_rng(seed), np.unique(dataset.cues)
    met = {person: rng.permutation(cues)[: len(cues) // 2] for person in np.unique(dataset.people)}
    is_met = [dataset.cues[row] in met[dataset.people[row]] for row in split.enrolled]
    return Split(split.enrolled[is_met], split.probes)


HEADLINE, GAPS = Task(MSRC12, across_recordings, 4), Task(MSRC12, half_the_cues, 1)
SEATED = Task(INTELLIREHAB, standing_to_seated, 4)
ERROR_TASKS = (
    HEADLINE,
    Task(MSRC12, random_split, 4),
    Task(MSRC12, across_recordings, 1),
    GAPS,
    Task(INTELLIREHAB, random_split, 1),
    SEATED,
    Task(INTELLIREHAB, standing_to_seated_of_those_who_did_both, 4),
    Task(ACTION3D, random_split, 1),
    Task(UTKINECT, random_split, 1),
)
GALLERY_SIZES = {
    HEADLINE: (1, 2, 5, 20),
    Task(MSRC12, across_recordings, 1): (1, 2, 5, 20),
    Task(MSRC12, across_recordings, 4, legs_unseen=True): (1, 2, 5, 20),
    GAPS: (2, 5, 20),
    Task(INTELLIREHAB, one_posture, 2): (1, 2, 5, 20),
    SEATED: (5, 20),
    Task(ACTION3D, random_split, 2): (1, 2, 5),
    Task(UTKINECT, across_recordings, 1): (1, 2, 5),
    Task(GAIT, random_split, 2): (1, 2, 5, 20),
}


@cache
def load(folder: Path, name: str, legs_unseen: bool = False) -> Dataset:
    """Without play modes, which would tell our method something that the peers cannot use."""
    dataset = read_dataset(folder, name)
    clips = [Clip(clip.joints, clip.times, clip.layout, clip.states) for clip in dataset.clips]
    return replace(dataset, clips=list(map(without_legs, clips)) if legs_unseen else clips)


def peer_probes(peer: str, folder: Path, label: str, n_splits: int) -> pd.DataFrame:
    dataset, splits = next(task for task in ERROR_TASKS if task.label == label).splits(folder, n_splits)
    return run({peer: PEERS[peer](mean_body(dataset.clips))}, dataset, map(Fold, splits))[peer].probes


def errors(task: Task, args: argparse.Namespace) -> Table:
    dataset, splits = task.splits(args.folder, args.splits)
    methods = {f"cuedid, {evidence}": Recognizer(evidence=evidence) for evidence in EVIDENCE}
    probes = {name: each.probes for name, each in run(methods, dataset, map(Fold, splits)).items()}
    remembered = Memory(args.cache, verbose=0).cache(peer_probes)
    probes |= {peer: remembered(peer, args.folder, task.label, args.splits) for peer in args.peers}
    wrong, motion = {name: each.set_index("person")["rank"] > 1 for name, each in probes.items()}, "cuedid, motion"
    rows = [
        [
            name,
            rates.errors(each).percent(2),
            metrics.difference("errors", wrong, name, motion).estimate.number(1, 100) if name != motion else "",
            rates.calibration_error(each).number(3) if name in methods else "",
        ]
        for name, each in probes.items()
    ]
    columns = ["Method", "Errors", "Points more than motion, paired", "Calibration error"]
    return Table(f"{task.label}: {len(probes[motion])} probes in {args.splits} splits", columns, rows)


def verdicts(task: Task, args: argparse.Namespace) -> Table:
    dataset, splits = task.splits(args.folder, args.splits)
    methods = {evidence: Recognizer(evidence=evidence, false_accept_rate=args.rate) for evidence in args.evidence}
    rows = []
    for n_enrolled in GALLERY_SIZES[task]:
        sizes = n_enrolled, len(set(dataset.people)) - n_enrolled
        counts = [min(-(-GAMES_A_SPLIT // size), 20) for size in sizes]
        plays = [
            Play(strategy, *counts) for strategy in (Strategy if task == HEADLINE else [Strategy.INFORMATION_GAIN])
        ]
        folds = [
            Fold(hold_out_strangers(dataset, each, n_enrolled, k), k, plays, False) for k, each in enumerate(splits)
        ]
        for evidence, results in run(methods, dataset, folds).items():
            rows += [
                [n_enrolled, evidence, key, *verdict_cells(games)] for key, games in results.games.groupby("strategy")
            ]
    return Table(
        f"{task.label}, {args.splits} splits", ["Enrolled", "Evidence", "Cues by", *VERDICTS.values()], rows, 3
    )


def verdict_cells(games: pd.DataFrame) -> list[str]:
    figures = vars(rates.verdicts(games))
    return [rates.cell(name, figures[name]) for name in VERDICTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the unpacked data sets")
    parser.add_argument("parts", nargs="*", help="errors, verdicts or, by default, both")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--cache", type=Path, help="keeps the peers' answers, which take most of the time")
    parser.add_argument("--evidence", nargs="+", choices=EVIDENCE, default=EVIDENCE, help="for the verdicts")
    parser.add_argument("--rate", type=float, default=0.01, help="the false-accept rate")
    args = parser.parse_args()
    for part, tasks in ((errors, ERROR_TASKS), (verdicts, GALLERY_SIZES)):
        for task in tasks if part.__name__ in args.parts or not args.parts else ():
            print(part(task, args).text(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
