"""NTU RGB+D: 40 people x 60 actions, from three Kinect v2 cameras at once.

Written from the makers' description of the format, and not run on the real set.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Instance
from cuedid_game.evaluation.datasets.text import Lines, damaged, parse_numbers, read_lines
from cuedid_game.skeleton import KINECT_V2, Clip

NAME = "NTU RGB+D"
CREDIT = "Shahroudy, Liu, Ng and Wang, CVPR 2016. ROSE Lab, Nanyang Technological University."
FILES = r".*/S(?P<setup>\d{3})C(?P<camera>\d{3})P(?P<person>\d{3})R\d{3}A(?P<action>\d{3})\.skeleton"

RATE_HZ = 30


def read(path: Path, setup: str, camera: str, person: str, action: str) -> Iterator[Instance]:
    """The body that moves most, as a file may also hold a partner or furniture. A file with no body gives nothing."""
    clips = []
    for frames, lines in _bodies(path):
        rows = parse_numbers(path, lines, width=12, columns=[0, 1, 2, 11]).reshape(len(frames), -1, 4)
        clips.append(Clip(rows[..., :3], (np.array(frames) - frames[0]) / RATE_HZ, states=rows[..., -1]))
    if clips:
        clip = max(clips, key=_travel_m)
        yield Instance(clip, f"P{person}", f"A{action}", visit=f"S{setup}", camera=str(int(camera)))


def _travel_m(clip: Clip) -> float:
    return float(np.nansum(np.linalg.norm(np.diff(clip.joints, axis=0), axis=2)))


def _bodies(path: Path) -> list[tuple[list[int], Lines]]:
    """For each tracked body, the frames in which it appears and its joints' lines."""
    lines = read_lines(path)
    remaining = iter(lines.items())

    def take(what: str, n_fields: int) -> tuple[int, str]:
        number, line = next(remaining, (max(lines), None))
        if line is None:
            raise damaged(path, number, f"the file ends before {what}")
        if len(line.split()) != n_fields or (n_fields == 1 and not line.strip().isdecimal()):
            raise damaged(path, number, f"expected {what}")
        return number, line

    bodies: dict[str, tuple[list[int], Lines]] = defaultdict(lambda: ([], {}))
    for frame in range(int(take("the number of frames", 1)[1])):
        for _ in range(int(take("the number of bodies", 1)[1])):
            frames, joints = bodies[take("a body's 10 values", 10)[1].split()[0]]
            number, count = take("the number of joints", 1)
            if int(count) != KINECT_V2.n_joints:
                raise damaged(path, number, f"expected {KINECT_V2.n_joints} joints, not {int(count)}")
            frames.append(frame)
            joints.update(take("a joint's 12 values", 12) for _ in range(KINECT_V2.n_joints))
    return list(bodies.values())
