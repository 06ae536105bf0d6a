"""Serialised SDK bodies as a wide table."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

import pandas as pd
from pydantic_core import from_json

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.tables.cells import Form, Table
from cuedid_game.storage.tables.names import Role, meaning

_OPENING = re.compile(r'^[\s\[]*\{\s*"', re.MULTILINE)
_REMARK = re.compile(r"\s*($|//|#|```)")
_BATCH = 2000


def is_json(head: list[str]) -> bool:
    return _OPENING.search("\n".join(head)) is not None


def read_json(file: TextIO) -> Table:
    """Read JSON lines or one JSON document. A body may stand alone, or in a list within its frame."""
    notes: list[str] = []
    rows = (row for line, value in _values(file, notes) for row in _rows(value, {}, line))
    batches = []
    while batch := list(islice(rows, _BATCH)):
        batches.append(_tabulate(batch))
    if not batches:
        raise CuedIdError("its JSON holds no bodies. Expected one SDK Body, with its Joints, on each line.")
    return Table(pd.concat(batches), Form.JSON, notes=notes)


def _values(file: TextIO, notes: list[str]) -> Iterator[tuple[int, Any]]:
    file.seek(0)
    lines = ((number, line) for number, line in enumerate(file, start=1) if not _REMARK.match(line))
    first, opening = next((pair for pair in lines if pair[1].lstrip().startswith(("{", "["))), (1, ""))
    if not opening.rstrip(", \n").endswith(("}", "]")):
        file.seek(0)
        yield first, _parse(file.read(), "it")
        return
    for number, line in chain([(first, opening)], lines):
        try:
            yield number, _parse(line.rstrip(", \n"), f"line {number}")
        except CuedIdError:
            if next(lines, None):
                raise
            notes.append(f"Line {number} is not a whole row, and was left out.")


def _parse(text: str, place: str) -> Any:
    try:
        return from_json(text)  # three times as fast as the standard library's parser
    except ValueError as error:
        raise CuedIdError(f"{place} is not valid JSON ({error}). Correct it, or export the file again.") from error


_Row = tuple[int, dict[str, Any], tuple[str, ...], list[Any]]
"""A body's line, its plain members, the names of its joints, and x, y, z and state for each."""


def _rows(value: Any, inherited: dict[str, Any], line: int) -> Iterator[_Row]:
    if isinstance(value, list):
        for item in value:
            yield from _rows(item, inherited, line)
    elif isinstance(value, dict):
        nested = {key.lower(): member for key, member in value.items() if isinstance(member, list | dict)}
        plain = inherited | {key: member for key, member in value.items() if key.lower() not in nested}
        if "joints" in nested:
            yield line, plain, *_joints(nested["joints"], line)
        elif any(meaning(key).role == Role.X for key in plain):
            yield line, plain, (), []
        else:
            yield from _rows(list(nested.values()), plain, line)


def _joints(joints: Any, line: int) -> tuple[tuple[str, ...], list[Any]]:
    try:
        if isinstance(joints, list):
            joints = {str(_lower(joint).get("jointtype", place)): joint for place, joint in enumerate(joints)}
        return tuple(joints), list(chain.from_iterable(map(_joint, joints.values())))
    except (KeyError, TypeError, AttributeError):
        raise CuedIdError(f"line {line} has a joint without a Position of X, Y and Z.") from None


def _joint(joint: dict[str, Any]) -> Iterable[Any]:
    try:
        position = joint["Position"]
        return position["X"], position["Y"], position["Z"], joint["TrackingState"]
    except KeyError:
        joint = _lower(joint)
        position = _lower(joint.get("position", joint))
        return position["x"], position["y"], position["z"], joint.get("trackingstate")


def _lower(members: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): member for key, member in members.items()}


def _tabulate(rows: list[_Row]) -> pd.DataFrame:
    lines, plain, names, values = zip(*rows, strict=True)
    parts = []
    for joints in set(names):
        places = [place for place, others in enumerate(names) if others == joints]
        columns = [f"{joint}.{member}" for joint in joints for member in ("X", "Y", "Z", "TrackingState")]
        part = pd.DataFrame([values[place] for place in places], index=places, columns=columns)
        # Anything but a number is left as text, for `Table` to read or refuse.
        parts.append(part.astype(dict.fromkeys(part.select_dtypes(exclude="number"), "string")))
    # As objects, so that a missing tracking id does not turn the others into floats.
    members = pd.DataFrame(list(plain), dtype=object)
    cells = pd.concat([members, pd.concat(parts).sort_index()], axis=1)
    return cells.loc[:, ~cells.columns.duplicated()].set_axis(list(lines))
