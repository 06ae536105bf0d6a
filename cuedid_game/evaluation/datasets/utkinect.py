"""UTKinect: 10 people x 10 actions x 2 takes, Kinect v1. A file holds one take of all ten. The paper uses 9 people."""

import re
from collections.abc import Iterator
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Instance
from cuedid_game.evaluation.datasets.text import check_times, damaged, parse_numbers, read_lines
from cuedid_game.skeleton import Clip

NAME = "UTKinect"
CREDIT = "Xia, Chen and Aggarwal, CVPR Workshops 2012."
FILES = r".*/joints_s(?P<person>\d\d)_e(?P<take>\d\d)\.txt"

LABELS = "actionLabel.txt"
INCOMPLETE_PERSON = 10
MENDED = {(2556, 3622): (3556, 3622), (3266, 3390): (3266, 3300)}  # two pushes that run over other actions
FRAME_NUMBERS_PER_S = 30


def read(path: Path, person: str, take: str) -> Iterator[Instance]:
    if int(person) == INCOMPLETE_PERSON:
        return
    lines = read_lines(path)
    rows = parse_numbers(path, lines, width=61)
    numbers, joints = rows[:, 0], rows[:, 1:].reshape(-1, 20, 3)
    check_times(path, lines, numbers)
    for action, (first, last) in _ranges(_labels_of(path), f"s{person}_e{take}").items():
        inside = (first <= numbers) & (numbers <= last)
        if not inside.any():
            raise damaged(path, max(lines), f"the file ends with no frame of '{action}' ({first} to {last})")
        clip = Clip(joints[inside], (numbers[inside] - numbers[inside][0]) / FRAME_NUMBERS_PER_S, "kinect-v1")
        yield Instance(clip, f"s{person}", action, visit=f"e{take}")


def _labels_of(recording: Path) -> Path:
    for folder in recording.parents[:2]:
        if (folder / LABELS).is_file():
            return folder / LABELS
    raise CuedIdError(f"{LABELS} is missing. It is a separate download: put it beside {recording.parent}.")


def _ranges(path: Path, recording: str) -> dict[str, tuple[int, int]]:
    """Each action's first and last frame number in one recording."""
    lines = read_lines(path)
    ranges, current = {}, ""
    for number, line in lines.items():
        if re.fullmatch(r"s\d\d_e\d\d", line.strip()):
            current = line.strip()
        elif current == recording:
            label = re.fullmatch(r"(\w+):\s*(\d+)\s+(\d+)", line.strip())
            if label is None:
                raise damaged(path, number, "expected an action with its first and last frame")
            span = int(label[2]), int(label[3])
            ranges[re.sub("([A-Z])", r" \1", label[1]).lower()] = MENDED.get(span, span)
    if not ranges:
        raise damaged(path, max(lines), f"the file ends without the actions of {recording}")
    return ranges
