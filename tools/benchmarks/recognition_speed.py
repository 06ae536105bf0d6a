"""Time to fit and to answer, beside extra trees, and growth up to 10,000 people. Simulated players; one thread.

python -m tools.benchmarks.recognition_speed [PEOPLE ...]
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from copy import copy
from statistics import median
from threading import Thread

import numpy as np
from threadpoolctl import threadpool_limits

from cuedid_game import Clip, Recognizer
from cuedid_game.app.simulation import simulated_responses
from cuedid_game.evaluation.report import Table
from tools.benchmarks.peers import ExtraTrees, mean_body

N_PLAYERS = 29
"""Larger galleries repeat these players' skeletons under other names, which costs the same to fit and to score."""


def fresh(clip: Clip) -> Clip:
    """The same frames with no features cached, so that every timing includes them."""
    twin = copy(clip)
    twin.derived = {}
    return twin


def gallery(games: list, n_people: int, repeats: int = 1) -> tuple[list[Clip], list[str], list[str]]:
    rows = [
        (fresh(clip), f"person {person}", cue)
        for person in range(n_people)
        for clip, cue in zip(*games[person % len(games)], strict=True)
        for _ in range(repeats)
    ]
    return tuple(map(list, zip(*rows, strict=True)))


def seconds(work: Callable, *arguments: object) -> float:
    """Of processor time, which other programs disturb less than the clock."""
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def step_ms(model: Recognizer, clips: list[Clip], cues: list[str]) -> float:
    """The median time to take a response and choose the next cue."""
    game = model.start(cues, max_cues=len(cues))
    steps = [
        seconds(lambda cue, clip: (game.observe(cue, clip), game.next_cue()), cue, fresh(clip))
        for clip, cue in list(zip(clips, cues, strict=True)) * 3
    ]
    return 1000 * median(steps)


def longest_stall_ms(work: Callable, *arguments: object) -> float:
    """How long the thread that runs ``work`` ever keeps this one waiting: what a game's frame would lose."""
    thread, longest = Thread(target=work, args=arguments), 0.0
    thread.start()
    while thread.is_alive():
        start = time.process_time()
        time.sleep(0.001)
        longest = max(longest, time.process_time() - start)
    return 1000 * longest


def beside_the_peer(games: list, probes: tuple[list[Clip], list[str]]) -> Table:
    rows = []
    for n_people, repeats in ((2, 1), (N_PLAYERS, 3)):
        enrolled = gallery(games, n_people, repeats)
        peer = ExtraTrees(mean_body(probes[0]))
        fit_s = seconds(peer.fit, *enrolled)
        answers = [seconds(peer.predict, [fresh(clip)], [cue]) for clip, cue in zip(*probes, strict=True)]
        rows.append(["extra trees", n_people, len(enrolled[0]), f"{fit_s:.2f}", "", f"{1000 * median(answers):.2f}"])
        for evidence in ("motion", "body", "both"):
            model = Recognizer(evidence=evidence)
            fit_s = seconds(model.fit, *gallery(games, n_people, repeats))
            add_s = seconds(model.partial_fit, list(map(fresh, probes[0])), ["new"] * len(probes[0]), probes[1])
            times = f"{fit_s:.2f}", f"{add_s:.2f}", f"{step_ms(model, *probes):.2f}"
            rows.append([f"cuedid, {evidence}", n_people, len(enrolled[0]), *times])
    return Table("Features included", ["Method", "People", "Clips", "Fit s", "Add a person s", "Response ms"], rows)


def growth(games: list, probes: tuple[list[Clip], list[str]], sizes: list[int]) -> Table:
    rows = []
    for n_people in sizes:
        model = Recognizer(evidence="both")
        fit_s = seconds(model.fit, *gallery(games, n_people))
        response_ms = step_ms(model, *probes)
        stall_ms = longest_stall_ms(model.fit, *gallery(games, n_people))
        enrolled = gallery(games, n_people)
        tracemalloc.start()
        model.fit(*enrolled)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        rows.append([n_people, *np.round([fit_s, response_ms, stall_ms], 1), round(peak_mb)])
    columns = ["People", "Fit s", "Response ms", "Longest stall ms", "Peak MB"]
    return Table("Both kinds of evidence, 15 responses a person; memory is without the skeletons", columns, rows)


def main() -> None:
    games, probes = [simulated_responses(seed) for seed in range(N_PLAYERS)], simulated_responses(0, day=1)
    with threadpool_limits(1):
        print(beside_the_peer(games, probes).text(), end="\n\n", flush=True)
        print(growth(games, probes, [int(size) for size in sys.argv[1:]] or [22, 100, 1000]).text())


if __name__ == "__main__":
    main()
