"""Verdicts when something changes between enrolment and play, each data set with weights that never saw it.

python -m tools.tune FOLDER --folds DIR
python -m tools.benchmarks.changes FOLDER DIR [--only WORD ...] [--rate 0.01] [--strategy random] [--claims true]

With "shipped" for DIR it uses the shipped weights, which have seen these data sets, and so flatter.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from cuedid_game import Clip, Recognizer, WalkRecognizer
from cuedid_game.evaluation import rates, splits
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.report import Table
from cuedid_game.evaluation.runner import Fold, Play, run
from cuedid_game.recognition.calibration import Calibration
from cuedid_game.recognition.changes import LEGS, parse_change
from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.style.model import StyleModel
from cuedid_game.recognition.walk.model import GaitModel
from cuedid_game.skeleton import Tracking
from tools.tune import corpora

GAMES_A_SPLIT = 24
"""About this many of the enrolled, and as many of strangers."""
STANCE = (0.5, 0.3)
"""For the simulated second visit: the size of the shift that everyone shares, and of each person's own."""

Probes = Callable[[Dataset, int], list[Clip]]


class Case(NamedTuple):
    """``probes`` gives every clip as it is when it probes."""

    label: str
    data: str
    splitter: corpora.Splitter
    probes: Probes | None = None
    walks: bool = False


def changed(text: str) -> Probes:
    return lambda dataset, seed: list(map(parse_change(text), dataset.clips))


def guessed_legs(dataset: Dataset, seed: int) -> list[Clip]:
    """The legs are those of another clip, at the state "inferred"."""

    def splice(clip: Clip, other: Clip) -> Clip:
        joints, states = clip.joints.copy(), clip.states.copy()
        joints[:, LEGS], states[:, LEGS] = other.joints[0, LEGS], Tracking.INFERRED
        return Clip(joints, clip.times, clip.layout, states)

    return list(map(splice, dataset.clips, dataset.clips[::-1]))


def stepped_up(dataset: Dataset, seed: int) -> list[Clip]:
    return list(map(parse_change("smoothing:0.1"), corpora.stepped_up(dataset, *STANCE, 1000 + seed)))


def short_walks(dataset: Dataset, seed: int) -> list[Clip]:
    """Three seconds from anywhere in each walk, which is a few metres."""
    starts_s = np.random.default_rng(seed).random(len(dataset)) * [clip.duration_s - 3 for clip in dataset.clips]
    return [clip.between(start_s, start_s + 3) for clip, start_s in zip(dataset.clips, starts_s, strict=True)]


def recordings(dataset: Dataset, seed: int) -> splits.Split:
    return splits.across_recordings(dataset, 4, seed)


