"""The public data sets, read as their makers ship them. Errors name the file and the line."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Instance
from cuedid_game.skeleton import Clip, Tracking
from cuedid_game.storage.tables.formats import read_ntu

MSRC12, ACTION3D, UTKINECT = "MSRC-12", "MSR-Action3D", "UTKinect"
INTELLIREHAB, GAIT, NTU = "IntelliRehabDS", "Kinect gait", "NTU RGB+D"

MSRC12_GESTURES = (
    "lift arms", "duck", "push right", "goggles", "wind it up", "shoot",
    "bow", "throw", "had enough", "change weapon", "beat both", "kick",
)  # fmt: skip
MSRC12_TICKS_PER_S = 49_875_000
MSRC12_REACH_S, MSRC12_MIN_FRAMES = 1.0, 10

ACTION3D_ACTIONS = {
    1: "high arm wave", 2: "horizontal arm wave", 3: "hammer", 5: "forward punch", 6: "high throw", 7: "draw x",
    8: "draw tick", 9: "draw circle", 10: "hand clap", 11: "two hand wave", 12: "side boxing", 14: "forward kick",
    16: "jogging", 17: "tennis swing", 18: "tennis serve", 19: "golf swing",
}  # fmt: skip
ACTION3D_BADLY_TRACKED = {(2, 3, 2), (14, 3, 1)}  # (action, person, take) absent from files_used_in_cvpr12_paper.txt
ACTION3D_JOINTS = [6, 3, 2, 19, 0, 7, 9, 11, 1, 8, 10, 12, 4, 13, 15, 17, 5, 14, 16, 18]

UTKINECT_LABELS = "actionLabel.txt"
UTKINECT_MENDED = {(2556, 3622): (3556, 3622), (3266, 3390): (3266, 3300)}  # two pushes that run over other actions

# Left and right are those of the joints that move in the files.
INTELLIREHAB_EXERCISES = (
    "elbow flexion right", "elbow flexion left", "shoulder flexion right", "shoulder flexion left",
    "shoulder abduction right", "shoulder abduction left", "shoulder forward elevation",
    "side tap right", "side tap left",
)  # fmt: skip
INTELLIREHAB_STATES = {"NotTracked": Tracking.UNSEEN, "Inferred": Tracking.INFERRED, "Tracked": Tracking.TRACKED}

# In the files' order, each with its place in a Kinect v1 skeleton.
GAIT_JOINTS = {
    "Head": 3, "Shoulder-Center": 2, "Shoulder-Right": 8, "Shoulder-Left": 4, "Elbow-Right": 9, "Elbow-Left": 5,
    "Wrist-Right": 10, "Wrist-Left": 6, "Hand-Right": 11, "Hand-Left": 7, "Spine": 1, "Hip-centro": 0,
    "Hip-Right": 16, "Hip-Left": 12, "Knee-Right": 17, "Knee-Left": 13, "Ankle-Right": 18, "Ankle-Left": 14,
    "Foot-Right": 19, "Foot-Left": 15,
}  # fmt: skip

Lines = dict[int, str]
"""Lines of a file by their number, counted from 1."""


class Reader(NamedTuple):
    """``files`` is a pattern for "folder/file", and ``read`` takes such a file's path and the pattern's groups."""

    files: str
    read: Callable[..., Iterator[Instance]]
    credit: str
    left_out: str = ""


def _msrc12(path: Path, gesture: str, person: str) -> Iterator[Instance]:
    """The tracked frames within a second of each repetition's tag, cut at the midpoints to its neighbours."""
    if int(person) == 18:
        return
    lines = _read_lines(path)
    rows = _parse_numbers(path, lines, width=81)
    _check_times(path, lines, rows[:, 0])
    joints = rows[:, 1:].reshape(-1, 20, 4)[..., :3]
    tracked = joints.any(axis=(1, 2))
    joints, times = joints[tracked], rows[tracked, 0] / 1e6

    tags = tag_times(path)
    cuts = np.concatenate([[-np.inf], (tags[1:] + tags[:-1]) / 2, [np.inf]])
    starts = np.searchsorted(times, np.maximum(tags - MSRC12_REACH_S, cuts[:-1]))
    ends = np.searchsorted(times, np.minimum(tags + MSRC12_REACH_S, cuts[1:]))
    for start, end in zip(starts, ends, strict=False):
        if end - start >= MSRC12_MIN_FRAMES:
            clip = Clip(joints[start:end], times[start:end] - times[start], "kinect-v1")
            yield Instance(clip, f"p{person}", MSRC12_GESTURES[int(gesture) - 1], visit=path.stem)


def tag_times(path: Path) -> np.ndarray:
    """The seconds at which the repetitions in a recording of MSRC-12 are tagged."""
    # The makers spell one of these names with a lower-case first letter.
    labels = next(path.parent.glob(f"[Pp]{path.stem[1:]}.tagstream"), None)
    if labels is None:
        raise CuedIdError(f"{path.with_suffix('.tagstream')} is missing. Unpack the whole data set again.")
    lines = {number: line for number, line in _read_lines(labels).items() if not line.startswith("XQPCTick")}
    return np.sort(_parse_numbers(labels, lines, width=2, delimiter=";", columns=[0])[:, 0]) / MSRC12_TICKS_PER_S


