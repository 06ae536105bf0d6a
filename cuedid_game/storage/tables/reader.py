"""Reading a skeleton recording that another program wrote. docs/data.md lists the forms that are understood."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Clip, Joint, LabelledClips
from cuedid_game.storage.tables import bodies
from cuedid_game.storage.tables.clocks import FrameTimes, read_dates, read_timing
from cuedid_game.storage.tables.columns import LABELS, Role, Sheet, called, squash
from cuedid_game.storage.tables.formats import read_tables
from cuedid_game.storage.tables.options import LengthUnit, ReadOptions
from cuedid_game.storage.tables.poses import Poses, as_labels, read_poses

NO_CUE = "unlabelled"
FEWEST_FRAMES = 5
LONGEST_GAP_S = 1.0
OTHER_VISIT_S = 3600
DAY_S = 86400


@dataclass(frozen=True)
class Take:
    """One body's frames under one set of labels. Where the file gives none, ``body`` is "1" and the rest is empty.

    ``labels`` holds the take's cell in each column that is constant within takes, by the column's name.
    """

    clip: Clip
    body: str
    cue: str
    person: str = ""
    started: datetime | None = None
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def day(self) -> str:
        """The local date, such as 2024-02-01."""
        return self.started.astimezone().date().isoformat() if self.started else ""


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelledTakes(LabelledClips):
    """``days`` count from 1970, with NaN for no date. ``columns`` holds every label, by its name in the file."""

    days: np.ndarray
    columns: dict[str, np.ndarray]


@dataclass(frozen=True)
class Recording:
    """What a file holds, and how it was read.

    Times count from the file's first frame. ``notes`` say what was assumed or left out, ``doubts`` why the numbers
    may not be what they were read as, and ``date_doubt`` why the takes have no dates although the file has some.
    """

    takes: tuple[Take, ...]
    n_frames: int
    shape: str
    unit: LengthUnit
    time_column: str | None
    time_unit: str
    notes: tuple[str, ...]
    doubts: tuple[str, ...]
    date_doubt: str | None = None

    @property
    def clips(self) -> list[Clip]:
        return [take.clip for take in self.takes]

    @property
    def bodies(self) -> list[str]:
        return list(dict.fromkeys(take.body for take in self.takes))

    @property
    def people(self) -> list[str]:
        return list(dict.fromkeys(take.person for take in self.takes if take.person))

    @property
    def started(self) -> datetime | None:
        return min((take.started for take in self.takes if take.started), default=None)

    @property
    def layout(self) -> str:
        return self.takes[0].clip.layout

    @property
    def joints(self) -> list[Joint]:
        """The joints that were seen at least once."""
        return [Joint(int(place)) for place in np.flatnonzero(sum(clip.states.any(axis=0) for clip in self.clips))]

    @property
    def duration_s(self) -> float:
        """For how long the body that stays longest is in the file."""
        durations = pd.Series([take.clip.duration_s for take in self.takes])
        return float(durations.groupby(np.array([take.body for take in self.takes])).sum().max())

    @property
    def mean_position_m(self) -> np.ndarray:
        """The mean of all joints in all frames, which shows at a glance whether axes and unit are right."""
        total = sum(clip.joints.sum(axis=(0, 1), where=clip.states[..., None] > 0) for clip in self.clips)
        return np.divide(total, sum(np.count_nonzero(clip.states) for clip in self.clips))

    @property
    def fps(self) -> float | None:
        steps = np.concatenate([np.diff(clip.times) for clip in self.clips])
        return float(1 / np.median(steps)) if len(steps) else None

    def labelled(self) -> LabelledTakes:
        """The takes that name their person. A visit is a day, or without dates a session, visit or set-up."""
        takes = [take for take in self.takes if take.person and len(take.clip) >= FEWEST_FRAMES]
        if self.date_doubt or not takes:
            fault = self.date_doubt or "no column names the people. Say which does with --column person=COLUMN."
            raise CuedIdError(f"The table cannot be used as it is: {fault}")
        columns = {name: np.array([take.labels[name] for take in takes]) for name in takes[0].labels}
        apart = [name for name in columns if squash(name).startswith(("session", "visit", "day", "date", "setup"))]
        return LabelledTakes(
            clips=[take.clip for take in takes],
            people=np.array([take.person for take in takes]),
            cues=np.array([take.cue.casefold() or NO_CUE for take in takes]),
            visits=np.array([take.day or "/".join(take.labels[name] for name in apart) for take in takes]),
            days=np.array([np.datetime64(take.day).astype(float) if take.day else np.nan for take in takes]),
            columns=columns,
        )


def read_recording(
    path: Path | str, options: ReadOptions | None = None, *, lenient: bool = False, **stated: Any
) -> Recording:
    """Read a skeleton file of any known format. Unless ``lenient``, numbers that make no human body are refused.

    The fields of `ReadOptions` can also be given as keywords, such as ``axes="x,z,-y"``.
    """
    try:
        path, options = Path(path), options or ReadOptions()
        if stated:
            options = TypeAdapter(ReadOptions).validate_python(vars(replace(options, **stated)))
    except (TypeError, ValidationError) as error:
        raise CuedIdError(f"read_recording needs a path and the options of docs/data.md: {error}") from error
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)  # it would drop values
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and the like
            recording = _interpret(read_poses(read_tables(path), options), options)
    except CuedIdError as error:
        raise CuedIdError(f"Cannot read {path}: {error}") from error
    except OSError as error:
        raise CuedIdError(f"Cannot read {path}: {error.strerror or error}.") from error
    if recording.doubts and not lenient:
        raise CuedIdError(f"Cannot use {path}: {recording.doubts[0]}")
    return recording


def _interpret(poses: Poses, options: ReadOptions) -> Recording:
    """``parts`` are the rows of each take. They are cut by labels, by time, and where the body turns out another."""
    table = poses.table
    unit = bodies.to_camera_space(poses, options)
    moments, date_doubt = read_dates(table, options.date_order)
    whose = _body_columns(table, options)
    labels = table.columns(Role.PERSON, Role.CUE, Role.SESSION, Role.TAKE)
    parts = _with_a_body(poses, _split_by_labels(table, whose, labels, moments))
    timing = read_timing(table, parts, options)
    seconds = (timing.seconds - np.nanmin(timing.seconds)).round(6)
    parts = _with_a_body(poses, bodies.drop_phantoms(poses, seconds, _split_by_time(table, parts, timing)))
    are_slots = all(name in table.columns(Role.BODY) and table.cells[name].str.len().max() < 3 for name in whose)
    scenes = [
        bodies.follow_bodies(poses, seconds, scene, are_slots)
        for scene in _gather_scenes(table, parts, whose, labels, moments)
    ]
    parts = [body.rows for scene in scenes for body in scene]
    bodies.hide_frozen(poses, seconds, parts)
    if 0 < len(undated := [rows[0] for rows in parts if np.isnan(moments[rows]).all()]) < len(parts):
        date_doubt = f"line {table.cells.index[min(undated)]} has no date, where others have one. Fill it in."
    takes = _make_takes(poses, scenes, seconds, np.full_like(moments, np.nan) if date_doubt else moments)
    return Recording(
        takes=tuple(takes),
        n_frames=sum(len(np.unique(seconds[np.concatenate([body.rows for body in scene])])) for scene in scenes),
        shape=f"{poses.shape}, {table.form}",
        unit=unit,
        time_column=timing.column,
        time_unit=timing.unit,
        notes=tuple(table.notes),
        doubts=_find_doubts(poses, takes, parts, options),
        date_doubt=date_doubt,
    )


def _person_column(table: Sheet) -> list[str]:
    """At most one. Beside a column such as "subject", a bare "name" may be anything's."""
    return sorted(table.columns(Role.PERSON), key=lambda name: squash(name) == "name")[:1]


