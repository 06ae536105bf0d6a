"""CSV files that open safely in a spreadsheet, and a NumPy archive.

Both take a data set a trial at a time, so that its frames are never all in memory.
"""

import csv
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from cuedid_game.skeleton import Joint
from cuedid_game.storage.export import dictionary
from cuedid_game.storage.export.dictionary import ARCHIVED_TABLES, FRAME_ARRAYS, TABLES, Frames, Row

JOINT_NAMES = [joint.name.lower() for joint in Joint]
CSV_FILES = [f"{table}.csv" for table in (*TABLES, "dictionary")]

_POSITION = ",%.5f" * 5 + "\n"
_EMPTY = {str: "", float: np.nan}
# Spreadsheets in East Asian locales also take the full-width signs as the start of a formula.
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


class CsvFile:
    """A table being written."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def add_rows(self, rows: Iterable[Sequence[object]]) -> None:
        """None and NaN become empty cells. Text that a spreadsheet would run as a formula gets an apostrophe."""
        csv.writer(self._file).writerows(map(_cell, row) for row in rows)

    def add_numbers(self, template: str, numbers: np.ndarray) -> None:
        """Fill ``template``, some lines of our own with % fields, once for each of ``numbers``' first axis.

        Several times as fast as `add_rows`.
        """
        text = template * len(numbers) % tuple(numbers.ravel().tolist())
        self._file.write(text.replace(",nan", ",").replace("\n", "\r\n"))


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with open_csv(path, columns) as table:
        table.add_rows(rows)


@contextmanager
def open_csv(path: Path, columns: Sequence[str]) -> Iterator[CsvFile]:
    """Start a table that only its owner can read. The byte-order mark makes Excel read names in any script."""
    with open(path, "w", encoding="utf-8-sig", newline="", opener=_owner_only) as file:
        table = CsvFile(file)
        table.add_rows([columns])
        yield table


def _owner_only(path: str, flags: int) -> int:
    """An ``opener`` for files that hold biometric data."""
    return os.open(path, flags, 0o600)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(FORMULA_SIGNS) else value
    return None if value != value else value


class CsvTables:
    """A tidy table for each kind of row. ``paths`` has a place for each of `CSV_FILES`."""

    def __init__(self, paths: dict[str, Path], closing: ExitStack) -> None:
        write_csv(paths["dictionary.csv"], dictionary.COLUMNS, dictionary.entries())
        self._files = {
            table: closing.enter_context(open_csv(paths[f"{table}.csv"], list(columns)))
            for table, columns in TABLES.items()
        }

    def add_rows(self, table: str, rows: Iterable[Row]) -> None:
        self._files[table].add_rows([row.get(name) for name in TABLES[table]] for row in rows)

    def add_frames(self, trial: Row, frames: Frames, n_joints: int) -> None:
        place = f"{trial['session']},{trial['trial']},%d,%.6f"
        when = np.column_stack([np.arange(len(frames.times)), frames.times])
        self._files["frames"].add_numbers(place + _POSITION, np.hstack([when, frames.cues_3d, frames.cues_2d]))
        each_joint = when[:, None].repeat(len(Joint), axis=1)
        poses = np.dstack([each_joint, frames.states, frames.poses_3d, frames.poses_2d])[:, :n_joints]
        template = "".join(f"{place},{name},%d{_POSITION}" for name in JOINT_NAMES[:n_joints])
        self._files["poses"].add_numbers(template, poses)

    def finish(self) -> None:
        """Nothing waits: rows are written as they come."""


class Archive:
    """A .npz file that `numpy.load` opens without pickle. Frames wait in nameless files until their count is known."""

    def __init__(self, path: Path, closing: ExitStack) -> None:
        self._path = path
        self._columns: dict[str, list] = {f"{table}_{name}": [] for table in ARCHIVED_TABLES for name in TABLES[table]}
        self._spools = {name: closing.enter_context(tempfile.TemporaryFile(dir=path.parent)) for name in FRAME_ARRAYS}  # noqa: SIM115
        self._n_frames = 0

    def add_rows(self, table: str, rows: Iterable[Row]) -> None:
        for row in rows if table in ARCHIVED_TABLES else ():
            for name, column in TABLES[table].items():
                value = row.get(name)
                self._columns[f"{table}_{name}"].append(_EMPTY[column.type] if value is None else value)

    def add_frames(self, trial: Row, frames: Frames, n_joints: int) -> None:
        self._n_frames += len(frames.times)
        for name, values in frames._asdict().items():
            self._spools[name].write(values.astype(FRAME_ARRAYS[name].dtype).tobytes())

    def finish(self) -> None:
        arrays: dict[str, np.ndarray] = {
            f"{table}_{name}": np.array(self._columns[f"{table}_{name}"], column.type)
            for table in ARCHIVED_TABLES
            for name, column in TABLES[table].items()
        }
        arrays |= {"joint_names": np.array(JOINT_NAMES), "dictionary": np.array(list(dictionary.entries()))}
        with self._path.open("wb") as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]
        with zipfile.ZipFile(self._path, "a") as archive:
            for name, array in FRAME_ARRAYS.items():
                header = {"descr": array.dtype, "fortran_order": False, "shape": (self._n_frames, *array.shape)}
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    self._spools[name].seek(0)
                    shutil.copyfileobj(self._spools[name], member)