def _action3d(path: Path, action: str, person: str, take: str) -> Iterator[Instance]:
    key = (int(action), int(person), int(take))
    if key[0] not in ACTION3D_ACTIONS or key[1] == 4 or key in ACTION3D_BADLY_TRACKED:
        return
    lines = _read_lines(path)
    # The fourth column, a confidence, is 0 on many usable joints.
    joints = _whole_frames(path, lines, _parse_numbers(path, lines, width=4))[:, ACTION3D_JOINTS, :3]
    tracked = np.flatnonzero(joints.any(axis=(1, 2)))
    if len(tracked):
        clip = Clip(joints[tracked], (tracked - tracked[0]) / 15, "kinect-v1")
        yield Instance(clip, f"s{person}", ACTION3D_ACTIONS[key[0]], visit=f"e{take}")


def _utkinect(path: Path, person: str, take: str) -> Iterator[Instance]:
    """A file holds one take of all ten actions. Its frame numbers count 30 a second."""
    if int(person) == 10:
        return
    lines = _read_lines(path)
    rows = _parse_numbers(path, lines, width=61)
    numbers, joints = rows[:, 0], rows[:, 1:].reshape(-1, 20, 3)
    _check_times(path, lines, numbers)
    labels = next((place for folder in path.parents[:2] if (place := folder / UTKINECT_LABELS).is_file()), None)
    if labels is None:
        raise CuedIdError(f"{UTKINECT_LABELS} is missing. It is a separate download: put it beside {path.parent}.")
    for action, (first, last) in _utkinect_ranges(labels, f"s{person}_e{take}").items():
        inside = (first <= numbers) & (numbers <= last)
        if not inside.any():
            raise _damaged(path, max(lines), f"the file ends with no frame of '{action}' ({first} to {last})")
        clip = Clip(joints[inside], (numbers[inside] - numbers[inside][0]) / 30, "kinect-v1")
        yield Instance(clip, f"s{person}", action, visit=f"e{take}")


def _utkinect_ranges(path: Path, recording: str) -> dict[str, tuple[int, int]]:
    """Each action's first and last frame number in one recording."""
    lines = _read_lines(path)
    ranges, current = {}, ""
    for number, line in lines.items():
        if re.fullmatch(r"s\d\d_e\d\d", line.strip()):
            current = line.strip()
        elif current == recording:
            label = re.fullmatch(r"(\w+):\s*(\d+)\s+(\d+)", line.strip())
            if label is None:
                raise _damaged(path, number, "expected an action with its first and last frame")
            span = int(label[2]), int(label[3])
            ranges[re.sub("([A-Z])", r" \1", label[1]).lower()] = UTKINECT_MENDED.get(span, span)
    if not ranges:
        raise _damaged(path, max(lines), f"the file ends without the actions of {recording}")
    return ranges


def _intellirehab(path: Path, person: str, date: str, exercise: str, position: str) -> Iterator[Instance]:
    """One repetition. A line is a counter, a body slot and milliseconds, then 25 x (name, state, x, y, z, u, v)."""
    lines = {number: line for number, line in _read_lines(path).items() if not line.startswith("Version")}
    if not lines:
        raise _damaged(path, 2, "there are no frames")
    for word, state in INTELLIREHAB_STATES.items():
        lines = {number: line.replace(word, str(int(state))) for number, line in lines.items()}
    columns = [2, *(3 + 7 * joint + field for joint in range(25) for field in (1, 2, 3, 4))]
    rows = _parse_numbers(path, lines, 3 + 25 * 7, ",", columns)
    _check_times(path, lines, rows[:, 0])
    joints = rows[:, 1:].reshape(-1, 25, 4)
    posture = "standing" if position.lower().startswith("stand") else "seated"
    mode = "" if posture == "standing" else posture  # as the game would record it
    clip = Clip(joints[..., 1:], (rows[:, 0] - rows[0, 0]) / 1000, states=joints[..., 0], mode=mode)
    yield Instance(clip, person, INTELLIREHAB_EXERCISES[int(exercise)], visit=f"{date}-{posture}", posture=posture)


def _gait(path: Path, person: str, walk: str) -> Iterator[Instance]:
    if (int(person), int(walk)) == (64, 5):
        return
    lines = _read_lines(path)
    for (number, line), joint in zip(lines.items(), cycle(GAIT_JOINTS)):
        if not line.startswith(joint):
            raise _damaged(path, number, f"expected the joint {joint}")
    rows = _parse_numbers(path, lines, width=4, delimiter=";", columns=[1, 2, 3])
    joints = _whole_frames(path, lines, rows)[:, np.argsort(list(GAIT_JOINTS.values()))]
    yield Instance(Clip(joints, np.arange(len(joints)) / 30, "kinect-v1"), f"Person{person}", "walk", visit=walk)