def _body_columns(table: Sheet, options: ReadOptions) -> list[str]:
    """Unless a column says whose they are, two sessions may be two people's."""
    ids = [name for name in table.columns(Role.BODY) if "track" in squash(name)] or table.columns(Role.BODY)
    return ids if options.body_column else _person_column(table) + ids or table.columns(Role.SESSION)


def _with_a_body(poses: Poses, parts: list[np.ndarray]) -> list[np.ndarray]:
    if parts := [rows for rows in parts if poses.states[rows].any()]:
        return parts
    raise CuedIdError("no frame has both a time and a joint that was seen.")


def _gather_scenes(
    table: Sheet, parts: list[np.ndarray], whose: list[str], labels: list[str], moments: np.ndarray
) -> list[dict[str, np.ndarray]]:
    """A scene is what was recorded at once: the rows of one body, or of several side by side, by their label."""
    are_together = np.count_nonzero(np.diff(table.groups(whose))) > len(moments) / 3
    groups = table.groups([name for name in labels if not (are_together and name in whose)])
    scenes: dict[object, dict[str, np.ndarray]] = defaultdict(dict)
    names, turns = table.cells[whose].iloc[[rows[0] for rows in parts]].to_numpy(), Counter[object]()
    for name, rows in zip(map("/".join, names), parts, strict=True):
        scene = groups[rows[0]], np.nan_to_num(moments[rows[0]]) // DAY_S
        turns[scene, name] += 1
        scenes[scene, turns[scene, name]][name or "1"] = rows
    return list(scenes.values())


def _find_doubts(poses: Poses, takes: list[Take], parts: list[np.ndarray], options: ReadOptions) -> tuple[str, ...]:
    """Each visit is judged as a whole, so that a fall or a turn does not count against it."""
    visits, has_people = defaultdict(list), any(take.person for take in takes)
    for take, rows in zip(takes, parts, strict=True):
        if take.person or not has_people:
            visits[f"{take.person} {take.day}".strip()].append(rows)
    doubts = {visit: bodies.find_doubt(poses, np.concatenate(rows), options) for visit, rows in visits.items()}
    is_general = all(doubts.values())
    return tuple(dict.fromkeys(why if is_general else f"for {visit}, {why}" for visit, why in doubts.items() if why))


