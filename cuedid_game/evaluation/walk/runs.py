"""Labelled walks in time order, cut into runs as short as the paper's."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets import gait
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.recognition.arrays import mean_seen
from cuedid_game.recognition.walk.limbs import limb_lengths
from cuedid_game.skeleton import Clip, SourceKind
from cuedid_game.storage.store import Store

RUN_S = 2.0
"""The paper's hallway runs average about this."""
GAIT_NOTES = (
    "These walks have no dates, so the number of each person's walk stands in for time. Nothing here shows "
    "accuracy across days.",
    "People walk a semicircle and are seen from the side, so a run's change of distance from the sensor stands in for "
    "its direction. Nobody really walks towards the sensor or away from it.",
    "CuedId's settings were chosen on the people with odd numbers, who are among those tested here.",
)


@dataclass(frozen=True, eq=False)
class Run:
    """``walk`` is the row of the walk that it was cut from, and ``lengths`` (frames, 9) the paper's features."""

    clip: Clip
    person: str
    walk: int
    towards: bool
    lengths: np.ndarray


def read_walks(data: Dataset | Store | Path | str, progress: bool = False) -> Dataset:
    """The walks of a data set or of the gait data's folder by their numbers, or those of a store by their times."""
    if isinstance(data, Store):
        walks = _stored_walks(data)
    else:
        walks = data if isinstance(data, Dataset) else read_dataset(data, gait.NAME, progress=progress)
        numbers = [visit.rpartition("/")[2] for visit in walks.visits]
        order = sorted(
            range(len(walks)), key=lambda row: (np.nan_to_num(walks.days[row]), len(numbers[row]), numbers[row])
        )
        walks = replace(walks.take(order), notes=GAIT_NOTES if walks.name == gait.NAME else walks.notes)
    if np.count_nonzero(np.unique(walks.people, return_counts=True)[1] > 1) < 2:
        raise CuedIdError("The experiments need at least two people with two walks each. Enrol or label more walks.")
    return walks


def cut_runs(walks: Dataset) -> list[Run]:
    """Every whole `RUN_S` of each walk, or all of a shorter walk."""
    return [
        Run(part, str(person), row, _approaches(part), limb_lengths(part))
        for row, (walk, person) in enumerate(zip(walks.clips, walks.people, strict=True))
        for part in pieces(walk)
    ]


def pieces(walk: Clip) -> list[Clip]:
    slots = ((walk.times - walk.times[0] + 1e-6) // RUN_S).astype(int)
    parts = [walk.times[slots == slot] for slot in np.unique(slots)]
    return [walk.between(times[0], times[-1]) for times in parts if np.ptp(times) > 0.9 * RUN_S] or [walk]


def most_present(runs: list[Run], n_people: int) -> list[Run]:
    """The runs of the people with the most frames."""
    names, codes = np.unique([run.person for run in runs], return_inverse=True)
    frames = np.bincount(codes, [len(run.lengths) for run in runs])
    chosen = set(names[np.argsort(-frames, kind="stable")[:n_people]])
    return [run for run in runs if run.person in chosen]


def with_half_the_noise(runs: list[Run]) -> list[Run]:
    """The paper's equation 1: each frame is drawn towards its person's mean, to half the variance."""
    means = {
        person: mean_seen(np.concatenate([run.lengths for run in runs if run.person == person]))
        for person in {run.person for run in runs}
    }
    return [replace(run, lengths=means[run.person] + (run.lengths - means[run.person]) / np.sqrt(2)) for run in runs]


def _approaches(clip: Clip) -> bool:
    """Whether the joints' mean distance falls. The paper says that it rises, which is a slip."""
    distances = mean_seen(np.linalg.norm(clip.joints, axis=2).T)
    half = len(distances) // 2
    return bool(mean_seen(distances[half:]) < mean_seen(distances[:half]))


def _stored_walks(store: Store) -> Dataset:
    """From the kind of source that has the most, real before simulated. People go by their ids."""
    galleries = {kind: store.galleries.walks(kind) for kind in SourceKind}
    kind = max(
        galleries, key=lambda kind: (kind != SourceKind.SIMULATED and len(galleries[kind]) > 0, len(galleries[kind]))
    )
    walks = galleries[kind]
    labelled = zip(walks.clips, walks.people, walks.sessions, strict=True)
    instances = [Instance(clip, person, "walk", session) for clip, person, session in labelled]
    return Dataset.of(f"Store ({kind})", instances, simulated=kind == SourceKind.SIMULATED)
