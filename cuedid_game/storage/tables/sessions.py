"""A recording from another program as sessions, cut into the responses that a recogniser learns from."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Header, Purpose, Result, Session, Trial
from cuedid_game.skeleton import KINECT_V1, SourceKind, Track
from cuedid_game.storage.tables.columns import as_label
from cuedid_game.storage.tables.options import Filing
from cuedid_game.storage.tables.reader import FEWEST_FRAMES, LONGEST_GAP_S, NO_CUE, Recording, Take

EVERY_BODY = "all"
PAUSE_S = 1.0
LONGEST_RESPONSE_S = 6.0
PIECE_S = 3.0


def make_sessions(recording: Recording, filing: Filing, saved: datetime) -> list[Session]:
    """One session for each chosen body, whatever its days and conditions."""
    plain = replace(recording, takes=tuple(replace(take, labels={}) for take in recording.takes))
    owners = sessions_by_owner(plain, replace(filing, started=filing.started or recording.started or saved), saved)
    return [session for (session,) in owners.values()]


def sessions_by_owner(recording: Recording, filing: Filing, saved: datetime) -> dict[str, list[Session]]:
    """For each chosen body or person, a session for each day and condition, with a trial for each response.

    ``saved`` stands in for a date where neither the user nor the recording gives one.
    """
    chosen = set() if EVERY_BODY in filing.bodies else set(filing.bodies)
    if unknown := chosen - set(recording.bodies):
        raise CuedIdError(f"it has no body {min(unknown)!r}. `cuedid inspect` lists its bodies.")
    kind = choose_kind(recording, SourceKind(filing.kind) if filing.kind else None)
    visits = defaultdict(list)
    for take in (take for take in recording.takes if not chosen or take.body in chosen):
        condition = next((cell for name, cell in take.labels.items() if name.casefold() == "condition"), "")
        visits[take.person if filing.by_person else take.body, "" if filing.started else take.day, condition].append(
            take
        )
    owners = defaultdict(list)
    for (owner, _, condition), takes in visits.items():
        track, trials = _join(takes, filing.cue)
        started = filing.started or min((take.started for take in takes if take.started), default=saved)
        header = Header(purpose=Purpose.IMPORT, source=kind, started=started, condition=condition or None)
        if trials:
            track = track.in_layout(KINECT_V1.name) if kind == SourceKind.KINECT_V1 else track
            owners[owner].append(Session(header, track, trials, finished=True))
    if not owners:
        raise CuedIdError(f"it shows no body for {FEWEST_FRAMES} frames or more, which is the least a response needs.")
    return {owner: sorted(sessions, key=lambda one: one.header.started) for owner, sessions in owners.items()}


def choose_kind(recording: Recording, kind: SourceKind | None = None) -> SourceKind:
    """The gallery that a recording belongs to: ``kind`` if its joints allow that, or else its layout's."""
    is_v1 = recording.layout == KINECT_V1.name
    if is_v1 and kind not in (None, SourceKind.KINECT_V1):
        raise CuedIdError(f"it has the 20 joints of a Kinect v1, and cannot join the gallery of --kind {kind}.")
    if kind == SourceKind.KINECT_V1 and max(recording.joints) >= KINECT_V1.n_joints:
        raise CuedIdError("it has joints that a Kinect v1 lacks. Leave out --kind, or choose another.")
    return kind or (SourceKind.KINECT_V1 if is_v1 else SourceKind.KINECT)


def _join(takes: list[Take], cue: str | None) -> tuple[Track, tuple[Trial, ...]]:
    """The takes one after another, without the empty frames at their ends."""
    tracks: list[Track] = []
    trials: list[Trial] = []
    for take in takes:
        seen = take.clip.times[take.clip.states.any(axis=1)]
        track = Track.from_clip(take.clip.between(seen[0], seen[-1]))
        shift_s = (tracks[-1].times[-1] + PAUSE_S if tracks else 0.0) - seen[0]
        tracks.append(replace(track, times=track.times + shift_s))
        name = as_label(cue or take.cue) or NO_CUE
        for first, last in _responses(seen + shift_s):
            key, index = name.casefold(), len(trials)
            trials.append(Trial(index=index, cue=name, key=key, start_s=first, end_s=last, result=Result.HIT))
    return Track.join(tracks), tuple(trials)


def _responses(seen: np.ndarray) -> list[tuple[float, float]]:
    """The unbroken stretches of these times: short ones whole, and long ones in equal pieces of about `PIECE_S`."""
    stretches = np.split(seen, np.flatnonzero(np.diff(seen) > LONGEST_GAP_S) + 1)
    counts = [round(np.ptp(times) / PIECE_S) if np.ptp(times) > LONGEST_RESPONSE_S else 1 for times in stretches]
    pieces = (piece for times, n in zip(stretches, counts, strict=True) for piece in np.array_split(times, n))
    return [(piece[0], piece[-1]) for piece in pieces if len(piece) >= FEWEST_FRAMES]
