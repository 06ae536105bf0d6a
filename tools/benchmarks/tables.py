"""Time `cuedid inspect`, `import` and `export`, and their peak memory, on usual inputs and on ten times those.

python -m tools.benchmarks.tables
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.skeleton import Joint
from cuedid_game.storage.store import Store
from tools.benchmarks.storage import GAMES_A_PERSON, fill

NAMES = [joint.name.title().replace("_", "") for joint in Joint]
FPS = 30


def frames(poses: np.ndarray, minutes: int) -> Iterator[tuple[float, list[list[float]]]]:
    """A game played forwards and backwards for so long."""
    looped = np.concatenate([poses, poses[::-1]]).astype(float).round(7).tolist()
    return ((round(n / FPS, 6), looped[n % len(looped)]) for n in range(minutes * 60 * FPS))


def wide_lines(poses: np.ndarray, minutes: int) -> Iterator[str]:
    yield ",".join(["time", *(f"{name}_{axis}" for name in NAMES for axis in "XYZ")])
    for time_s, pose in frames(poses, minutes):
        yield ",".join([str(time_s), *(f"{x},{y},{z}" for x, y, z in pose)])


def long_lines(poses: np.ndarray, minutes: int) -> Iterator[str]:
    yield "time,joint,state,x,y,z"
    for time_s, pose in frames(poses, minutes):
        yield "\n".join(f"{time_s},{name},Tracked,{x},{y},{z}" for name, (x, y, z) in zip(NAMES, pose, strict=True))


def json_lines(poses: np.ndarray, minutes: int) -> Iterator[str]:
    turns = {
        name: {"Orientation": {"X": 0.0416298, "Y": 0.8942728, "Z": -0.0397924, "W": -0.4438013}} for name in NAMES
    }
    for time_s, pose in frames(poses, minutes):
        joints = {
            name: {"Position": {"X": x, "Y": y, "Z": z}, "TrackingState": 2}
            for name, (x, y, z) in zip(NAMES, pose, strict=True)
        }
        yield json.dumps({"TrackingId": 2**56, "JointOrientations": turns, "Joints": joints, "Time": time_s})


def report(what: str, *words: object) -> None:
    """Run a command in a process of its own. Peak memory is known on Linux."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "cuedid_game", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        status, peak_mb = Path(f"/proc/{process.pid}/status"), 0
        while process.poll() is None:
            peak_mb = max(peak_mb, high_water_mb(status))
            time.sleep(0.01)
    if process.returncode:
        sys.exit(f"{what} failed")
    print(f"  {what:<28}{time.perf_counter() - start:>7.1f} s{peak_mb or '?':>7} MB", flush=True)


def high_water_mb(status: Path) -> int:
    try:
        return int(status.read_text().split("VmHWM:")[1].split()[0]) // 1000
    except (OSError, IndexError):
        return 0


def main() -> None:
    games = [simulated_enrolment(seed) for seed in range(GAMES_A_PERSON)]
    for minutes, n_people in ((6, 22), (60, 220)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            print(f"A recording of {minutes} minutes")
            for form, lines in {"wide": wide_lines, "long": long_lines, "json": json_lines}.items():
                with (folder / form).open("w") as file:
                    file.writelines(line + "\n" for line in lines(games[0].track.joints, minutes))
                report(f"inspect, {form}, {(folder / form).stat().st_size / 1e6:.0f} MB", "inspect", folder / form)
            report("import, wide", "import", folder / "wide", "--person", "A", "--consent", "--data", folder / "a")
            print(f"A store of {n_people} people with {GAMES_A_PERSON} games each")
            fill(Store(folder / "b"), n_people, games)
            report("export, tables and archive", "export", folder / "all", "--data", folder / "b")
            report("export, archive", "export", folder / "all.npz", "--data", folder / "b")


if __name__ == "__main__":
    main()
