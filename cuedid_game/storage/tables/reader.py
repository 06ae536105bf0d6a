"""Reading a skeleton recording that another program wrote. docs/data.md lists the forms that are understood."""

import csv
import warnings
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Clip, Joint, Tracking
from cuedid_game.storage.tables import plausibility
from cuedid_game.storage.tables.cells import Table
from cuedid_game.storage.tables.clocks import read_clock
from cuedid_game.storage.tables.delimited import read_delimited
from cuedid_game.storage.tables.headerless import name_columns
from cuedid_game.storage.tables.json_lines import is_json, read_json
from cuedid_game.storage.tables.names import Role, as_label
from cuedid_game.storage.tables.options import LengthUnit, ReadOptions
from cuedid_game.storage.tables.poses import Poses, group_rows, read_poses

MAX_BYTES = 2 * 10**9
"""Over three hours in the wordiest form, lines of SDK bodies."""
HEAD_LINES = 100
HEAD_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Take:
    """One body's frames under one set of labels. ``body`` and ``cue`` are empty where the file gives none."""

    clip: Clip
    body: str = ""
    cue: str = ""


@dataclass(frozen=True)
class Recording:
    """What a file holds, and how it was read.

    Times count from the file's first frame. ``notes`` say what was assumed or left out, and ``doubts`` why the numbers
    may not be what they were read as.
    """

    takes: tuple[Take, ...]
    n_frames: int
    shape: str
    unit: LengthUnit
    time_column: str | None
    time_unit: str
    started: datetime | None
    notes: tuple[str, ...]
    doubts: tuple[str, ...]

    @property
    def clips(self) -> list[Clip]:
        return [take.clip for take in self.takes]

    @property
    def bodies(self) -> list[str]:
        return list(dict.fromkeys(take.body for take in self.takes))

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
        return max(sum(take.clip.duration_s for take in self.takes if take.body == body) for body in self.bodies)

    @property
    def mean_position_m(self) -> np.ndarray:
        """The mean of all joints in all frames, which shows at a glance whether axes and unit are right."""
        return np.nanmean(np.concatenate([clip.joints for clip in self.clips]), axis=(0, 1))

    @property
    def fps(self) -> float | None:
        steps = np.concatenate([np.diff(clip.times) for clip in self.clips])
        return float(1 / np.median(steps)) if len(steps) else None


def read_recording(path: Path, options: ReadOptions | None = None, *, lenient: bool = False) -> Recording:
    """Read a skeleton table of any shape. Unless ``lenient``, numbers that make no human body are refused."""
    try:
        recording = _interpret(_read_table(Path(path)), options or ReadOptions())
    except (CuedIdError, csv.Error) as error:
        raise CuedIdError(f"Cannot read {path}: {error}") from error
    except OSError as error:
        raise CuedIdError(f"Cannot read {path}: {error.strerror}.") from error
    if recording.doubts and not lenient:
        raise CuedIdError(f"Cannot use {path}: {recording.doubts[0]}")
    return recording


def _read_table(path: Path) -> Table:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise CuedIdError(f"it has {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. Split it into parts.")
    with path.open(encoding="utf-8-sig", errors="backslashreplace") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # `Table` takes columns of mixed numbers and text
        head = file.read(HEAD_CHARACTERS).split("\n")[:HEAD_LINES]
        if not "".join(head).strip():
            raise CuedIdError("it is empty.")
        if head[0].count("\0") > 1:
            raise CuedIdError("it is not UTF-8 text. From a spreadsheet, save it as CSV UTF-8.")
        return read_json(file) if is_json(head) else read_delimited(file, head)


