"""How many real kicks and throws the rules reject, and how often the player counts as someone else in one.

    python -m tools.benchmarks.strikes FOLDER

FOLDER holds MSRC-12. Each strike is judged three times, as if it had met an asteroid at its fastest frame, just before
its full reach, and at its full reach. The limits were chosen on the odd-numbered people. One rule, for a single wild
frame, was changed after seeing the even-numbered.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cuedid_game.evaluation.datasets import public
from cuedid_game.game.attempt import find_flaw
from cuedid_game.game.body import Stance
from cuedid_game.game.lock import BodyLock
from cuedid_game.game.records import Header, Purpose
from cuedid_game.game.rules import WARNING_S
from cuedid_game.skeleton import KINECT_V1, KINECT_V2, Clip, Joint, SourceKind, Track

STRIKERS = {
    "8": ("throws", [Joint.HAND_LEFT, Joint.HAND_RIGHT]),
    "12": ("kicks", [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]),
}
FLIGHT_S = 1.3  # from an asteroid's appearance to a usual hit
MOMENTS = ("fastest", "nearly out", "full reach")


def count(folder: Path, parity: int, header: Header) -> Counter[tuple[str, str]]:
    """By gesture: the strikes in all, those rejected at each moment, and those in which the player changed."""
    counts: Counter[tuple[str, str]] = Counter()
    for path in sorted(folder.rglob("*.csv")):
        named = re.fullmatch(public.READERS[public.MSRC12].files, path.as_posix())
        if named and named["gesture"] in STRIKERS and int(named["person"]) % 2 == parity:
            gesture, ends = STRIKERS[named["gesture"]]
            counts.update((gesture, fact) for fact in _judge(path, ends, header))
    return counts


def _judge(path: Path, ends: list[Joint], header: Header) -> Iterator[str]:
    rows = np.loadtxt(path)
    rows = rows[rows[:, 1:].any(axis=1)]
    if not len(rows):
        return
    clip = Clip(rows[:, 1:].reshape(-1, 20, 4)[..., :3], rows[:, 0] / 1e6, KINECT_V1.name)
    track, lock = Track.from_clip(clip).in_layout(KINECT_V2.name), BodyLock()
    joints, times = track.joints, track.times
    players = [(lock.follow(track.frame(row)), lock.player)[1] for row in range(len(track))]
    limbs = joints[:, ends] - joints[:, :1]
    away = np.linalg.norm(limbs - np.median(limbs, axis=0), axis=2)
    for tag_s in public.tag_times(path):
        first, last = np.searchsorted(times, (tag_s - 1, tag_s + 1))
        if last - first < 30 or first < 60:
            continue
        side = away[first:last].mean(axis=0).argmax()
        farthest = first + max(np.convolve(limbs[first:last, side, 2], np.ones(3), "same").argmin(), 3)
        steps = np.linalg.norm(np.diff(joints[farthest - 12 : farthest + 1, ends[side]], axis=0), axis=1)
        height_m = np.median([Stance.measure(pose).height_m for pose in joints[first:last:10]])
        yield "strikes"
        if len(set(players[first:last])) > 1:
            yield "someone else"
        for moment, hit in zip(MOMENTS, (farthest - 11 + steps.argmax(), farthest - 3, farthest), strict=True):
            seen = slice(np.searchsorted(times, times[hit] - FLIGHT_S - WARNING_S), hit + 1)
            if find_flaw(joints[seen] / height_m, times[seen], times[hit] - FLIGHT_S, ends[side], header):
                yield moment


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for people, parity in (("odd", 1), ("even", 0)):
        counts = count(folder, parity, Header(purpose=Purpose.PLAY, source=SourceKind.KINECT_V1))
        for gesture, _ in STRIKERS.values():
            facts = ", ".join(f"{fact} {counts[gesture, fact]}" for fact in (*MOMENTS, "someone else"))
            print(f"{people}-numbered people, {counts[gesture, 'strikes']} {gesture}: {facts}")


if __name__ == "__main__":
    main()
