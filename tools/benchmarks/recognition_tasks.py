"""What the recognition benchmarks share: their data sets, splits and options."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.splits import Split, across_recordings, random_split, standing_to_seated
from cuedid_game.skeleton import LIMB_JOINTS, Clip, Limb


@dataclass(frozen=True)
class Task:
    """``per_cue`` responses of each person and cue enrol, chosen by ``splitter``."""

    data: str
    splitter: Callable[[Dataset, int, int], Split]
    per_cue: int
    legs_unseen: bool = False

    @property
    def label(self) -> str:
        label = f"{self.data}, {self.splitter.__name__.replace('_', ' ')}, {self.per_cue} a cue"
        return f"{label}, legs unseen" if self.legs_unseen else label

    def split(self, folder: Path, seed: int) -> tuple[Dataset, Split]:
        dataset = (without_legs if self.legs_unseen else load)(folder, self.data)
        return dataset, self.splitter(dataset, self.per_cue, seed)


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


GAPS = Task("MSRC-12", half_the_cues, 1)
HEADLINE = Task("MSRC-12", across_recordings, 4)
SEATED = Task("IntelliRehabDS", standing_to_seated, 4)
SEATED_ALONE = Task("IntelliRehabDS", standing_to_seated_of_those_who_did_both, 4)


@cache
def load(folder: Path, name: str) -> Dataset:
    """Without play modes, which would tell our method something that the peers cannot use."""
    dataset = read_dataset(folder, name)
    return replace(dataset, clips=[Clip(clip.joints, clip.times, clip.layout, clip.states) for clip in dataset.clips])


@cache
def without_legs(folder: Path, name: str) -> Dataset:
    def cut(clip: Clip) -> Clip:
        joints = clip.joints.copy()
        joints[:, LIMB_JOINTS[Limb.LEFT_LEG] + LIMB_JOINTS[Limb.RIGHT_LEG]] = np.nan
        return Clip(joints, clip.times, clip.layout)

    return replace(load(folder, name), clips=[cut(clip) for clip in load(folder, name).clips])


def labelled(dataset: Dataset, rows: np.ndarray) -> tuple[list, np.ndarray, np.ndarray]:
    """The clips, people and cues at ``rows``: the arguments of ``fit``."""
    return [dataset.clips[row] for row in rows], dataset.people[rows], dataset.cues[rows]


def held_out(dataset: Dataset) -> np.ndarray:
    """The people whose probes no constant was fitted to: those who come second, fourth and so on when sorted."""
    return np.unique(dataset.people)[1::2]


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="holds the unpacked data sets")
    parser.add_argument("--splits", type=int, default=10)
    return parser
