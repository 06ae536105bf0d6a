"""Naming the columns of a table that has no header."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import LAYOUTS, Layout
from cuedid_game.storage.tables.cells import Table, bounded, to_number, to_state
from cuedid_game.storage.tables.names import JOINT_NAMES, joint_name

MAX_OTHER_COLUMNS = 4
SAMPLE_ROWS = 50

_MEMBERS = ("x", "y", "z", "state")
_TRACKING_ID = re.compile(r"7205759\d{10}")  # the SDK counts up from 2**56


def name_columns(table: Table) -> None:
    """Give the columns the names that a header would: by the joints named in the rows, or in the SDK's order."""
    sample = table.cells.iloc[:: len(table.cells) // SAMPLE_ROWS + 1]
    texts = {name: list(map(str, sample[name].dropna())) for name in sample.select_dtypes(exclude="number")}
    names = _by_joint_names(sample, texts) or _in_sdk_order(sample, table)
    ids = [name for name, cells in texts.items() if any(map(_TRACKING_ID.fullmatch, cells))]
    table.cells = table.cells.rename(columns=names | dict.fromkeys(ids[:1], "tracking id"))


def _by_joint_names(sample: pd.DataFrame, texts: dict[str, list[str]]) -> dict[str, str]:
    """Each joint's name is followed by its x, y and z, with its state before or after them."""
    columns = list(sample.dropna(axis=1, how="all"))
    joints = {name: next((j for j in map(joint_name, cells) if j in JOINT_NAMES), "") for name, cells in texts.items()}
    starts = [place for place, name in enumerate(columns) if joints.get(name)]
    names = {columns[starts[0]]: "joint"} if len(starts) == 1 else {}
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        prefix = f"{joints[columns[start]]} " if len(starts) > 1 else ""
        group = columns[start + 1 : end][: len(_MEMBERS)]
        states = [name for name in group if len(group) == len(_MEMBERS) and _holds_states(sample[name])][-1:]
        axes = [name for name in group if name not in states]
        names |= {name: prefix + axis for name, axis in zip(axes, "xyz", strict=False)}
        names |= dict.fromkeys(states, prefix + "state")
    return names if len(set(names.values())) == len(names) else {}


def _holds_states(column: pd.Series) -> bool:
    """Words, or numbers up to 2. Those that stop at 1 are a confidence or a flag."""
    try:
        return max(map(to_state, column.dropna())) > 1 or not pd.api.types.is_numeric_dtype(column)
    except ValueError:
        return False


def _in_sdk_order(sample: pd.DataFrame, table: Table) -> dict[str, str]:
    columns = list(sample)
    sizes = {layout.n_joints * stride: (layout, stride) for layout in LAYOUTS.values() for stride in (3, 4)}
    size = next((size for size in sizes if 0 <= len(columns) - size <= MAX_OTHER_COLUMNS), None)
    if size is None:
        raise CuedIdError(
            f"it names no joints, and its {len(columns)} columns are not 20 or 25 joints of x, y, z (and a state) with "
            f"up to {MAX_OTHER_COLUMNS} more. Add a header with names such as HandLeft_X, or with joint, x, y and z."
        )
    layout, stride = sizes[size]
    values = np.array([[_rough_number(cell, table.decimal) for cell in row] for row in sample.to_numpy(object)])
    values = bounded(values)
    first = min(range(len(columns) - size + 1), key=lambda at: _misfit(values[:, at : at + size], layout))
    table.notes.append(f"Columns {first + 1} to {first + size} are taken to be in the SDK's joint order.")
    has_states = stride == 4 and (values[:, first + 3 : first + size : 4] > 1).any()  # and not confidences
    return {
        columns[first + joint * stride + place]: f"joint {joint} {member}"
        for joint in range(layout.n_joints)
        for place, member in enumerate(_MEMBERS if has_states else _MEMBERS[:3])
    }


def _rough_number(cell: object, decimal: str) -> float:
    """A cell's number or state; infinite for other text."""
    with suppress(ValueError):
        return to_number(cell, decimal)
    with suppress(ValueError):
        return to_state(cell)
    return np.inf


def _misfit(values: np.ndarray, layout: Layout) -> tuple[int, int, float]:
    """How unlike a body these columns are. Out of step by a column, they hold text, odd states or a long bone."""
    joints = np.where(np.isinf(values), np.nan, values).reshape(len(values), layout.n_joints, -1)
    odd_states = ((joints[..., 3:] < 0) | (joints[..., 3:] > 2)).sum()
    parents, children = np.transpose(layout.bones)
    bones = np.abs(joints[:, parents, :3] - joints[:, children, :3])
    longest = pd.DataFrame(bones.reshape(len(values), -1)).mean().max()
    return int(np.isinf(values).all(axis=0).sum()), int(odd_states) // len(values), float(longest)