def _split_by_labels(table: Sheet, whose: list[str], labels: list[str], moments: np.ndarray) -> list[np.ndarray]:
    """The rows of each body, cut wherever the date or a label such as the gesture or the repetition changes."""
    body, take = table.groups(whose), table.groups(labels)
    order = np.argsort(body, kind="stable")
    is_later = np.abs(np.diff(pd.Series(moments[order]).ffill().to_numpy())) > OTHER_VISIT_S
    cuts = np.flatnonzero(np.diff(body[order]) | np.diff(take[order]) | is_later) + 1
    if len(cuts) > max(10, len(order) / 3):
        names = ", ".join(map(repr, dict.fromkeys(whose + labels + table.columns(Role.DATE))))
        raise CuedIdError(
            f"the labels in {names} change at almost every frame. Sort the rows by take, give --body-column, or set a "
            "column aside with --column other=COLUMN."
        )
    return np.split(order, cuts)


def _split_by_time(table: Sheet, parts: list[np.ndarray], timing: FrameTimes) -> list[np.ndarray]:
    """Cut where time breaks and some further label changes, or where a named person's clock starts again."""
    untimed = np.isnan(timing.seconds)
    if untimed.any():
        line = table.line(untimed)
        table.notes.append(f"Frames without a time were left out: {untimed.sum()}, first in line {line}.")
    further = table.groups([name for name in table.columns(Role.OTHER) if name not in table.unnamed()])
    is_named, takes = bool(table.columns(Role.PERSON)), []
    for rows in (part[~untimed[part]] for part in parts):
        seconds = timing.seconds[rows]
        steps = np.diff(seconds)
        cuts = (np.diff(further[rows]) != 0) & ((steps < 0) | (steps > LONGEST_GAP_S))
        cuts |= is_named & (steps < 0) & (seconds[1:] <= seconds[:1]) & (seconds[:-1] > seconds[:1] + 0.1)
        if (backwards := (steps < 0) & ~cuts).any():
            raise CuedIdError(
                f"time runs backwards at line {table.cells.index[rows[backwards.argmax() + 1]]} "
                f"({called(str(timing.column))}). Sort the rows by time, split the file where a new recording begins, "
                "or give --fps to take the rows in their order."
            )
        takes += np.split(rows, np.flatnonzero(cuts) + 1)
    return takes


def _make_takes(
    poses: Poses, scenes: list[list[bodies.Followed]], seconds: np.ndarray, moments: np.ndarray
) -> list[Take]:
    table, parts = poses.table, [body.rows for scene in scenes for body in scene]
    every, firsts = np.concatenate(parts), np.array([rows[0] for rows in parts])
    labels = {}
    for name in table.columns(*LABELS, Role.DATE, Role.OTHER):
        codes = pd.factorize(table.cells[name])[0]
        is_steady = np.array_equal(codes[every], codes[firsts].repeat([len(rows) for rows in parts]))
        if is_steady and name not in table.unnamed():
            labels[name] = list(as_labels(table.cells[name].iloc[firsts]))
    cues, people = (
        labels[names[0]] if names else [""] * len(parts) for names in (table.columns(Role.CUE), _person_column(table))
    )
    takes: list[Take] = []
    n_unnamed = 0
    for scene in scenes:
        beside = list(zip(scene, people[len(takes) : len(takes) + len(scene)], strict=True))
        for (label, rank, rows), person in beside:
            # A name cannot go to two bodies at once. Only one that is there far longer than the others keeps it.
            rivals = (seconds[body.rows] for body, named in beside if named == person and body.rows is not rows)
            if person and (rank > 1 or any(_is_rival(times, seconds[rows]) for times in rivals)):
                person, n_unnamed = "", n_unnamed + 1
            part = slice(rows[0], rows[-1] + 1) if (np.diff(rows) == 1).all() else rows
            clip = Clip(poses.joints[part], seconds[part], poses.tracker.layout.name, poses.states[part], copy=False)
            moment = np.fmin.reduce(moments[part])
            started = None if np.isnan(moment) else datetime.fromtimestamp(int(moment), UTC)
            own = {column: cells[len(takes)] for column, cells in labels.items()}
            takes.append(Take(clip, f"{label}-{rank}" if rank > 1 else label, cues[len(takes)], person, started, own))
    if n_unnamed:
        table.notes.append(f"Takes that count as nobody's, as several bodies bear one name: {n_unnamed}.")
    if n_lost := len(every) - sum(len(take.clip) for take in takes):
        line = next(table.cells.index[b] for rows in parts for a, b in pairwise(rows) if seconds[a] == seconds[b])
        table.notes.append(f"Frames that repeat a time replace the one before: {n_lost}, first in line {line}.")
    return takes


def _is_rival(times: np.ndarray, own: np.ndarray) -> bool:
    return 2 * len(times) > len(own) and times[0] <= own[-1] and own[0] <= times[-1]
