"""Time each command and public Python call, with its peak memory, on a usual input and on one ten times that.

    python -m tools.benchmarks.commands [--small]
    python -m tools.benchmarks.commands --start-up [PEOPLE ...]

Everything is simulated. Commands run in processes of their own, so their times include starting Python. It needs Linux,
and about 6 GB of temporary disk. With --start-up, it times only how soon one can play, with 22 and 1,000 people.
"""

import argparse
import os
import pickle
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np

from cuedid_game import Clip, Recognizer, WalkRecognizer
from cuedid_game.app.admission import consent_now
from cuedid_game.app.simulation import simulated_enrolment, simulated_responses
from cuedid_game.game.protocol import CONSENT
from cuedid_game.game.records import Session
from cuedid_game.skeleton import SourceKind, Track
from cuedid_game.sources.simulated.walkers import simulated_walk
from cuedid_game.storage.store import Store
from tools.benchmarks.inputs import UNTIL_FIRST_SCREEN, fill_store, json_lines, long_lines, wide_lines

GAMES_A_PERSON = 9
SIZES = ((22, 6), (220, 60))  # people in the store, minutes in a recording
GAMES_A_MINUTE = 1.5
WALKS_A_PERSON = 4
CROWDS = (22, 1000)
N_SIMULATED = 22  # the rest of a crowd are these people in other sizes
N_STARTS = 5

# Linux reports a child's peak memory as no less than its parent's at the fork, so a small process starts each command.
LAUNCHER = """
import os, subprocess, sys, time
began_s = time.perf_counter()
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(process.pid, 0)
print(time.perf_counter() - began_s, usage.ru_maxrss / 1000)
sys.exit(os.waitstatus_to_exitcode(status))
"""
UNTIL_FIRST_ASTEROID = UNTIL_FIRST_SCREEN.replace(
    "(advance(window, now_s), os._exit(0))", "(advance(window, now_s), window._view.hud and os._exit(0))"
)

Cost = tuple[float, float]
"""Seconds and megabytes."""


