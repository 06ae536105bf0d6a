"""Writing a store, or one player's part of it, as the paper's CuedId data set (section 5.1) with its labels."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path, PureWindowsPath

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Purpose, Result, Session, Trial
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import KINECT_V2, Track, project
from cuedid_game.skeleton.clip import rows_between
from cuedid_game.skeleton.geometry import levelling
from cuedid_game.storage.database import DamageError
from cuedid_game.storage.export.dictionary import SETTINGS, Frames, Row
from cuedid_game.storage.export.outputs import CSV_FILES, Archive, CsvTables, write_csv
from cuedid_game.storage.export.pseudonyms import Pseudonyms
from cuedid_game.storage.people import Person
from cuedid_game.storage.session_file import anonymised
from cuedid_game.storage.sessions import Ref, SessionInfo
from cuedid_game.storage.store import Store

ARCHIVE_FILE = "dataset.npz"
_LABELS = ("purpose", "source", "mode", "in_gallery", "excluded", "held", "finished", "note")


@dataclass(frozen=True)
class Selection:
    """What to export. Unless it is ``whole``, the people outside it go unnamed in its posteriors and verdicts."""

    people: list[Person]
    sessions: list[SessionInfo]
    whole: bool

    @classmethod
    def of(cls, store: Store, person: str | None = None, session: Ref | None = None) -> "Selection":
        """Everything, or only what belongs to one person (by name or id), or one session."""
        with store.db.reading():
            person_id = store.people.get(person).id if person is not None else None
            # A visit that is held under their name may be someone else's.
            sessions = [info for info in store.sessions.all(person_id) if person_id is None or not info.held]
            if session is not None:
                session_id = store.sessions.info(session).id
                sessions = [info for info in sessions if info.id == session_id]
            if not sessions:
                raise CuedIdError(f"Found no session to export in {store.folder}. `cuedid sessions list` shows them.")
            whole = person is None and session is None
            players = {info.player for info in sessions}
            return cls([one for one in store.people.all() if whole or one.id in players], sessions, whole)


@dataclass
class Export:
    """What was written. ``withheld`` has the attributes, and the sessions' notes, that could give someone away."""

    files: list[Path] = field(default_factory=list)
    people: int = 0
    sessions: int = 0
    trials: int = 0
    frames: int = 0
    damaged: list[int] = field(default_factory=list)
    withheld: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Target:
    """Where and how to write. ``path`` is a folder, or the archive itself if there are no ``tables``.

    ``key`` is a file apart from the data set, which says whom each pseudonym stands for.
    """

    path: Path
    tables: bool = True
    archive: bool = True
    pseudonyms: bool = False
    key: Path | None = None
    overwrite: bool = False

    def files(self) -> dict[str, Path]:
        if not self.tables:
            return {ARCHIVE_FILE: self.path}
        return {name: self.path / name for name in CSV_FILES + [ARCHIVE_FILE] * self.archive}


def write_dataset(store: Store, selection: Selection, target: Target) -> Export:
    """Write a data set and log it in the store. No file appears until all are complete."""
    _check(store, target)
    files = target.files()
    export = Export(list(files.values()), len(selection.people))
    pseudonyms = Pseudonyms(store, selection.people) if target.pseudonyms else None
    people_ids = [person.id for person in selection.people]
    with ExitStack() as closing:
        drafts = {
            name: closing.enter_context(store.exporting(path, (), target.overwrite)) for name, path in files.items()
        }
        if target.key and pseudonyms:
            key = [(pseudonyms.of(person.id), person.id, person.name) for person in selection.people]
            draft = closing.enter_context(store.exporting(target.key, people_ids, target.overwrite))
            write_csv(draft, ["pseudonym", "id", "name"], sorted(key))
        subjects = people_ids + [info.id for info in selection.sessions]
        store.log_export(target.path, subjects, holding=list(files))
        with ExitStack() as writing:
            outputs: list[CsvTables | Archive] = [CsvTables(drafts, writing)] if target.tables else []
            outputs += [Archive(drafts[ARCHIVE_FILE], writing)] if target.archive else []
            _Writer(store, selection, pseudonyms, export).write(outputs)
    return export


def _check(store: Store, target: Target) -> None:
    if target.key and not target.pseudonyms:
        raise CuedIdError("A key says whom the pseudonyms stand for, so --key needs --pseudonyms.")
    if target.key and target.key.resolve().is_relative_to(target.path.resolve()):
        raise CuedIdError("The key must not travel with the data. Give --key a file outside the export.")
    if target.path.resolve() == store.path.resolve():
        raise CuedIdError(f"{target.path} is the store itself. Choose another name.")
    if target.tables and target.path.is_file():
        raise CuedIdError(f"{target.path} is a file, and the tables need a folder. Choose another name.")
    if target.tables and not target.archive and (target.path / ARCHIVE_FILE).exists():
        raise CuedIdError(f"{target.path / ARCHIVE_FILE} would not match the new tables. Delete it, or export it too.")
    if taken := [path for path in target.files().values() if path.exists() and not target.overwrite]:
        raise CuedIdError(f"{taken[0]} exists already. Choose another name, or give --overwrite.")


