"""From the rows of a wide or a long table to one pose a row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Joint, Layout, Tracking
from cuedid_game.storage.tables.cells import Table
from cuedid_game.storage.tables.names import AXES, Role, joint_name, meaning, place_joints, squash

MAX_POSES = 2_000_000
"""Over 18 hours of one body."""

_HANDS = {Joint.HAND_LEFT, Joint.HAND_RIGHT}


@dataclass
class Poses:
    """``joints`` (poses, joints, 3) in the file's unit, ``states`` (poses, joints), and each pose's row of cells."""

    shape: str
    layout: Layout
    joints: np.ndarray
    states: np.ndarray
    table: Table

    @classmethod
    def empty(cls, shape: str, layout: Layout, table: Table) -> "Poses":
        if len(table.cells) > MAX_POSES:
            raise CuedIdError(f"it has more frames than the limit of {MAX_POSES:,}. Split it into parts.")
        size = (len(table.cells), layout.n_joints)
        return cls(shape, layout, np.full((*size, 3), np.nan), np.full(size, Tracking.TRACKED, np.uint8), table)


def read_poses(table: Table, label_columns: list[str]) -> Poses:
    """``label_columns`` tell bodies and takes apart."""
    if any(meaning(name).joint for name in table.columns(Role.X)):
        return _read_wide(table)
    return _read_long(table, label_columns)


def group_rows(cells: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """A number for each row, the same where these columns agree, in order of first appearance."""
    if not columns:
        return np.zeros(len(cells), int)
    return cells.groupby(columns, sort=False, dropna=False, observed=True).ngroup().to_numpy()


def _read_wide(table: Table) -> Poses:
    layout, places = _place(table, [meaning(name).joint for name in table.columns(*AXES)])
    columns: dict[tuple[int, Role], str] = {}
    # "HandLeftState" is also the SDK's name for an open or closed hand, so "TrackingState" has the last word.
    for name in sorted(table.columns(*AXES, Role.STATE), key=lambda name: "track" in squash(name)):
        role, joint = meaning(name)
        if joint not in places:
            continue
        if role in AXES and (other := columns.get((places[joint], role))):
            raise CuedIdError(f"columns {other!r} and {name!r} name the same coordinate. Rename or remove one.")
        columns[places[joint], role] = name
    stated = {place for place, role in columns if role == Role.STATE}
    poses = Poses.empty("wide", layout, table)
    for place in set(places.values()):
        for axis, role in enumerate(AXES):
            if (place, role) not in columns:
                raise CuedIdError(f"{Joint(place).name.lower()} has no column for {role}. Each joint needs x, y and z.")
            poses.joints[:, place, axis] = table.numbers(columns[place, role])
        # Where only the hands have a plain "state", it says whether they are open or closed.
        if place in stated and (stated - _HANDS or "track" in squash(columns[place, Role.STATE])):
            poses.states[:, place] = table.states(columns[place, Role.STATE])
    unknown = [name for name in table.columns(Role.OTHER) if squash(name).endswith("z")]
    if unknown:
        table.notes.append(f"Columns that name no Kinect joint were left out, such as {unknown[0]!r}.")
    return poses


def _read_long(table: Table, label_columns: list[str]) -> Poses:
    layout, places = _place_rows(table)
    known = np.flatnonzero(places >= 0)
    groups = group_rows(table.cells, label_columns)[known]
    order = known[np.argsort(groups, kind="stable")]
    if not np.array_equal(order, np.arange(len(places))):
        table.cells, places, groups = table.cells.iloc[order], places[order], np.sort(groups)

    frames = _frames_by_turn(places, groups)
    if frames is None:
        frames = _frames_by_clock(table, places, groups)
    points = np.column_stack([table.numbers(_only_column(table, role)) for role in AXES])
    states = [table.states(name) for name in table.columns(Role.STATE)[:1]]
    table.cells = table.cells.iloc[np.unique(frames, return_index=True)[1]]
    poses = Poses.empty("long", layout, table)
    poses.joints[frames, places] = points
    poses.states[frames, places] = states[0] if states else Tracking.TRACKED
    return poses


def _only_column(table: Table, role: Role) -> str:
    names = table.columns(role)
    if len(names) != 1:
        raise CuedIdError(f"a table with a row a joint needs one column for {role}, and this has {len(names)}.")
    return names[0]


def _place_rows(table: Table) -> tuple[Layout, np.ndarray]:
    """Each row's place in the layout, or -1 if it names no joint."""
    candidates = table.naming_joints() + table.columns(Role.JOINT)
    if not candidates:
        raise CuedIdError("no column names the joints. Use names such as HandLeft_X, or a column called joint.")
    codes, cells = pd.factorize(table.cells[candidates[0]])
    names = [joint_name(cell) for cell in cells]
    layout, known = _place(table, names)
    if not known:
        raise CuedIdError(f"column {candidates[0]!r} names no Kinect joint. Expected names such as HandLeft.")
    places = np.array([known.get(name, -1) for name in [*names, ""]])[codes]
    if (strays := np.flatnonzero(places < 0)).size:
        line, cell = table.cells.index[strays[0]], str(table.cells[candidates[0]].iloc[strays[0]])
        table.notes.append(
            f"Rows that name no Kinect joint were left out: {len(strays)}, first {cell!r} in line {line}."
        )
    return layout, places


def _frames_by_turn(places: np.ndarray, groups: np.ndarray) -> np.ndarray | None:
    """Each row's frame, if every group lists the same joints in the same order over and over."""
    turn = pd.unique(places)
    position = (np.arange(len(places)) - np.searchsorted(groups, groups)) % len(turn)
    return np.cumsum(position == 0) - 1 if np.array_equal(turn[position], places) else None


def _frames_by_clock(table: Table, places: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row's frame, by its frame number or time."""
    clocks = table.columns(Role.FRAME) or table.columns(Role.TIME) or table.unnamed()
    lines = table.cells.index
    if not clocks:
        turn = pd.unique(places)
        line = lines[np.argmax(np.resize(turn, len(places)) != places)]
        raise CuedIdError(
            f"the joints fall out of their order at line {line}, and nothing says where a frame begins. "
            "Give every frame the same joints, or add a column called frame or time."
        )
    keys = table.cells[clocks].assign(group=groups)
    frames = group_rows(keys, ["group", *clocks])
    if np.count_nonzero(np.diff(frames)) > len(frames) / 2:  # sorted by joint, so the rows do not give the order
        frames = keys.groupby(["group", *clocks], dropna=False, observed=True).ngroup().to_numpy()
    repeated = pd.Index(frames * len(Joint) + places).duplicated()
    if repeated.any():
        raise CuedIdError(
            f"line {lines[repeated.argmax()]} gives {Joint(places[repeated.argmax()]).name.lower()} a second time in "
            "one frame. If the file holds several bodies, name the column that tells them apart with --body-column."
        )
    return frames


def _place(table: Table, names: list[str]) -> tuple[Layout, dict[str, int]]:
    layout, places = place_joints(names)
    if places.get("1") == 1 and "0" not in places:
        table.notes.append("Joint 1 is taken to be SpineMid, as the SDK counts from 0. If it is not, name the joints.")
    return layout, places