def command(*words: object, program: str | None = None) -> Cost:
    start = ["-c", program] if program else ["-m", "cuedid_game"]
    arguments = [sys.executable, "-c", LAUNCHER, sys.executable, *start, *map(str, words)]
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    done = subprocess.run(arguments, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        sys.exit(f"cuedid {' '.join(map(str, words))} failed:\n{done.stderr}")
    seconds, megabytes = map(float, done.stdout.split())
    return seconds, megabytes


def call(function: Callable, *arguments: object) -> Cost:
    """Run twice on copies of the arguments, so that no cached feature helps: once timed, once with memory traced."""
    frozen = pickle.dumps((function, arguments))
    function, arguments = pickle.loads(frozen)
    began_s = time.perf_counter()
    function(*arguments)
    seconds = time.perf_counter() - began_s
    function, arguments = pickle.loads(frozen)
    tracemalloc.start()
    function(*arguments)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak / 1e6


def fill_crowd(folder: Path, n_people: int) -> None:
    """A store with as many responses as `fill_store` gives, in a fraction of the time and the disk.

    It leaves out the frames between responses, which no start reads, and simulates only a few people.
    """
    games = [responses_only(simulated_enrolment(seed)) for seed in range(min(n_people, N_SIMULATED))]
    chance = np.random.default_rng(0)
    with Store(folder) as store, store.db.writing():
        for number in range(n_people):
            person, game = store.people.add(f"Sim {number}", consent_now(CONSENT)), games[number % len(games)]
            shape = 1.0 if number < len(games) else chance.uniform(0.85, 1.15, 3)
            for days_ago in range(GAMES_A_PERSON, 0, -1):
                joints = (game.track.joints * shape * chance.normal(1, 0.005, 3)).astype(game.track.joints.dtype)
                facts = {"id": uuid4().hex, "started": datetime.now(UTC) - timedelta(days_ago)}
                header, track = game.header.model_copy(update=facts), replace(game.track, joints=joints)
                store.recordings.save(replace(game, header=header, track=track), person.id)


def responses_only(game: Session) -> Session:
    times = game.track.times
    rows = [np.flatnonzero((times >= trial.start_s) & (times <= trial.end_s)) for trial in game.trials if trial.usable]
    return replace(game, track=Track.from_frames([game.track.frame(row) for row in np.concatenate(rows)]))


def starting(folder: Path) -> Iterator[tuple[str, Cost]]:
    """The median of a few starts. The very first builds the model's cache, as a store's games did one by one."""
    options = ("--source", "sim:1", "--data", folder)

    def until_ready(*words: str) -> Cost:
        costs = [command(*words, *options, program=UNTIL_FIRST_ASTEROID) for _ in range(N_STARTS)]
        return sorted(costs)[N_STARTS // 2]

    yield "`identify`, with no cache", command("identify", *options, program=UNTIL_FIRST_ASTEROID)
    yield "`identify`, until ready to play", until_ready("identify")
    yield "`verify`, until ready to play", until_ready("verify", "Sim 1")
    yield "`enroll`, until ready to play", until_ready("enroll", "Sim 1", "--refresh")
    newcomer = ("--consent", "--headless", "--source", "sim:1000001", "--data", folder)
    yield "`enroll --headless`, someone new", command("enroll", "New", *newcomer)
    yield "`identify` just after that, until ready", command("identify", *options, program=UNTIL_FIRST_ASTEROID)


def on_a_store(folder: Path) -> Iterator[tuple[str, Cost]]:
    data, sim = ("--data", folder / "store"), ("--source", "sim:1")
    yield "`--help`", command("--help")
    yield "`demo --headless`", command("demo", "--headless")
    yield "`cues --out`", command("cues", "--out", folder / "cues.png")
    yield "`protocol`", command("protocol", *data)
    yield "the game, to its first screen", command(*sim, *data, program=UNTIL_FIRST_SCREEN)
    yield "`identify --headless`", command("identify", "--headless", *sim, *data)
    yield "`enroll --headless`", command("enroll", "Sim 1", "--consent", "--headless", *sim, *data)
    yield "`doctor`", command("doctor", *sim, *data)
    yield "`people list`", command("people", "list", *data)
    yield "`sessions list`", command("sessions", "list", *data)
    yield "`sessions export`", command("sessions", "export", 1, folder / "one.cuedid", *data)
    yield "`evaluate`", command("evaluate", "--out", folder / "report", *data)
    yield "`export`, tables and archive", command("export", folder / "all", *data)
    yield "`export`, backup", command("export", folder / "backup.sqlite", *data)
    yield "`import`, backup", command("import", folder / "backup.sqlite", "--data", folder / "restored")
    yield "`people forget`", command("people", "forget", "Sim 2", "--yes", *data)
    yield (
        "`walk enroll --headless`",
        command("walk", "enroll", "Sim 1", "--consent", "--yes", "--headless", *sim, *data),
    )
    yield "`walk identify --headless`", command("walk", "identify", "--headless", *sim, *data)


def on_a_recording(folder: Path, minutes: int) -> Iterator[tuple[str, Cost]]:
    data = ("--data", folder / "long-store")
    session = simulated_enrolment(0, repetitions=round(minutes * GAMES_A_MINUTE))
    Store(folder / "long-store").recordings.save(session)
    yield "`replay`, to its first screen", command("replay", 1, *data, program=UNTIL_FIRST_SCREEN)
    yield "`replay --headless`", command("replay", 1, "--headless", *data)
    for form, lines in {"wide": wide_lines, "long": long_lines, "JSON": json_lines}.items():
        with (folder / form).open("w") as file:
            file.writelines(line + "\n" for line in lines(session.track.joints[:1000], minutes))
        yield f"`inspect`, {form} table", command("inspect", folder / form)
    yield "`import`, wide table", command("import", folder / "wide", "--person", "A", "--consent", *data)
    yield "`Clip`", call(Clip, session.track.joints, session.track.times)


def in_python(folder: Path, n_people: int) -> Iterator[tuple[str, Cost]]:
    gallery = Store(folder / "store").galleries.responses(SourceKind.SIMULATED)
    enrolled, (clips, cues) = (gallery.clips, gallery.people, gallery.cues, gallery.visits), simulated_responses(1, 99)
    yield "`Recognizer.fit`", call(Recognizer().fit, *enrolled)
    model = Recognizer().fit(*enrolled)
    yield "`partial_fit`, one person", call(model.partial_fit, clips, ["New"] * len(clips), cues)
    yield "`predict_proba`, 15 responses", call(model.predict_proba, clips, cues)
    yield "`start`, `observe`, `next_cue`", call(one_turn, model, cues[0], clips[0])

    people = [str(seed) for seed in range(n_people) for _ in range(WALKS_A_PERSON)]
    walks = [simulated_walk(int(seed), walk) for walk, seed in enumerate(people)]
    yield "`WalkRecognizer.fit`", call(WalkRecognizer().fit, walks, people)
    yield "`predict_proba`, one walk", call(WalkRecognizer().fit(walks, people).predict_proba, [simulated_walk(1)])


def one_turn(model: Recognizer, cue: str, clip: Clip) -> None:
    identification = model.start()
    identification.observe(cue, clip)
    identification.next_cue()


def every_cost(folder: Path, n_people: int, minutes: int) -> Iterator[tuple[str, Cost]]:
    fill_store(folder / "store", n_people, GAMES_A_PERSON)
    yield from on_a_store(folder)
    yield from on_a_recording(folder, minutes)
    yield from in_python(folder, n_people)


def start_up_costs(folder: Path, n_people: int) -> Iterator[tuple[str, Cost]]:
    fill_crowd(folder, n_people)
    yield from starting(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--small", action="store_true", help="only the usual input")
    parser.add_argument("--start-up", type=int, nargs="*", metavar="PEOPLE", help="only how soon one can play")
    options = parser.parse_args()
    if options.start_up is None:
        sizes = SIZES[:1] if options.small else SIZES
        columns = {f"{n} people, {minutes} minutes": (every_cost, n, minutes) for n, minutes in sizes}
    else:
        columns = {f"{n:,} people": (start_up_costs, n) for n in options.start_up or CROWDS}
    rows: dict[str, list[str]] = {}
    for costs, *size in columns.values():
        with TemporaryDirectory() as name:
            for what, (seconds, megabytes) in costs(Path(name), *size):
                duration = f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"
                rows.setdefault(what, []).append(f"{duration}, {megabytes:,.0f} MB")
                print(what, rows[what][-1], file=sys.stderr)
    print(f"| | {' | '.join(columns)} |")
    print("|---" * (len(columns) + 1) + "|")
    for what, cells in rows.items():
        print(f"| {what} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
