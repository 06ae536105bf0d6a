"""Small made-up sessions. Their frames are noise: the store must not care."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import numpy as np

from cuedid_game.game.cues import Flight
from cuedid_game.game.records import Command, Header, Input, Purpose, Result, Session, Trial
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import Hit, Limb, SourceKind, Track
from cuedid_game.storage.people import Consent

CONSENT = Consent("I agree to be recorded.", datetime(2026, 3, 1, 12, tzinfo=UTC))
SIMULATED = SourceKind.SIMULATED
FRAMES_A_TRIAL = 8


def make_track(n_frames, first=0, seed=0):
    random = np.random.default_rng([seed, first])
    return Track(
        times=np.arange(first, first + n_frames) / 4,
        joints=random.uniform(1, 3, (n_frames, 25, 3)).astype(np.float32),
        states=np.full((n_frames, 25), 2, np.uint8),
        tracking_ids=np.full(n_frames, 2**64 - 1, np.uint64),
        floors=np.tile([0.0, 1.0, 0.0, 0.9], (n_frames, 1)),
        signals=np.ones(n_frames, bool),
    )


def make_trial(index, **changes):
    """A hit that spans frames 2 to 6 of its eight."""
    start_s = 2 * index + 0.5
    values = {
        "index": index,
        "cue": f"cue{index}",
        "key": f"cue{index}@1",
        "start_s": start_s,
        "end_s": start_s + 1,
        "result": Result.HIT,
        "flight": Flight(start_s, start_s + 1.3, (1.0, 0.1, 2.8), (-1.0, 0.5, 0.0), (0.0, -0.6, 0.0), 0.1),
        "hit": Hit(next(iter(Limb)), (0.3, 0.1)),
    }
    return Trial(**values | changes)


def make_session(purpose=Purpose.ENROLMENT, n_trials=3, posterior=None, verdict=None, seed=0, **header):
    return Session(
        Header(**{"purpose": purpose, "source": SIMULATED} | header),
        make_track(FRAMES_A_TRIAL * n_trials, seed=seed),
        tuple(make_trial(index, posterior=posterior) for index in range(n_trials)),
        (Input(time_s=0.25, command=Command.PAUSE), Input(time_s=0.25, command=Command.RESUME)),
        verdict,
        finished=True,
    )


def enrol(store, name, **options):
    person = store.people.add(name, CONSENT)
    session = make_session(**options)
    store.recordings.save(session, person.id)
    return person.id, session.header.id


def identify(store, posterior, named=None, **options):
    verdict = Verdict(Outcome.KNOWN if named else Outcome.UNDECIDED, named, max(posterior.values()))
    session = make_session(Purpose.IDENTIFICATION, 2, posterior, verdict, **options)
    store.recordings.save(session)
    return session.header.id


def contents(session):
    """A session as a value that compares bit for bit."""
    frames = [(array.dtype, array.shape, array.tobytes()) for array in session.track.arrays().values()] + [
        session.track.layout
    ]
    return session.header, session.trials, session.inputs, session.verdict, session.finished, frames


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def alter(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)
