"""From a table's poses to one clip for each body and set of labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Clip, Tracking
from cuedid_game.storage.tables import plausibility
from cuedid_game.storage.tables.cells import Table
from cuedid_game.storage.tables.names import Role, as_label
from cuedid_game.storage.tables.poses import Poses, group_rows


@dataclass(frozen=True)
class Take:
    """One body's frames under one set of labels. Where the file gives none, ``body`` is "1" and ``cue`` is empty."""

    clip: Clip
    body: str
    cue: str


@dataclass(frozen=True)
class LabelColumns:
    """The columns that tell bodies apart, those that tell one body's takes apart, and of these the cue's, if any."""

    body: list[str]
    take: list[str]
    cue: list[str]

    @classmethod
    def prepare(cls, table: Table, body_column: str | None) -> "LabelColumns":
        """Find the columns, and turn their cells into labels."""
        joints = table.naming_joints()

        def columns(*roles: Role) -> list[str]:
            return [name for name in table.columns(*roles) if name not in joints]

        # Unless a column says whose they are, two sessions may be two people's.
        body = [table.column(body_column)] if body_column else columns(Role.BODY) or columns(Role.SESSION)
        labels = cls(body, columns(Role.CUE, Role.SESSION, Role.TAKE), columns(Role.CUE)[:1])
        for name in labels.names:
            table.cells[name] = _as_labels(table.cells[name])
        return labels

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.body + self.take))


def mark_unseen(poses: Poses) -> None:
    """Recorders write a joint that they did not see as NaN, infinity or thrice one number, such as 0 or -9999."""
    infinite = np.isinf(poses.joints).any(axis=2)
    if infinite.any():
        line = poses.table.cells.index[infinite.any(axis=1).argmax()]
        poses.table.notes.append(f"Infinite positions count as not seen, first in the frame of line {line}.")
    x, y, z = np.moveaxis(poses.joints, 2, 0)
    unseen = infinite | np.isnan(poses.joints).any(axis=2) | ((x == y) & (y == z))
    poses.joints[unseen | (poses.states == Tracking.UNSEEN)] = np.nan


def split_takes(poses: Poses, labels: LabelColumns) -> list[np.ndarray]:
    """The rows of each body, cut wherever a label such as the gesture or the repetition changes."""
    bodies, takes = (group_rows(poses.table.cells, columns) for columns in (labels.body, labels.take))
    order = np.argsort(bodies, kind="stable")
    cuts = np.flatnonzero(np.diff(bodies[order]) | np.diff(takes[order])) + 1
    if len(cuts) > max(10, len(order) / 3):
        names = ", ".join(map(repr, labels.names))
        raise CuedIdError(f"the labels in {names} change at almost every frame. Rename them, or give --body-column.")
    return _with_a_body(poses, np.split(order, cuts))


def drop_untimed(poses: Poses, parts: list[np.ndarray], seconds: np.ndarray) -> list[np.ndarray]:
    if (untimed := np.isnan(seconds)).any():
        line = poses.table.cells.index[untimed.argmax()]
        poses.table.notes.append(f"Frames without a time were left out: {untimed.sum()}, first in line {line}.")
    return _with_a_body(poses, [rows[~untimed[rows]] for rows in parts])


def cut_takes(poses: Poses, rows: np.ndarray, seconds: np.ndarray, labels: LabelColumns) -> list[Take]:
    """The take in these rows, or several if the rows turn out to show more than one body."""
    first = poses.table.cells.iloc[rows[0]]
    body, cue = "/".join(first[labels.body]) or "1", "".join(first[labels.cue])
    bodies = plausibility.follow_bodies(poses.joints[rows], seconds[rows])
    if bodies.any():
        line = poses.table.cells.index[rows[bodies.astype(bool).argmax()]]
        poses.table.notes.append(f"The body jumps to another place in line {line}, so it is taken to be another body.")
    parts = sorted((rows[bodies == number] for number in range(bodies.max() + 1)), key=len, reverse=True)
    names = [body, *(f"{body}-{number + 1}" for number in range(1, len(parts)))]
    return [Take(_cut_clip(poses, part, seconds[part]), name, cue) for name, part in zip(names, parts, strict=True)]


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
    clip = Clip(joints, seconds, poses.layout.name, poses.states[rows])
    if len(clip) < len(rows):
        line = lines[1:][np.diff(seconds) == 0][0]
        notes.append(
            f"Frames that repeat a time replace the one before: {len(rows) - len(clip)}, first in line {line}."
        )
    return clip


def _as_labels(column: pd.Series) -> pd.Categorical:
    """Cells as text. Those that differ only in case, spacing or a spreadsheet's ".0" get the same label."""
    codes, cells = pd.factorize(column)
    spellings: dict[str, str] = {}
    texts = [as_label(cell) for cell in [*cells, ""]]
    labels = pd.Categorical([spellings.setdefault(text.casefold(), text) for text in texts])
    return labels[codes]
