"""Reading a skeleton recording that another program wrote. docs/data.md lists the forms that are understood."""

import csv
import warnings
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Clip, Joint
from cuedid_game.storage.tables import plausibility
from cuedid_game.storage.tables.cells import Form, Table
from cuedid_game.storage.tables.clocks import read_clock
from cuedid_game.storage.tables.delimited import read_delimited
from cuedid_game.storage.tables.headerless import name_columns
from cuedid_game.storage.tables.json_lines import is_json, read_json
from cuedid_game.storage.tables.options import LengthUnit, ReadOptions
from cuedid_game.storage.tables.poses import group_rows, read_poses
from cuedid_game.storage.tables.takes import LabelColumns, Take, cut_takes, drop_untimed, mark_unseen, split_takes

MAX_BYTES = 2 * 10**9
"""Over three hours in the wordiest form, lines of SDK bodies."""
HEAD_LINES = 100
HEAD_CHARACTERS = 1_000_000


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


def read_recording(path: Path | str, options: ReadOptions | None = None, *, lenient: bool = False) -> Recording:
    """Read a skeleton table of any shape. Unless ``lenient``, numbers that make no human body are refused."""
    try:
        recording = _interpret(_read_table(Path(path)), options or ReadOptions())
    except (CuedIdError, csv.Error) as error:
        raise CuedIdError(f"Cannot read {path}: {error}") from error
    except OSError as error:
        raise CuedIdError(f"Cannot read {path}: {error.strerror or error}.") from error
    if recording.doubts and not lenient:
        raise CuedIdError(f"Cannot use {path}: {recording.doubts[0]}")
    return recording


def _read_table(path: Path) -> Table:
    if path.is_dir():
        raise CuedIdError("it is a folder. Give the files in it.")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise CuedIdError(f"it has {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. Split it into parts.")
    with path.open(encoding="utf-8-sig", errors="backslashreplace") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # `Table` takes columns of mixed numbers and text
        warnings.simplefilter("error", pd.errors.ParserWarning)  # it would drop values
        head = file.read(HEAD_CHARACTERS).split("\n")[:HEAD_LINES]
        if not "".join(head).strip():
            raise CuedIdError("it is empty.")
        if head[0].count("\0") > 1:
            raise CuedIdError("it is not UTF-8 text. From a spreadsheet, save it as CSV UTF-8.")
        return read_json(file) if is_json(head) else read_delimited(file, head)


def _interpret(table: Table, options: ReadOptions) -> Recording:
    if table.cells.empty:
        raise CuedIdError("it has no whole row of values.")
    if table.form == Form.HEADERLESS:
        name_columns(table)
    labels = LabelColumns.prepare(table, options.body_column)
    poses = read_poses(table, labels.names)
    mark_unseen(poses)
    parts = split_takes(poses, labels)
    unit = options.unit or plausibility.find_unit(poses.joints)
    poses.joints *= plausibility.METRES[unit]
    clock = read_clock(table, parts, options)
    seconds = (clock.seconds - np.nanmin(clock.seconds)).round(6)
    parts = drop_untimed(poses, parts, seconds)
    takes = tuple(take for rows in parts for take in cut_takes(poses, rows, seconds, labels))
    # Bodies that are seen at the same moment share a frame.
    moments = pd.DataFrame({"take": group_rows(table.cells, labels.take), "time": seconds}).iloc[np.concatenate(parts)]
    return Recording(
        takes=takes,
        n_frames=len(moments.drop_duplicates()),
        shape=f"{poses.shape}, {table.form}",
        unit=unit,
        time_column=clock.column,
        time_unit=clock.unit,
        started=clock.started,
        notes=tuple(table.notes),
        doubts=plausibility.find_doubts([take.clip for take in takes]),
    )
