"""The Kinect gait walks: about five walks a person along a semicircle, Kinect v1, seen from the side."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Instance
from cuedid_game.evaluation.datasets.text import damaged, parse_numbers, read_lines, whole_frames
from cuedid_game.skeleton import Clip

NAME = "Kinect gait"
CREDIT = "Andersson and Araujo, AAAI 2015. github.com/Vortander/KinectGait"
NOTES = ("Each whole walk is taken here as a response to one cue. `cuedid walk` has the recogniser made for walks.",)
FILES = r"Person(?P<person>\d+)/(?P<walk>\d+)\.txt"

# In the files' order, each with its place in a Kinect v1 skeleton.
JOINTS = {
    "Head": 3, "Shoulder-Center": 2, "Shoulder-Right": 8, "Shoulder-Left": 4, "Elbow-Right": 9, "Elbow-Left": 5,
    "Wrist-Right": 10, "Wrist-Left": 6, "Hand-Right": 11, "Hand-Left": 7, "Spine": 1, "Hip-centro": 0,
    "Hip-Right": 16, "Hip-Left": 12, "Knee-Right": 17, "Knee-Left": 13, "Ankle-Right": 18, "Ankle-Left": 14,
    "Foot-Right": 19, "Foot-Left": 15,
}  # fmt: skip
DUPLICATE = (64, 5)  # the same file as this person's fourth walk
RATE_HZ = 30


def read(path: Path, person: str, walk: str) -> Iterator[Instance]:
    if (int(person), int(walk)) == DUPLICATE:
        return
    lines = read_lines(path)
    for (number, line), joint in zip(lines.items(), cycle(JOINTS)):
        if not line.startswith(joint):
            raise damaged(path, number, f"expected the joint {joint}")
    rows = parse_numbers(path, lines, width=4, delimiter=";", columns=[1, 2, 3])
    joints = whole_frames(path, lines, rows, len(JOINTS))[:, np.argsort(list(JOINTS.values()))]
    yield Instance(Clip(joints, np.arange(len(joints)) / RATE_HZ, "kinect-v1"), f"Person{person}", "walk", visit=walk)