def _ntu(path: Path, setup: str, camera: str, person: str, action: str) -> Iterator[Instance]:
    """The body that moves most, as a file may also hold a partner or furniture. Not run on the real set."""
    if clips := read_ntu(path):
        clip = max(clips, key=lambda clip: np.nansum(np.linalg.norm(np.diff(clip.joints, axis=0), axis=2)))
        yield Instance(clip, f"P{person}", f"A{action}", visit=f"S{setup}", camera=str(int(camera)))


READERS = {
    MSRC12: Reader(
        r".*/P\d_\d_(?P<gesture>[1-9]|1[0-2])A?_p(?P<person>\d+)\.csv",
        _msrc12,
        "Fothergill, Mentis, Kohli and Nowozin, CHI 2012. Microsoft Research.",
        "person 18, who lacks a gesture, as in the paper",
    ),
    ACTION3D: Reader(
        r".*/a(?P<action>\d\d)_s(?P<person>\d\d)_e(?P<take>\d\d)_skeleton3D\.txt",
        _action3d,
        "Li, Zhang and Liu, CVPR Workshops 2010.",
        "subject 4 and four actions, as in the paper, and two badly tracked files",
    ),
    UTKINECT: Reader(
        r".*/joints_s(?P<person>\d\d)_e(?P<take>\d\d)\.txt",
        _utkinect,
        "Xia, Chen and Aggarwal, CVPR Workshops 2012.",
        "subject 10, who lacks an action, as in the paper",
    ),
    INTELLIREHAB: Reader(
        # The makers' Simplified folder repeats the same file names without times or tracking states.
        r"(?!Simplified/).*/(?P<person>\d+)_(?P<date>\d+)_(?P<exercise>[0-8])_\d+_\d_(?P<position>[a-z-]+)\.txt",
        _intellirehab,
        "Miron, Sadawi, Ismail, Hussain and Grosan, Data 6(5):46, 2021.",
    ),
    GAIT: Reader(
        r"Person(?P<person>\d+)/(?P<walk>\d+)\.txt",
        _gait,
        "Andersson and Araujo, AAAI 2015. github.com/Vortander/KinectGait",
        "the fifth walk of Person064, which is a copy of the fourth",
    ),
    NTU: Reader(
        r".*/S(?P<setup>\d{3})C(?P<camera>\d{3})P(?P<person>\d{3})R\d{3}A(?P<action>\d{3})\.skeleton",
        _ntu,
        "Shahroudy, Liu, Ng and Wang, CVPR 2016. ROSE Lab, Nanyang Technological University.",
        "files that hold no body",
    ),
}


def _damaged(path: Path, line: int, fault: str) -> CuedIdError:
    return CuedIdError(f"{path}, line {line}: {fault}. Unpack or download the data set again.")


def _read_lines(path: Path) -> Lines:
    """The lines that are not blank. Bytes that are not text are kept as marks, so that their line can be named."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    if not lines:
        raise _damaged(path, 1, "the file is empty")
    return lines


def _parse_numbers(
    path: Path, lines: Lines, width: int, delimiter: str | None = None, columns: Sequence[int] | None = None
) -> np.ndarray:
    """An array (lines, columns) from lines of ``width`` fields each, split at ``delimiter`` or at white space."""
    n_columns = width if columns is None else len(columns)
    if not lines:
        return np.empty((0, n_columns))

    def parse(texts: list[str]) -> np.ndarray:
        if delimiter and any(text.count(delimiter) != width - 1 for text in texts):
            raise ValueError
        numbers = np.loadtxt(texts, delimiter=delimiter, usecols=columns, comments=None, ndmin=2)
        return numbers.reshape(len(texts), n_columns)

    try:
        return parse(list(lines.values()))
    except ValueError:
        for number, text in lines.items():
            try:
                parse([text])
            except ValueError:
                found = len(text.split(delimiter))
                fault = "a value is not a number" if found == width else f"expected {width} values but found {found}"
                raise _damaged(path, number, fault) from None
        raise


def _whole_frames(path: Path, lines: Lines, rows: np.ndarray, n_joints: int = 20) -> np.ndarray:
    """Rows of one joint each as (frames, joints, columns)."""
    if len(rows) % n_joints:
        raise _damaged(path, max(lines), f"the last frame has {len(rows) % n_joints} of its {n_joints} joints")
    return rows.reshape(-1, n_joints, rows.shape[1])


def _check_times(path: Path, lines: Lines, times: np.ndarray) -> None:
    """Refuse ``times``, one a line, that are missing or run backwards."""
    wrong = ~np.isfinite(times) | np.append(False, times[1:] < times[:-1])
    if wrong.any():
        raise _damaged(path, list(lines)[wrong.argmax()], "the time is missing or runs backwards")