def half_the_cues(dataset: Dataset, per_cue: int, seed: int) -> splits.Split:
    """Across recordings, with each person enrolled on a random half of the cues and probed on all."""
    split, rng, cues = (
        splits.across_recordings(dataset, per_cue, seed),
        np.random.default_rng(seed),
        np.unique(dataset.cues),
    )
    met = {person: rng.permutation(cues)[: len(cues) // 2] for person in np.unique(dataset.people)}
    return replace(
        split, enrolled=split.enrolled[[dataset.cues[row] in met[dataset.people[row]] for row in split.enrolled]]
    )


def repetitions(dataset: Dataset, seed: int) -> splits.Split:
    """One set-up. Half the repetitions enrol, or two a cue where they have no numbers."""
    return corpora.same_setup(dataset, seed, per_cue=None if "repetition" in dataset.labels else 2)


def topped_up(dataset: Dataset, seed: int) -> splits.Split:
    split = corpora.other_setup(dataset, seed)
    setups = corpora.setups_of(dataset)[split.probes]
    split = replace(split, probes=split.probes[setups == np.unique(setups)[seed // 3 % 2]])
    return splits.top_up(dataset, split, 5, seed)


def other_walks(dataset: Dataset, seed: int) -> splits.Split:
    is_probe = np.char.endswith(dataset.visits, f"/{seed % 5 + 1}")
    return splits.Split(np.flatnonzero(~is_probe), np.flatnonzero(is_probe))


CASES = (
    Case("Nothing", "msrc12", recordings),
    Case("Nothing", "intellirehabds", repetitions),
    Case("Nothing", "kard", repetitions),
    Case("Nothing", "smartfall", repetitions),
    Case("Nothing", "nucla", repetitions),
    Case("Nothing", "utkinect", recordings),
    Case("Half the cues enrolled", "msrc12", lambda dataset, seed: half_the_cues(dataset, 1, seed)),
    Case("Tilt of 15 degrees", "msrc12", recordings, changed("tilt:15")),
    Case("10 frames a second", "msrc12", recordings, changed("rate:10")),
    Case("Smoothing over 0.2 s", "msrc12", recordings, changed("smoothing:0.2")),
    Case("Legs guessed", "msrc12", recordings, guessed_legs),
    Case("Legs guessed", "intellirehabds", repetitions, guessed_legs),
    Case("Legs guessed", "kard", repetitions, guessed_legs),
    Case("Stepping up again, simulated", "msrc12", recordings, stepped_up),
    Case("Stepping up again, simulated", "intellirehabds", repetitions, stepped_up),
    Case("Another camera", "nucla", corpora.other_setup),
    Case("Another camera, after five responses", "nucla", topped_up),
    Case("Sitting down", "intellirehabds", corpora.other_setup),
    Case("Walk-by, nothing", "gist-walks", repetitions, walks=True),
    Case("Walk-by, another sensor", "gist-walks", corpora.other_setup, walks=True),
    Case("Walk-by, a whole walk", "kinect-gait", other_walks, walks=True),
    Case("Walk-by, 3 s", "kinect-gait", other_walks, short_walks, walks=True),
)

load = cache(corpora.load)


def calibration_without(name: str, folds: Path) -> Calibration | None:
    return None if str(folds) == "shipped" else Calibration.load(folds / f"{name}.npz")


def games_of(case: Case, args: argparse.Namespace) -> pd.DataFrame:
    dataset, calibration = load(args.folder, case.data), calibration_without(case.data, args.folds)
    if case.walks:
        method = WalkRecognizer(GaitModel(calibration), args.rate)
    else:
        method = Recognizer(StyleModel(calibration), args.evidence, args.rate)
    parts = []
    for draw in range(args.draws):  # A simulated change is drawn afresh, since one draw may be lucky.
        probes = dict(zip(dataset.clips, case.probes(dataset, draw), strict=True)) if case.probes else None
        folds = [fold for seed in range(draw, args.splits, args.draws) for fold in folds_of(case, dataset, seed, args)]
        parts.append(run({"cuedid": method}, dataset, folds, change=probes and probes.get, jobs=1)["cuedid"].games)
    return pd.concat(parts, ignore_index=True)


def folds_of(case: Case, dataset: Dataset, seed: int, args: argparse.Namespace) -> list[Fold]:
    split = case.splitter(dataset, seed)
    people = np.intersect1d(dataset.people[split.enrolled], dataset.people[split.probes])
    folds = []
    for label, size in {"1": 1, "2": 2, "5": 5, "Most": min(len(people) - 3, 20)}.items():
        kept = np.random.default_rng([seed, size]).permutation(people)[:size]
        enrolled = split.enrolled[np.isin(dataset.people[split.enrolled], kept)]
        counts = (-(-GAMES_A_SPLIT // count) for count in (max(size, 4), len(people) - size))
        play = Play(args.strategy, *counts, claims=args.claims)
        folds.append(Fold(replace(split, enrolled=enrolled), seed, [play], scored=False, gallery=label))
    return folds


def cells(games: pd.DataFrame) -> list[str]:
    by_size = [rates.verdicts(part) for _, part in games.groupby("gallery")]
    whole, worst = rates.verdicts(games), max(by_size, key=lambda part: part.strangers_named.value)
    return [
        *(f"{100 * part.named_rightly.value:.0f}" for part in by_size),
        whole.named_rightly.percent(0),
        f"{whole.cues.value:.1f}",
        f"{whole.named_wrongly.count} of {whole.named_wrongly.n}",
        f"{100 * whole.called_stranger.value:.1f}",
        f"{100 * whole.strangers_named.value:.2f} of {whole.strangers_named.n}",
        f"{100 * worst.strangers_named.value:.1f}",
        f"{100 * whole.strangers_told.value:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="the cases with one of these in their label or data")
    parser.add_argument("--splits", type=int, default=12)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--rate", type=float, default=0.01, help="the false-accept rate")
    parser.add_argument("--evidence", default="both")
    parser.add_argument("--strategy", choices=list(Strategy), default=Strategy.INFORMATION_GAIN)
    parser.add_argument("--claims", choices=["true", "false"], default="")
    args = parser.parse_args()
    cases = [case for case in CASES if any(word in f"{case.label} {case.data}" for word in args.only)]
    columns = ["Change", "Data", "Named of 1", "2", "5", "Most", "All, %", "Cues", "Misnamed", "Turned away, %"]
    columns += ["Strangers named, %", "In the worst gallery", "Told so, %"]
    rows = [[case.label, case.data, *cells(games_of(case, args))] for case in cases]
    print(Table(f"{args.splits} splits at a false-accept rate of {args.rate:g}", columns, rows, n_labels=2).text())


if __name__ == "__main__":
    main()