class _Writer:
    """Turns a selection into rows, under ``pseudonyms`` if it is given any, and counts them in ``export``."""

    def __init__(self, store: Store, selection: Selection, pseudonyms: Pseudonyms | None, export: Export) -> None:
        self._store, self._selection, self._pseudonyms, self._export = store, selection, pseudonyms, export
        self._outputs: Sequence[CsvTables | Archive] = ()
        self._first_day = pseudonyms.first_day if pseudonyms else min(info.day for info in selection.sessions)
        games = sorted((info for info in store.sessions.all() if info.in_gallery), key=lambda info: info.day)
        self._enrolled = {(info.person, info.purpose == Purpose.WALK): info.day for info in reversed(games)}

    def write(self, outputs: Sequence[CsvTables | Archive]) -> None:
        self._outputs = outputs
        self._write_people()
        for info in self._selection.sessions:
            try:
                session = self._store.recordings.load(info.id)
            except DamageError as error:
                self._store.db.warn(error)
                self._export.damaged.append(info.number)
                continue
            self._write_session(info, session if self._selection.whole else anonymised(session, info.player))
        for output in outputs:
            output.finish()

    def _add(self, table: str, rows: list[Row]) -> None:
        for output in self._outputs:
            output.add_rows(table, rows)

    def _person(self, key: str | None) -> str | None:
        return self._pseudonyms.of(key) if self._pseudonyms and key and key != STRANGER else key

    def _write_people(self) -> None:
        people, pseudonyms = self._selection.people, self._pseudonyms
        if pseudonyms:  # The stored order is that of enrolment.
            people = sorted(people, key=lambda person: pseudonyms.of(person.id))
        for person in people:
            label = {"person": self._person(person.id)}
            self._add("people", [label | {"name": None if pseudonyms else person.name}])
            for name, value in self._store.people.attributes(person.id).items():
                if pseudonyms and not pseudonyms.is_safe_attribute(name, value):
                    self._export.withheld.setdefault("attributes", []).append(name)
                else:
                    self._add("attributes", [label | {"attribute": name, "value": value}])

    def _write_session(self, info: SessionInfo, session: Session) -> None:
        labels, export = self._session_row(info, session), self._export
        self._add("sessions", [labels])
        export.sessions += 1
        for trial in _trials_of(session):
            frames = _trial_frames(session, trial)
            row = labels | _trial_row(session, trial) | {"first_frame": export.frames, "n_frames": len(frames.times)}
            self._add("trials", [row])
            # By probability, as the stored order is that of enrolment.
            ranked = sorted((trial.posterior or {}).items(), key=lambda entry: -entry[1])
            place = {"session": info.number, "trial": trial.index}
            self._add("posteriors", [place | {"candidate": self._person(key), "probability": p} for key, p in ranked])
            self._add("gains", [place | {"cue": cue, "bits": bits} for cue, bits in (trial.gains or {}).items()])
            for output in self._outputs:
                output.add_frames(row, frames, labels["n_joints"])
            export.trials += 1
            export.frames += len(frames.times)

    def _session_row(self, info: SessionInfo, session: Session) -> Row:
        header, verdict = session.header, session.verdict
        enrolled = self._enrolled.get((info.identity, info.purpose == Purpose.WALK))
        row: Row = {
            "session": info.number,
            "person": self._person(info.identity),
            "day": _days_between(self._first_day, info.day),
            "days_since_enrolment": enrolled and _days_between(enrolled, info.day),
            "cue_set": header.cue_set and header.cue_set.version,
            "n_joints": session.track.joints.shape[1],
            "verdict_after": session.verdict_after,
            **header.model_dump(include={"condition", "visit", "scheduled_day", "claim"}),
            **{name: getattr(info, name) for name in _LABELS},
        }
        if info.purpose == Purpose.IDENTIFICATION:
            row |= header.protocol.identification.model_dump(include=set(SETTINGS))
            row["method"] = PureWindowsPath(row["method"]).name  # The folders above a model's file name a user.
        if verdict:
            named = self._person(verdict.person)
            row |= {"outcome": verdict.outcome, "named": named, "probability": verdict.probability}
        if self._pseudonyms is None:
            started = info.started.isoformat(timespec="seconds")
            row |= {"id": info.id, "started": started, "protocol": header.protocol.name}
        elif info.note and not self._pseudonyms.is_safe_note(info.note):
            row["note"] = None
            self._export.withheld.setdefault("notes", []).append(str(info.number))
        return row


def _days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days


def _trials_of(session: Session) -> tuple[Trial, ...]:
    """A session's trials. A walk has none, and is given as one."""
    times = session.track.times
    if session.trials or not len(times):
        return session.trials
    result = Result.HIT if session.header.purpose == Purpose.WALK else Result.VOID
    return (Trial(index=0, cue="", key="", start_s=times[0], end_s=times[-1], result=result),)


def _trial_row(session: Session, trial: Trial) -> Row:
    times = session.track.times
    row = {
        "trial": trial.index,
        "cue": trial.cue,
        "cue_key": trial.key,
        "result": trial.result,
        "flaw": trial.flaw,
        "usable": trial.usable,
        "decided": trial.decided,
        "cue_radius_m": trial.flight and round(trial.flight.radius_m, 6),
        "start_s": round(trial.start_s - times[0], 6) if len(times) else None,
        "duration_s": round(trial.end_s - trial.start_s, 6),
    }
    if trial.hit:
        right, up = np.round(trial.hit.place, 6).tolist()
        row |= {"limb": trial.hit.limb, "hit_right": right, "hit_up": up}
    return row


def _trial_frames(session: Session, trial: Trial) -> Frames:
    """Poses and asteroid as the rules matched them: a frame meets the asteroid of one latency earlier."""
    track = session.track
    part = rows_between(track.times, trial.start_s, trial.end_s)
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
