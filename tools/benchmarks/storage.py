"""Time the store's calls on a study of simulated games, and on one ten times its size.

python -m tools.benchmarks.storage [PEOPLE ...]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.game.records import Session
from cuedid_game.skeleton import SourceKind, Track
from cuedid_game.storage.backup import merge_backup, write_backup
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.people import Consent
from cuedid_game.storage.session_file import read_session, write_session
from cuedid_game.storage.store import Store

GAMES_A_PERSON = 9


def renewed(session: Session, days_ago: int) -> Session:
    started = datetime.now(UTC) - timedelta(days=days_ago)
    return replace(session, header=session.header.model_copy(update={"id": uuid4().hex, "started": started}))


def fill(store: Store, n_people: int, games: list[Session]) -> None:
    with store.writing():
        for n in range(n_people):
            person = store.add_person(f"Simulated {n}", Consent("Simulated.", datetime.now(UTC)))
            for day, game in enumerate(games):
                store.save(renewed(game, day), person.id)


def report(what: str, call: Callable[[], object], n_runs: int = 1) -> None:
    walls, cpus = [], []
    for _ in range(n_runs):
        wall, cpu = time.perf_counter(), time.process_time()
        call()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    print(f"  {what:<22}{statistics.median(walls) * 1000:>10.1f} ms{statistics.median(cpus) * 1000:>10.1f} ms of CPU")


def time_appends(store: Store, game: Session) -> None:
    header, n_frames = renewed(game, 0).header, len(game.track) // len(game.trials)
    store.begin(header, store.people()[0].id)
    trials = iter(game.trials)

    def append() -> None:
        trial = next(trials)
        part = slice(trial.index * n_frames, (trial.index + 1) * n_frames)
        store.append(header.id, Track(*(getattr(game.track, field.name)[part] for field in fields(Track))), [trial])

    report("commit a response", append, len(game.trials))


def measure(folder: Path, n_people: int, games: list[Session]) -> None:
    store, file, backup = Store(folder / "store"), folder / "game.cuedid", folder / "backup.sqlite"
    fill(store, n_people, games)
    n_responses = sum(info.n_responses for info in store.sessions())
    print(f"{n_people} people, {n_responses} responses, {store.path.stat().st_size / 1e6:.0f} MB")
    report("read the gallery", lambda: store.gallery(SourceKind.SIMULATED), 3)
    report("revision", store.revision, 21)
    report("list the sessions", store.sessions, 5)
    report("load a session", lambda: store.load(1), 5)
    time_appends(store, games[0])
    report("write a session file", lambda: write_session(store, 1, file, overwrite=True), 5)
    report("read a session file", lambda: read_session(file), 5)
    print(f"  ({len(games[0].track)} frames, {file.stat().st_size / 1e3:.0f} kB)")
    report("check", store.check)
    report("back up", lambda: write_backup(store, backup))
    report("restore", lambda: merge_backup(Store(folder / "restored"), backup))
    report("forget a person", lambda: forget(store, store.people()[0].id))


def main() -> None:
    games = [simulated_enrolment(seed) for seed in range(GAMES_A_PERSON)]
    for n_people in map(int, sys.argv[1:] or (22, 220)):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), n_people, games)


if __name__ == "__main__":
    main()
