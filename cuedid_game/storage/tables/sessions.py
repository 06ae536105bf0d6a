"""A recording from another program as sessions."""

from dataclasses import replace
from datetime import datetime

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Header, Purpose, Result, Session, Trial
from cuedid_game.skeleton import KINECT_V1, Clip, SourceKind, Track
from cuedid_game.storage.tables.names import as_label
from cuedid_game.storage.tables.options import Filing
from cuedid_game.storage.tables.reader import Recording
from cuedid_game.storage.tables.responses import FEWEST_FRAMES, cut_responses
from cuedid_game.storage.tables.takes import Take

NO_CUE = "unlabelled"
EVERY_BODY = "all"
PAUSE_S = 1.0


def make_sessions(recording: Recording, filing: Filing, saved: datetime) -> list[Session]:
    """A session for each chosen body that was seen for long enough, with a trial for each response.

    ``saved`` stands in for a date where neither the user nor the recording gives one.
    """
    chosen = [] if EVERY_BODY in filing.bodies else list(dict.fromkeys(filing.bodies))
    if unknown := set(chosen) - set(recording.bodies):
        raise CuedIdError(f"it has no body {min(unknown)!r}. `cuedid inspect` lists its bodies.")
    kind = choose_kind(recording, SourceKind(filing.kind) if filing.kind else None)
    sessions = []
    for body in chosen or recording.bodies:
        track, trials = _join([take for take in recording.takes if take.body == body], filing.cue)
        if kind == SourceKind.KINECT_V1:
            n_joints = KINECT_V1.n_joints
            track = replace(track, joints=track.joints[:, :n_joints], states=track.states[:, :n_joints])
        if trials:
            header = Header(purpose=Purpose.IMPORT, source=kind, started=filing.started or recording.started or saved)
            sessions.append(Session(header, track, trials, finished=True))
    if not sessions:
        raise CuedIdError(f"it shows no body for {FEWEST_FRAMES} frames or more, which is the least a response needs.")
    return sessions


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
        part = take.clip.between(seen[0], seen[-1])
        start_s = tracks[-1].times[-1] + PAUSE_S if tracks else 0.0
        clip = Clip(part.joints, part.times - seen[0] + start_s, part.layout, part.states)
        tracks.append(Track.from_clip(clip))
        name = as_label(cue or take.cue) or NO_CUE
        for response in cut_responses(clip):
            first_s, last_s = response.times[[0, -1]]
            trials.append(
                Trial(
                    index=len(trials), cue=name, key=name.casefold(), start_s=first_s, end_s=last_s, result=Result.HIT
                )
            )
    return Track.join(tracks), tuple(trials)
