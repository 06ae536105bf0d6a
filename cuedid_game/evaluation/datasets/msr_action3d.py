"""MSR-Action3D: 10 people x 20 actions x 2 or 3 takes, at 15 Hz. The paper uses 9 people and 16 actions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Instance
from cuedid_game.evaluation.datasets.text import parse_numbers, read_lines, whole_frames
from cuedid_game.skeleton import Clip

NAME = "MSR-Action3D"
CREDIT = "Li, Zhang and Liu, CVPR Workshops 2010."
FILES = r".*/a(?P<action>\d\d)_s(?P<person>\d\d)_e(?P<take>\d\d)_skeleton3D\.txt"

ACTIONS = {
    1: "high arm wave", 2: "horizontal arm wave", 3: "hammer", 5: "forward punch", 6: "high throw", 7: "draw x",
    8: "draw tick", 9: "draw circle", 10: "hand clap", 11: "two hand wave", 12: "side boxing", 14: "forward kick",
    16: "jogging", 17: "tennis swing", 18: "tennis serve", 19: "golf swing",
}  # fmt: skip
INCOMPLETE_PERSON = 4
BADLY_TRACKED = {(2, 3, 2), (14, 3, 1)}  # (action, person, take) absent from files_used_in_cvpr12_paper.txt
TO_KINECT_V1 = [6, 3, 2, 19, 0, 7, 9, 11, 1, 8, 10, 12, 4, 13, 15, 17, 5, 14, 16, 18]
RATE_HZ = 15


def read(path: Path, action: str, person: str, take: str) -> Iterator[Instance]:
    key = (int(action), int(person), int(take))
    if key[0] not in ACTIONS or key[1] == INCOMPLETE_PERSON or key in BADLY_TRACKED:
        return
    lines = read_lines(path)
    # The fourth column, a confidence, is 0 on many usable joints.
    joints = whole_frames(path, lines, parse_numbers(path, lines, width=4), 20)[:, TO_KINECT_V1, :3]
    tracked = np.flatnonzero(joints.any(axis=(1, 2)))
    if len(tracked):
        clip = Clip(joints[tracked], (tracked - tracked[0]) / RATE_HZ, "kinect-v1")
        yield Instance(clip, f"s{person}", ACTIONS[key[0]], visit=f"e{take}")
