"""MSRC-12: 30 people x 12 gestures, Kinect v1. A file holds about ten repetitions, each marked by one tag."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Instance
from cuedid_game.evaluation.datasets.text import check_times, parse_numbers, read_lines
from cuedid_game.skeleton import Clip

NAME = "MSRC-12"
CREDIT = "Fothergill, Mentis, Kohli and Nowozin, CHI 2012. Microsoft Research."
FILES = r".*/P\d_\d_(?P<gesture>[1-9]|1[0-2])A?_p(?P<person>\d+)\.csv"

GESTURES = (
    "lift arms", "duck", "push right", "goggles", "wind it up", "shoot",
    "bow", "throw", "had enough", "change weapon", "beat both", "kick",
)  # fmt: skip
INCOMPLETE_PERSON = 18  # lacks a gesture, so the paper counts 29 people
TICKS_PER_S = 49_875_000
REACH_S = 1.0
MIN_FRAMES = 10


def read(path: Path, gesture: str, person: str) -> Iterator[Instance]:
    """The tracked frames within a second of each tag, cut at the midpoints to its neighbours."""
    if int(person) == INCOMPLETE_PERSON:
        return
    lines = read_lines(path)
    rows = parse_numbers(path, lines, width=81)
    check_times(path, lines, rows[:, 0])
    joints = rows[:, 1:].reshape(-1, 20, 4)[..., :3]
    tracked = joints.any(axis=(1, 2))
    joints, times = joints[tracked], rows[tracked, 0] / 1e6

    tags = _tag_times(path)
    cuts = np.concatenate([[-np.inf], (tags[1:] + tags[:-1]) / 2, [np.inf]])
    starts = np.searchsorted(times, np.maximum(tags - REACH_S, cuts[:-1]))
    ends = np.searchsorted(times, np.minimum(tags + REACH_S, cuts[1:]))
    for start, end in zip(starts, ends, strict=False):
        if end - start >= MIN_FRAMES:
            clip = Clip(joints[start:end], times[start:end] - times[start], "kinect-v1")
            yield Instance(clip, f"p{person}", GESTURES[int(gesture) - 1], visit=path.stem)


def _tag_times(recording: Path) -> np.ndarray:
    # The makers spell one of these names with a lower-case first letter.
    path = next(recording.parent.glob(f"[Pp]{recording.stem[1:]}.tagstream"), None)
    if path is None:
        raise CuedIdError(f"{recording.with_suffix('.tagstream')} is missing. Unpack the whole data set again.")
    lines = {number: line for number, line in read_lines(path).items() if not line.startswith("XQPCTick")}
    return np.sort(parse_numbers(path, lines, width=2, delimiter=";", columns=[0])[:, 0]) / TICKS_PER_S
