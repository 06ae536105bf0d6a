"""One session's share of a data set: the contents of the paper's CuedId data set (section 5.1), and its labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from random import SystemRandom

import numpy as np

from cuedid_game.game.records import Purpose, Result, Session, Trial
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import KINECT_V2, Track, project
from cuedid_game.skeleton.geometry import levelling
from cuedid_game.storage.catalogue import SessionInfo
from cuedid_game.storage.export.dictionary import Frames, Row
from cuedid_game.storage.people import Person


@dataclass(frozen=True)
class Labeller:
    """Says what an export calls people and sessions. ``pseudonyms`` maps people's ids to theirs, if it uses any."""

    first_day: date
    pseudonyms: dict[str, str] | None

    def person(self, key: str | None) -> str | None:
        if self.pseudonyms is None or key in (None, STRANGER):
            return key
        # Whoever has no pseudonym is outside the export, and is numbered within each session already.
        return self.pseudonyms.get(key, key if key.startswith("Person ") else "unknown")

    def people_rows(self, people: list[Person]) -> list[Row]:
        if self.pseudonyms is None:
            return [{"person": person.id, "name": person.name} for person in people]
        return [{"person": pseudonym} for pseudonym in sorted(self.pseudonyms.values())]

    def session_row(self, info: SessionInfo, session: Session, count: int) -> Row:
        header, verdict = session.header, session.verdict
        row: Row = {
            "session": count,
            "person": self.person(info.identity),
            "day": (date.fromisoformat(info.day) - self.first_day).days,
            "cue_set": header.cue_set and header.cue_set.version,
            **{
                name: getattr(info, name)
                for name in ("purpose", "source", "mode", "in_gallery", "excluded", "finished")
            },
        }
        if verdict:
            row |= {
                "outcome": verdict.outcome,
                "named": self.person(verdict.person),
                "probability": verdict.probability,
            }
        if self.pseudonyms is None:
            started = info.started.isoformat(timespec="seconds")
            row |= {"session": info.number, "id": info.id, "started": started, "protocol": header.protocol.name}
        return row

    def posterior_rows(self, trial: Trial, trial_row: Row) -> Iterator[Row]:
        # By probability, as the stored order is that of enrolment.
        for key, probability in sorted((trial.posterior or {}).items(), key=lambda entry: -entry[1]):
            yield trial_row | {"candidate": self.person(key), "probability": probability}


def draw_pseudonyms(people: list[Person]) -> dict[str, str]:
    """Numbers in a random order, new for each export, so that they follow from no name or id."""
    shuffled = SystemRandom().sample(people, len(people))
    return {person.id: f"P{number:0{max(3, len(str(len(people))))}}" for number, person in enumerate(shuffled, 1)}


def trials_of(session: Session) -> tuple[Trial, ...]:
    """A session's trials. A walk has none, and is given as one."""
    times = session.track.times
    if session.trials or not len(times):
        return session.trials
    result = Result.HIT if session.header.purpose == Purpose.WALK else Result.VOID
    return (Trial(index=0, cue="", key="", start_s=times[0], end_s=times[-1], result=result),)


def trial_row(session: Session, trial: Trial) -> Row:
    times = session.track.times
    row = {
        "trial": trial.index,
        "cue": trial.cue,
        "cue_key": trial.key,
        "result": trial.result,
        "flaw": trial.flaw,
        "usable": trial.usable,
        "cue_radius_m": trial.flight and round(trial.flight.radius_m, 6),
        "start_s": round(trial.start_s - times[0], 6) if len(times) else None,
        "duration_s": round(trial.end_s - trial.start_s, 6),
    }
    if trial.hit:
        right, up = np.round(trial.hit.place, 6).tolist()
        row |= {"limb": trial.hit.limb, "hit_right": right, "hit_up": up}
    return row


def trial_frames(session: Session, trial: Trial) -> Frames:
    """Poses and asteroid as the rules matched them: a frame meets the asteroid of one latency earlier."""
    track = session.track
    part = slice(np.searchsorted(track.times, trial.start_s), np.searchsorted(track.times, trial.end_s, side="right"))
    times = track.times[part]
    poses = np.full((len(times), KINECT_V2.n_joints, 3), np.nan)
    states = np.zeros(poses.shape[:2], np.uint8)
    n_joints = track.joints.shape[1]
    poses[:, :n_joints], states[:, :n_joints] = _levelled(track, part), track.states[part]
    cues = np.full((len(times), 3), np.nan)
    if trial.flight:
        cues = trial.flight.position(times - session.header.protocol.latency_s)
    return Frames(times - trial.start_s, poses, _in_view(poses), states, cues, _in_view(cues))


def _levelled(track: Track, part: slice) -> np.ndarray:
    rotations = np.array([levelling(floor) for floor in track.floors[part].tolist()]).reshape(-1, 3, 3)
    return track.joints[part] @ rotations.transpose(0, 2, 1)


def _in_view(points: np.ndarray) -> np.ndarray:
    return project(np.where(points[..., 2:] > 0, points, np.nan))
