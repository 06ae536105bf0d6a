"""Simulated stores and recordings of any size, for the benchmarks."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import numpy as np

from cuedid_game.app.admission import consent_now
from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.skeleton import Joint
from cuedid_game.storage.store import Store

NAMES = [joint.name.title().replace("_", "") for joint in Joint]
FPS = 30
DIFFERENT_GAMES = 2  # of each person; simulating more would only make the benchmark slow

# The real command line, which leaves as soon as it has shown a frame.
UNTIL_FIRST_SCREEN = """
import os
from cuedid_game.cli.main import main
from cuedid_game.ui.window import Window
advance = Window.advance
Window.advance = lambda window, now_s: (advance(window, now_s), os._exit(0))
main()
"""


def fill_store(folder: Path, n_people: int, n_games: int = 1) -> None:
    """Enrol "Sim 0", "Sim 1" and so on, with one game a day."""
    with Store(folder) as store, store.db.writing():
        for seed in range(n_people):
            person = store.people.add(f"Sim {seed}", consent_now("Simulated player"))
            games = [simulated_enrolment(seed, day) for day in range(min(n_games, DIFFERENT_GAMES))]
            for day in range(n_games):
                game, started = games[day % len(games)], datetime.now(UTC) - timedelta(days=n_games - day)
                header = game.header.model_copy(update={"id": uuid4().hex, "started": started})
                store.recordings.save(replace(game, header=header), person.id)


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
