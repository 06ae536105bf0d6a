"""Naming the columns of a table that has no header."""

import re

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import LAYOUTS, Layout
from cuedid_game.storage.tables.cells import Table, is_number
from cuedid_game.storage.tables.names import JOINT_NAMES, joint_name

MAX_OTHER_COLUMNS = 4
_MEMBERS = ("x", "y", "z", "state")
_TRACKING_ID = re.compile(r"7205759\d{10}")  # the SDK counts up from 2**56


def name_columns(table: Table) -> None:
    """Give the columns the names that a header would: by the joints named in the rows, or in the SDK's order."""
    sample = Table(table.cells.iloc[:: len(table.cells) // 200 + 1], decimal=table.decimal)
    typical = {name: next(iter(column.dropna().astype(str)), "") for name, column in sample.cells.items()}
    names = _by_joint_names(sample, typical) or _in_sdk_order(sample, typical, table.notes)
    ids = [name for name, cell in typical.items() if _TRACKING_ID.fullmatch(cell)]
    table.cells = table.cells.rename(columns=names | dict.fromkeys(ids[:1], "tracking id"))


def _by_joint_names(sample: Table, typical: dict[str, str]) -> dict[str, str]:
    """Each joint's name is followed by its x, y and z, with its state before or after them."""
    columns = list(typical)
    starts = [place for place, cell in enumerate(typical.values()) if joint_name(cell) in JOINT_NAMES]
    names = {columns[starts[0]]: "joint"} if len(starts) == 1 else {}
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        joint = typical[columns[start]] if len(starts) > 1 else ""
        group = [name for name in columns[start + 1 : end] if typical[name]][: len(_MEMBERS)]
        states = [name for name in group if len(group) == len(_MEMBERS) and _holds_states(sample, name)][-1:]
        axes = [name for name in group if name not in states]
        names |= {name: f"{joint} {axis}" for name, axis in zip(axes, "xyz", strict=False)}
        names |= dict.fromkeys(states, f"{joint} state")
    return names if len(set(names.values())) == len(names) else {}


def _holds_states(sample: Table, name: str) -> bool:
    try:
        return bool(sample.states(name).max() > 1) or not pd.api.types.is_numeric_dtype(sample.cells[name])
    except CuedIdError:
        return False


def _in_sdk_order(sample: Table, typical: dict[str, str], notes: list[str]) -> dict[str, str]:
    columns = list(typical)
    for layout in LAYOUTS.values():
        for stride in (3, 4):
            size = layout.n_joints * stride
            if 0 <= len(columns) - size <= MAX_OTHER_COLUMNS:
                values = np.column_stack([_rough_numbers(sample, name, typical[name]) for name in columns])
                offsets = range(len(columns) - size + 1)
                first = min(offsets, key=lambda at: _misfit(values[:, at : at + size], layout))
                notes.append(f"Columns {first + 1} to {first + size} are taken to be in the SDK's joint order.")
                fourth = values[:, first + 3 : first + size : 4]
                # Some recorders put a confidence or a flag, from 0 to 1, where others put the state.
                members = _MEMBERS if stride == 4 and np.nanmax(fourth, initial=0) != 1 else _MEMBERS[:3]
                return {
                    columns[first + joint * stride + place]: f"joint {joint} {member}"
                    for joint in range(layout.n_joints)
                    for place, member in enumerate(members)
                }
    raise CuedIdError(
        f"it names no joints, and its {len(columns)} columns are not 20 or 25 joints of x, y, z (and a state) with "
        f"up to {MAX_OTHER_COLUMNS} more. Add a header with names such as HandLeft_X, or with joint, x, y and z."
    )


def _rough_numbers(sample: Table, name: str, typical: str) -> np.ndarray:
    """A column's numbers; infinite for one of text, which fits nowhere."""
    try:
        return sample.numbers(name)
    except CuedIdError:
        return np.full(len(sample.cells), np.nan if is_number(typical) or _holds_states(sample, name) else np.inf)


def _misfit(values: np.ndarray, layout: Layout) -> tuple[int, int, float]:
    """How unlike a body these columns are. Out of step by a column, they hold text, odd states or a long bone."""
    joints = values.reshape(len(values), layout.n_joints, -1)
    odd_states = ((joints[..., 3:] < 0) | (joints[..., 3:] > 2)).sum()
    parents, children = np.transpose(layout.bones)
    with np.errstate(invalid="ignore"):
        bones = np.abs(joints[:, parents, :3] - joints[:, children, :3])
    longest = pd.DataFrame(bones.reshape(len(values), -1)).mean().max()
    return int(np.isinf(values).all(axis=0).sum()), int(odd_states) // len(values), float(longest)
