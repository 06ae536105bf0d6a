"""Time the window at 1080p, through the real app, while it saves, refits and chooses cues.

    python -m tools.benchmarks.frames [--people 22] [--visits 2]

Simulated players enrol, are identified and are greeted, in real time and with the operator's panel showing. Then one
plays the round's busiest wave at the hardest difficulty, standing and in upper-body mode, which is drawn larger, and
stays for the results. A frame's work is the wall time of everything but the sleep before the next frame. With no
display, SDL's dummy driver is used, which leaves out the copy to the screen.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from cuedid_game.app.flows.enrol import enrol, enrolled_page
from cuedid_game.app.flows.identify import identify, verdict_page
from cuedid_game.app.flows.play import points_text, show_ending
from cuedid_game.app.live_round import LiveRound
from cuedid_game.app.station import Station
from cuedid_game.app.study import read_study
from cuedid_game.app.view import Mood, Page, ResultsCard
from cuedid_game.game.arcade.round import Round
from cuedid_game.game.arcade.waves import HARDEST, WAVES
from cuedid_game.game.protocol import PlayMode, Posture
from cuedid_game.game.records import Purpose
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.storage.store import Store
from cuedid_game.ui.window import FRAME_RATE, Window, describe_display, has_display
from tools.benchmarks.inputs import UNTIL_FIRST_SCREEN, fill_store

SIZE = (1920, 1080)
PAGE_S = 3.0


def visits(seeds, station):
    """Each player enrols, and comes back on another day to be identified."""
    for seed in seeds:
        station.loop.use(SimulatedPlayer(seed, day=0))
        enrolled = yield from enrol(station, f"Sim {seed}", consent_by="self")
        yield from station.ask(enrolled_page(enrolled), {"Play on": True, "Done": False}, seconds=PAGE_S)
        station.loop.use(SimulatedPlayer(seed, day=1))
        identified = yield from identify(station)
        page = verdict_page(identified.verdict, identified.name)
        yield from station.ask(page, {"That's me": True, "Not me": False}, seconds=PAGE_S)
        station.forget_player()


def busiest_wave(posture, station):
    station.choose_mode(PlayMode(posture=posture))
    station.loop.use(SimulatedPlayer(1, day=0, skill=0.8))
    header = yield from station.plan(Purpose.PLAY)
    live = LiveRound(Round(header, 0, HARDEST, first_wave=len(WAVES) - 1), "Sim 1", best=5000)
    yield from station.run(live)
    yield from show_ending(station, live)
    page = Page(points_text(live.game.score.points), mood=Mood.GREETING, card=ResultsCard(live.game.score, 3, 5, 1.0))
    yield from station.ask(page, {"Play again": True, "Done": False}, seconds=PAGE_S)


def frames_of(folder, flow, with_panel):
    """Gives the window again and again, for as long as the flow lasts."""
    station = Station(Store(folder), read_study(), flow)
    with station, Window(station, size=SIZE) as window:
        window.main.size = SIZE
        if with_panel:
            window.toggle_panel()
        while not station.done:
            yield window


def time_frames(folder, flow, with_panel=False):
    wall_s, cpu_s = [], []
    for window in frames_of(folder, flow, with_panel):
        began_s, began_cpu_s = time.perf_counter(), time.thread_time()
        window.advance(began_s)
        wall_s.append(time.perf_counter() - began_s)
        cpu_s.append(time.thread_time() - began_cpu_s)
        time.sleep(max(0, 1 / FRAME_RATE - wall_s[-1]))
    # The first frame is part of the first screen, which is timed apart.
    return {"frames": len(wall_s) - 1, "work_ms": spread(wall_s[1:]), "drawing_thread_cpu_ms": spread(cpu_s[1:])}


def spread(times_s):
    ms = 1000 * np.array(times_s)
    quantiles = dict(zip(("median", "99%", "longest"), np.quantile(ms, (0.5, 0.99, 1)).round(1).tolist(), strict=True))
    return quantiles | {"over 8": int((ms > 8).sum()), "over 16": int((ms > 16).sum())}


def time_first_screen(folder):
    command = [sys.executable, "-c", UNTIL_FIRST_SCREEN, "--source", "pointer", "--fullscreen", "--data", str(folder)]
    times_s = []
    for _ in range(5):
        began_s = time.perf_counter()
        subprocess.run(command, check=True)
        times_s.append(time.perf_counter() - began_s)
    return round(float(np.median(times_s)), 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=22, help="enrolled beforehand")
    parser.add_argument("--visits", type=int, default=2, help="each takes about a minute")
    options = parser.parse_args()
    if not has_display():
        os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
    results = {"display": describe_display(), "people": options.people}
    with TemporaryDirectory() as name:
        folder = Path(name)
        fill_store(folder, options.people)
        results["first_screen_s"] = time_first_screen(folder)
        if options.visits:
            seeds = range(options.people, options.people + options.visits)
            results["visits"] = time_frames(folder, partial(visits, seeds), with_panel=True)
        for posture in (Posture.STANDING, Posture.UPPER_BODY):
            results[f"busiest wave, {posture}"] = time_frames(folder, partial(busiest_wave, posture))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
