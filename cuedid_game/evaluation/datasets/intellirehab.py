"""IntelliRehabDS: 30 people x 9 exercises, Kinect v2, standing or seated. A file holds one repetition."""

from collections.abc import Iterator
from pathlib import Path

from cuedid_game.evaluation.datasets.dataset import Instance
from cuedid_game.evaluation.datasets.text import check_times, damaged, parse_numbers, read_lines
from cuedid_game.skeleton import Clip, Tracking

NAME = "IntelliRehabDS"
CREDIT = "Miron, Sadawi, Ismail, Hussain and Grosan, Data 6(5):46, 2021."
# The makers' Simplified folder repeats the same file names without times or tracking states.
FILES = r"(?!Simplified/).*/(?P<person>\d+)_(?P<date>\d+)_(?P<exercise>[0-8])_\d+_\d_(?P<position>[a-z-]+)\.txt"

# Left and right are those of the joints that move in the files.
EXERCISES = (
    "elbow flexion right", "elbow flexion left", "shoulder flexion right", "shoulder flexion left",
    "shoulder abduction right", "shoulder abduction left", "shoulder forward elevation",
    "side tap right", "side tap left",
)  # fmt: skip
STATES = {"NotTracked": Tracking.UNSEEN, "Inferred": Tracking.INFERRED, "Tracked": Tracking.TRACKED}

# A line is a counter, a body slot and milliseconds, then 25 x (name, state, x, y, z, u, v).
WIDTH = 3 + 25 * 7
COLUMNS = [2, *(3 + 7 * joint + field for joint in range(25) for field in (1, 2, 3, 4))]


def read(path: Path, person: str, date: str, exercise: str, position: str) -> Iterator[Instance]:
    """One repetition. A visit is a person's one recording in one position."""
    lines = {n: _number_states(line) for n, line in read_lines(path).items() if not line.startswith("Version")}
    if not lines:
        raise damaged(path, 2, "there are no frames")
    rows = parse_numbers(path, lines, WIDTH, ",", COLUMNS)
    check_times(path, lines, rows[:, 0])
    joints = rows[:, 1:].reshape(-1, 25, 4)
    posture = "standing" if position.lower().startswith("stand") else "seated"
    mode = "" if posture == "standing" else posture  # as the game would record it
    clip = Clip(joints[..., 1:], (rows[:, 0] - rows[0, 0]) / 1000, states=joints[..., 0], mode=mode)
    yield Instance(clip, person, EXERCISES[int(exercise)], visit=f"{date}-{posture}", posture=posture)


def _number_states(line: str) -> str:
    for word, state in STATES.items():
        line = line.replace(word, str(int(state)))
    return line