def _interpret(table: Table, options: ReadOptions) -> Recording:
    if table.cells.empty:
        raise CuedIdError("it has no whole row of values.")
    if not table.has_header:
        name_columns(table)
    body_columns = [table.column(options.body_column)] if options.body_column else table.columns(Role.BODY)
    take_columns = table.columns(Role.CUE, Role.TAKE)
    for name in body_columns + take_columns:
        table.cells[name] = _as_labels(table.cells[name])
    poses = read_poses(table, body_columns + take_columns)
    _mark_unseen(poses)
    parts = _split_takes(poses, body_columns, take_columns)
    unit = options.unit or plausibility.find_unit(poses.joints)
    poses.joints *= plausibility.METRES[unit]
    clock = read_clock(table, parts, options)
    seconds = (clock.seconds - np.nanmin(clock.seconds)).round(6)
    if (untimed := np.isnan(seconds)).any():
        line = table.cells.index[untimed.argmax()]
        table.notes.append(f"{untimed.sum()} frames have no time and were left out, first in line {line}.")
        parts = _with_a_body(poses, [rows[~untimed[rows]] for rows in parts])

    clips = [_cut_clip(poses, rows, seconds[rows]) for rows in parts]
    takes = tuple(
        Take(clip, _label(table, rows[0], body_columns), _label(table, rows[0], table.columns(Role.CUE)[:1]))
        for clip, rows in zip(clips, parts, strict=True)
    )
    doubts = tuple(dict.fromkeys(filter(None, map(plausibility.find_doubt, clips))))
    moments = pd.DataFrame({"take": group_rows(table.cells, take_columns), "time": seconds}).iloc[np.concatenate(parts)]
    n_frames = max(len(moments.drop_duplicates()), *map(len, clips))
    shape = poses.shape if table.has_header else f"{poses.shape}, without a header"
    notes = tuple(table.notes)
    return Recording(takes, n_frames, shape, unit, clock.column, clock.unit, clock.started, notes, doubts)


def _as_labels(column: pd.Series) -> pd.Categorical:
    """Cells as text. Those that differ only in case, spacing or a spreadsheet's ".0" get the same label."""
    codes, cells = pd.factorize(column)
    spellings: dict[str, str] = {}
    texts = [as_label(cell) for cell in [*cells, ""]]
    labels = pd.Categorical([spellings.setdefault(text.casefold(), text) for text in texts])
    return labels[codes]


def _label(table: Table, row: int, columns: list[str]) -> str:
    return "/".join(table.cells[name].iloc[row] for name in columns)


def _mark_unseen(poses: Poses) -> None:
    """Recorders write a joint that they did not see as zeros, NaN or infinity, or say so in its state."""
    infinite = np.isinf(poses.joints).any(axis=2)
    if infinite.any():
        line = poses.table.cells.index[infinite.any(axis=1).argmax()]
        poses.table.notes.append(f"Infinite positions count as not seen, first in the frame of line {line}.")
    unseen = infinite | np.isnan(poses.joints).any(axis=2) | ~poses.joints.any(axis=2)
    poses.joints[unseen | (poses.states == Tracking.UNSEEN)] = np.nan


def _split_takes(poses: Poses, body_columns: list[str], take_columns: list[str]) -> list[np.ndarray]:
    """The rows of each body, cut wherever a label such as the gesture or the repetition changes."""
    bodies, takes = (group_rows(poses.table.cells, columns) for columns in (body_columns, take_columns))
    order = np.argsort(bodies, kind="stable")
    cuts = np.flatnonzero(np.diff(bodies[order]) | np.diff(takes[order])) + 1
    if len(cuts) > max(10, len(order) / 3):
        names = ", ".join(body_columns + take_columns)
        raise CuedIdError(f"the labels in {names} change at almost every frame. Rename them, or give --body-column.")
    return _with_a_body(poses, np.split(order, cuts))


def _with_a_body(poses: Poses, parts: list[np.ndarray]) -> list[np.ndarray]:
    seen = ~np.isnan(poses.joints[..., 0]).all(axis=1)
    if parts := [rows for rows in parts if seen[rows].any()]:
        return parts
    raise CuedIdError("no joint is seen in any frame: each lacks a coordinate, is zero or is marked as not tracked.")


def _cut_clip(poses: Poses, rows: np.ndarray, seconds: np.ndarray) -> Clip:
    notes, lines = poses.table.notes, poses.table.cells.index[rows]
    joints = poses.joints[rows]
    if (frozen := plausibility.frozen_frames(joints, seconds)).any():
        notes.append(f"{frozen.sum()} frames repeat a frozen pose and count as not seen, from line {lines[frozen][0]}.")
        joints[frozen] = np.nan
    jumps = lines[plausibility.jumps(joints, seconds)]
    if len(jumps) > max(2, len(rows) / 10):
        raise CuedIdError(
            f"the body keeps changing places from line {jumps[0]} on, so the rows seem to mix several. "
            "Name the column that tells them apart with --body-column."
        )
    if len(jumps):
        notes.append(f"The whole body jumps at line {jumps[0]}. Check that it is still the same person.")
    clip = Clip(joints, seconds, poses.layout.name, poses.states[rows])
    if len(clip) < len(rows):
        line = lines[1:][np.diff(seconds) == 0][0]
        notes.append(f"{len(rows) - len(clip)} frames share a time with the next and were left out, near line {line}.")
    return clip
