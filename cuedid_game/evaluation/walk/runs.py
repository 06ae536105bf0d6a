"""Labelled walks in time order, cut into runs as short as the paper's, and the paper's splits of them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.datasets.public import GAIT
from cuedid_game.evaluation.splits import Split, group_rows
from cuedid_game.recognition.walk.limbs import limb_lengths
from cuedid_game.skeleton import KINECT_V1, Clip, SourceKind
from cuedid_game.skeleton.normalise import bone_lengths, fill_unseen, scale_bones
from cuedid_game.storage.store import Store

N_FOLDS = 10
RUN_S = 2.0
"""The paper's hallway runs average about this."""
GAIT_NOTES = (
    "These walks have no dates, so the number of each person's walk stands in for time. Nothing here shows "
    "accuracy across days.",
    "People walk a semicircle and are seen from the side, so a run's change of distance from the sensor stands in for "
    "its direction. Nobody really walks towards the sensor or away from it.",
    "CuedId's method was developed with some of these people in view.",
)


def read_walks(data: Dataset | Store | Path, progress: bool = False) -> Dataset:
    """The walks of a data set or of the gait data's folder by their numbers, or those of a store by their times."""
    if isinstance(data, Store):
        walks = _stored_walks(data)
    else:
        walks = data if isinstance(data, Dataset) else read_dataset(data, GAIT, progress=progress)
        numbers = [visit.rpartition("/")[2] for visit in walks.visits]
        order = sorted(
            range(len(walks)), key=lambda row: (np.nan_to_num(walks.days[row]), len(numbers[row]), numbers[row])
        )
        walks = replace(walks.take(order), notes=GAIT_NOTES * (walks.name == GAIT) + tuple(walks.notes))
    if np.count_nonzero(np.unique(walks.people, return_counts=True)[1] > 1) < 2:
        raise CuedIdError("The experiments need at least two people with two walks each. Enrol or label more walks.")
    return walks


def cut_runs(walks: Dataset) -> Dataset:
    """Each walk, each of its runs, and one frame of each run, where the paper's nine limbs are tracked in any.

    The labels are the ``kind`` of clip (walk, run or frame), the number of its ``walk``, and a run's ``direction``.
    """
    instances = []
    for number, (walk, person, visit) in enumerate(zip(walks.clips, walks.people, walks.visits, strict=True)):
        runs = [run for run in pieces(walk) if len(limb_lengths(run))]
        parts = {"walk": [walk] * bool(runs), "run": runs, "frame": [_one_frame(run) for run in runs]}
        for kind, clip in ((kind, clip) for kind, clips in parts.items() for clip in clips):
            direction = "" if kind != "run" else "towards" if _approaches(clip) else "away"
            labels = {"kind": kind, "walk": str(number), "direction": direction}
            instances.append(Instance(clip, person, "walk", visit.removeprefix(f"{person}/"), labels=labels))
    if not instances:
        raise CuedIdError("No frame has all nine limbs tracked. Record walks with the whole body in view.")
    return Dataset.of(walks.name, instances)


def pieces(walk: Clip) -> list[Clip]:
    """Every whole `RUN_S` of a walk, or all of a shorter one."""
    slots = ((walk.times - walk.times[0] + 1e-6) // RUN_S).astype(int)
    parts = [walk.times[slots == slot] for slot in np.unique(slots)]
    return [walk.between(times[0], times[-1]) for times in parts if np.ptp(times) > 0.9 * RUN_S] or [walk]


def frames_by_person(runs: Dataset) -> pd.Series:
    """How many frames of each person have all nine limbs, most first."""
    walks = runs.take(runs.labels["kind"] == "walk")
    counts = pd.Series([len(limb_lengths(walk)) for walk in walks.clips]).groupby(walks.people).sum()
    return counts.sort_values(ascending=False, kind="stable")


def with_half_the_noise(runs: Dataset) -> Dataset:
    """The paper's equation 1: the bones of each frame are drawn towards their person's mean, to half the variance."""
    clips = list(runs.clips)
    for rows in group_rows(np.arange(len(runs)), runs.people):
        poses = {row: fill_unseen(clips[row].joints[:, : KINECT_V1.n_joints], clips[row].times) for row in rows}
        usual = pd.DataFrame(bone_lengths(np.concatenate(list(poses.values())), KINECT_V1)).mean().to_numpy()
        for row, joints in poses.items():
            quiet = scale_bones(joints, KINECT_V1, usual + (bone_lengths(joints, KINECT_V1) - usual) / np.sqrt(2))
            clips[row] = Clip(quiet, clips[row].times, "kinect-v1", clips[row].states[:, : KINECT_V1.n_joints])
    return replace(runs, clips=clips)


def folds(runs: Dataset, n_folds: int = N_FOLDS, online: bool = False, learnt: str = "walk") -> Iterator[Split]:
    """Spans of equally many walks, in time order. The runs of each probe what the others teach, or those before it.

    No walk is split, as its parts are near copies. People who are not known yet are left out.
    """
    numbers, kinds = runs.labels["walk"].astype(int), runs.labels["kind"]
    for span in (span for span in np.array_split(np.unique(numbers), n_folds) if len(span)):
        tested = np.isin(numbers, span)
        enrolled = np.flatnonzero((numbers < span[0] if online else ~tested) & (kinds == learnt))
        probes = np.flatnonzero(tested & (kinds != "walk") & np.isin(runs.people, runs.people[enrolled]))
        if len(probes):
            yield Split(enrolled, probes)


def _one_frame(run: Clip) -> Clip:
    frames = (run.between(time, time) for time in np.roll(run.times, len(run) // 2))
    return next(frame for frame in frames if len(limb_lengths(frame)))


def _approaches(clip: Clip) -> bool:
    """Whether the joints' mean distance falls. The paper says that it rises, which is a slip."""
    distances, half = np.ma.masked_invalid(np.linalg.norm(clip.joints, axis=2)), len(clip) // 2
    return bool(half and distances[half:].mean() < distances[:half].mean())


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
