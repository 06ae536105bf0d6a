"""From the rows of a wide or a long table to one pose a row, with each tracker's joints in a Kinect's places."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import KINECT_V1, KINECT_V2, Joint, Layout, Tracking
from cuedid_game.storage.people import name_key
from cuedid_game.storage.tables import columns
from cuedid_game.storage.tables.columns import AXES, LABELS, Meaning, Role, Sheet, joint_name, meaning, squash
from cuedid_game.storage.tables.formats import PICTURE
from cuedid_game.storage.tables.options import ReadOptions
from cuedid_game.storage.tables.text import HEADED, HEADERLESS

MAX_POSES = 2_000_000  # over 18 hours of one body
MAX_CELLS = 200_000_000
MAX_OTHER_COLUMNS = 4
GROUPS = ("xyz", "xyzs", "nxyz", "xyzqqqq", "xyzqqqqs", "xyzsqqqq")
"""What unnamed columns may hold for each joint: its position, state or confidence, number and quaternion."""


class Tracker(NamedTuple):
    """A tracker's joints in its own order, the names that give it away, and its axes in terms of a Kinect's."""

    layout: Layout
    order: list[str]
    telling: str = ""
    axes: str = "x,y,z"
    renamed: tuple[tuple[str, str], ...] = ()

    def place(self, name: str) -> int:
        """Where a joint goes in the layout, or -1 if it has no place there."""
        name = dict(self.renamed).get(name) or _SYNONYMS.get(name, name)
        return Joint.__members__.get(name.upper(), -1)


def _sides(parts: str) -> list[str]:
    return [f"{part}_{side}" for side in ("left", "right") for part in parts.split()]


_UNKNOWN_Z = "(?!.*(orient|rot|q|proj)).*z"
_KINECT = [joint.name.lower() for joint in Joint]
_SYNONYMS = {"pelvis": "spine_base", "hip_center": "spine_base", "shoulder_center": "neck"}
_SYNONYMS |= {"spine_chest": "spine_shoulder"} | dict.fromkeys(("spine", "torso", "spine_navel"), "spine_mid")
_AZURE = ["pelvis", "spine_navel", "spine_chest", "neck", *_sides("clavicle shoulder elbow wrist hand hand_tip thumb")]
_AZURE += [*_sides("hip knee ankle foot"), "head", "nose", *_sides("eye ear")]
_OPENNI = ["head", "neck", "torso", *_sides("shoulder elbow hand"), *_sides("hip knee foot")]
_ENDS = tuple(zip(_sides("hand foot"), _sides("wrist ankle"), strict=True))  # OpenNI's limbs end there
TRACKERS = {
    "azure": Tracker(KINECT_V2, _AZURE, "spine_navel spine_chest", "-x,-y,z"),
    "openni": Tracker(KINECT_V1, _OPENNI, "torso", renamed=_ENDS),
    "kinect-v1": Tracker(KINECT_V1, _KINECT[:20], "hip_center shoulder_center spine"),
    "kinect-v2": Tracker(KINECT_V2, _KINECT),
}


@dataclass
class Poses:
    """``joints`` (poses, joints, 3) in the file's unit, ``states`` (poses, joints), and each pose's other cells."""

    shape: str
    tracker: Tracker
    joints: np.ndarray
    states: np.ndarray
    table: Sheet


def read_poses(tables: Iterator[Sheet], options: ReadOptions) -> Poses:
    """The first block of rows settles what the columns hold. Of each block, only arrays and labels are kept."""
    tables = (table for table in tables if len(table.cells))
    if (first := next(tables, None)) is None:
        raise CuedIdError("it has no whole row of values.")
    _settle_columns(first, options)
    names = {first.meaning(name).joint for name in first.columns(*AXES)} - {""}
    tracker, places = _place(first, names, options) if names else (TRACKERS["kinect-v2"], {"": 0})
    n_joints, kept = tracker.layout.n_joints if names else 1, _kept_columns(first)
    # A bytearray grows in place, where joining arrays would hold the positions twice.
    points, states, others, n_cells = bytearray(), bytearray(), [], 0
    for table in chain([first], tables):
        table.stated, n_cells = first.stated, n_cells + table.cells.size
        if n_cells > MAX_CELLS or (names and len(states) > MAX_POSES * n_joints):
            raise CuedIdError(f"it has over {MAX_POSES:,} frames or {MAX_CELLS:,} cells. Split it into parts.")
        block = _read_points(table, places, n_joints)
        points += block[0].tobytes()
        states += block[1].tobytes()
        others.append({name: _compact(column) for name, column in table.cells.reindex(columns=kept).items()})
        others[-1][""] = table.cells.index
    first.cells = _join(others)
    for name in first.columns(*LABELS):
        first.cells[name] = as_labels(first.cells[name])
    joints = np.frombuffer(points).reshape(-1, n_joints, 3)
    poses = Poses("wide", tracker, joints, np.frombuffer(states, np.uint8).reshape(-1, n_joints), first)
    return poses if names else _from_long(poses, options)


def as_labels(column: pd.Series) -> pd.Categorical:
    """Cells as text. Those that differ only in case, spacing or a spreadsheet's ".0" get the same label."""
    codes, cells = pd.factorize(column)
    spellings: dict[str, str] = {}
    texts = [columns.as_label(cell) for cell in [*cells, ""]]
    return pd.Categorical([spellings.setdefault(name_key(text), text) for text in texts])[codes]


def _settle_columns(table: Sheet, options: ReadOptions) -> None:
    sample = table.cells.iloc[:: len(table.cells) // 50 + 1]
    head = table.cells.head(40).select_dtypes(exclude="number")
    texts = {name: [str(cell) for cell in head[name].dropna().unique()] for name in head}
    naming = {name: joint for name in texts for cell in texts[name] if (joint := joint_name(cell))[:1].isalpha()}
    if options.header:
        table.stated = _from_header(options.header, list(table.cells))
    elif table.form == HEADERLESS and naming:
        table.stated = _by_joint_names(sample, naming)
    elif naming and not any(table.meaning(name).joint for name in table.columns(Role.X)):
        table.state("joint", max(naming, key=lambda name: len(texts[name])))
    for name, what in [(options.time_column, "time"), (options.body_column, "body"), *(options.columns or {}).items()]:
        if name:
            table.state(what, name)
    if not table.columns(Role.X):
        table.stated = _in_known_order(sample, table, options) | table.stated
    if table.form == HEADERLESS and not options.header:
        ids = [name for name in texts if any(re.fullmatch(r"7205759\d{10}", cell) for cell in texts[name])]
        table.stated = dict.fromkeys(ids[:1], Meaning(Role.BODY)) | table.stated  # the SDK counts up from 2**56
    if not table.columns(Role.Z):
        raise CuedIdError(PICTURE)
    if (rated := table.columns(Role.CONFIDENCE)) and not table.columns(Role.STATE) and _holds_states(sample[rated]):
        table.stated |= {name: Meaning(Role.STATE, table.meaning(name).joint) for name in rated}


def _trackers(options: ReadOptions) -> list[Tracker]:
    """Those that the user's word leaves possible."""
    if not options.joints or options.joints.lower() in TRACKERS:
        return [TRACKERS[options.joints.lower()]] if options.joints else list(TRACKERS.values())
    order = [joint_name(name) for name in options.joints.split(",")]
    for name, joint in zip(options.joints.split(","), order, strict=True):
        if name.strip() != "-" and not joint[:1].isalpha():
            raise CuedIdError(f"--joints has {name!r}. Give {', '.join(TRACKERS)}, or names such as Head,Neck,-.")
    return [_by_names(set(order))._replace(order=order)]


def _by_names(names: set[str]) -> Tracker:
    for tracker in TRACKERS.values():
        has_room = all(tracker.place(name) < tracker.layout.n_joints for name in names)
        if names & set(tracker.telling.split()) and has_room and not names & {new for _, new in tracker.renamed}:
            return tracker
    return TRACKERS["kinect-v2"]


def _place(table: Sheet, names: set[str], options: ReadOptions) -> tuple[Tracker, dict[str, int]]:
    """The tracker that these results of `joint_name` belong to, and the place of each name that has one."""
    numbers = {int(name) for name in names if name.isdigit()}
    first = min(min(numbers, default=0), 1)
    possible = _trackers(options)
    whole = [tracker for tracker in possible if numbers == set(range(first, first + len(tracker.order)))]
    tracker = whole[0] if whole else possible[0] if options.joints else _by_names(names)
    if not options.joints and (len(numbers) == 33 or ("nose" in names and not names & {*_SYNONYMS, "spine_base"})):
        raise CuedIdError(PICTURE)
    is_listed = table.form != HEADED and len(numbers) > 1  # only a header may pick a few joints by their numbers
    if not whole and (max(numbers, default=0) >= len(tracker.order) or (is_listed and not options.joints)):
        raise CuedIdError(f"its {len(numbers)} numbered joints are no known tracker's. Name them with --joints.")
    if numbers and not whole:
        table.notes.append("Joint 1 is taken to be the second, as the SDK counts from 0. See --joints.")
    numbered = {str(number): name for number, name in enumerate(tracker.order, start=first if whole else 0)}
    places = {name: tracker.place(name) for name in columns.JOINT_NAMES.values()}
    places |= {number: tracker.place(name) for number, name in numbered.items()}
    return tracker, {name: place for name, place in places.items() if 0 <= place < tracker.layout.n_joints}


def _from_header(header: str, names: list[str]) -> dict[str, Meaning]:
    """The meanings in a header such as "time,[x,y,z,-]", whose brackets stand for all the joints."""
    before, group, after = ([cell for cell in part.split(",") if cell] for part in re.split(r"[][]", header + "[]")[:3])
    n_joints = (len(names) - len(before) - len(after)) // len(group) if group else 0
    meanings = [*map(meaning, before)]
    meanings += [Meaning(meaning(cell).role, str(joint)) for joint in range(n_joints) for cell in group]
    meanings += map(meaning, after)
    if not 0 <= len(names) - len(meanings) <= 1:  # a separator at the end of each line makes one more
        raise CuedIdError(f"--header names {len(meanings)} columns, and the file has {len(names)}.")
    return dict(zip(names, [*meanings, Meaning(Role.OTHER)], strict=False))


def _by_joint_names(sample: pd.DataFrame, naming: dict[str, str]) -> dict[str, Meaning]:
    """Each joint's name is followed by its x, y and z, with its state before or after them."""
    names = list(sample.dropna(axis=1, how="all"))
    stated = dict.fromkeys(naming, Meaning(Role.JOINT)) if len(naming) == 1 else {}
    for name in (name for name in names if name in naming):
        joint = naming[name] if len(naming) > 1 else ""
        group = [other for other in names[names.index(name) + 1 :][:4] if other not in naming]
        states = [other for other in group if len(group) == 4 and _holds_states(sample[[other]])][-1:]
        axes = zip((other for other in group if other not in states), AXES, strict=False)
        stated |= {other: Meaning(role, joint) for other, role in [*axes, *((state, Role.STATE) for state in states)]}
    return stated


def _holds_states(cells: pd.DataFrame) -> bool:
    """Words, or whole numbers up to 3. Those that stop at 1 are a probability or a flag."""
    values = [cell for cell in pd.unique(cells.to_numpy(object).ravel()) if not pd.isna(cell)]
    with suppress(ValueError):
        return max(map(columns.to_state, values)) > 1 or isinstance(values[0], str)
    return False


def _in_known_order(sample: pd.DataFrame, table: Sheet, options: ReadOptions) -> dict[str, Meaning]:
    """The tracker, group of values and first column that make the most of a body of unnamed columns."""
    names = [name for name in sample if table.meaning(name).role == Role.OTHER]
    values = np.array([[_rough_number(cell, table.decimal) for cell in row] for row in sample[names].to_numpy(object)])
    readings = [
        (_misfit(values[:, first : first + size], tracker, group), first, size, tracker, group)
        for tracker in _trackers(options)
        for group in GROUPS
        if 0 <= len(names) - (size := len(tracker.order) * len(group)) <= MAX_OTHER_COLUMNS
        for first in range(len(names) - size + 1)
    ]
    if len(names) - 33 * 4 in range(MAX_OTHER_COLUMNS):
        raise CuedIdError(PICTURE)
    if not readings:
        raise CuedIdError(
            f"it names no joints, and its {len(sample.columns)} columns are not 20 or 25 joints (or 15 or 32) in a "
            "known form. Say what they hold with --header and --joints, or add a header with names such as HandLeft_X."
        )
    _, first, size, tracker, group = min(readings, key=lambda reading: reading[0])
    names = names[first : first + size]
    table.notes.append(f"The {size} columns from {names[0]} on are taken to be {len(tracker.order)} joints in order.")
    roles = [Role.CONFIDENCE if code == "s" else meaning(code).role for code in group]
    return {name: Meaning(roles[at % len(group)], str(at // len(group))) for at, name in enumerate(names)}


def _rough_number(cell: object, decimal: str) -> float:
    """A cell's number or state; infinite for other text."""
    with suppress(ValueError):
        return min(columns.to_number(cell, decimal), columns.LARGEST_NUMBER)
    with suppress(ValueError):
        return columns.to_state(cell)
    return np.inf


def _misfit(values: np.ndarray, tracker: Tracker, group: str) -> tuple[int, int, float]:
    """How unlike a body these columns are. Out of step by a column, they hold text, odd extras or a long bone."""
    joints = np.where(np.abs(values) > columns.LARGEST_NUMBER, np.nan, values).reshape(len(values), -1, len(group))
    ranges = {"s": (0, 3), "q": (-1.01, 1.01), "n": np.arange(len(tracker.order)) + np.array([[0], [1]])}
    extras = [(joints[..., at], *ranges[code]) for at, code in enumerate(group) if code in ranges]
    n_odd = sum(int(((extra < low) | (extra > high)).sum()) for extra, low, high in extras)
    placed = np.full((len(values), len(Joint) + 1, 3), np.nan)
    placed[:, [tracker.place(name) for name in tracker.order]] = joints[..., group.index("x") : group.index("z") + 1]
    parents, children = np.transpose(tracker.layout.bones)
    bones = pd.DataFrame(np.abs(placed[:, parents] - placed[:, children]).reshape(len(values), -1))
    return int(np.isinf(values).all(axis=0).sum()), n_odd // len(values), float(bones.mean().max())


def _kept_columns(table: Sheet) -> list[str]:
    """Those that may be a label or a clock. A joint's further values and other measurements are neither."""
    names = list(table.cells)
    if unknown := [name for name in table.columns(Role.OTHER) if re.fullmatch(_UNKNOWN_Z, squash(name))]:
        table.notes.append(f"Columns that name no Kinect joint were left out, such as {unknown[0]!r}.")

    def is_kept(name: str) -> bool:
        role, joint = table.meaning(name)
        if joint or role != Role.OTHER:
            return not joint and role not in (*AXES, Role.STATE, Role.CONFIDENCE)
        if name.startswith("column "):
            return table.form == HEADERLESS and name in names[:3] + names[-3:]
        is_steady = table.cells[name].ne(table.cells[name].shift()).mean() < 1 / 3 or table.cells[name].isna().all()
        return is_steady and not re.search("orient|" + "|".join(columns.JOINT_NAMES), squash(name))

    return list(filter(is_kept, names))


def _read_points(table: Sheet, places: dict[str, int], n_joints: int) -> tuple[np.ndarray, np.ndarray]:
    found: dict[tuple[int, Role], str] = {}
    # "HandLeftState" is also the SDK's name for an open or closed hand, so "TrackingState" has the last word.
    for name in sorted(table.columns(*AXES, Role.STATE), key=lambda name: "track" in squash(name)):
        role, joint = table.meaning(name)
        if joint in places and role in AXES and (other := found.get((places[joint], role))):
            raise CuedIdError(f"columns {other!r} and {name!r} name the same coordinate. Rename or remove one.")
        if joint in places:
            found[places[joint], role] = name
    points = np.full((len(table.cells), n_joints, 3), np.nan)
    states = np.full(points.shape[:2], Tracking.TRACKED, np.uint8)
    # Where only the hands have a plain "state", it says whether they are open or closed.
    only_hands = {place for place, role in found if role == Role.STATE} <= {Joint.HAND_LEFT, Joint.HAND_RIGHT}
    for place in sorted({place for place, role in found if role in AXES}):
        for axis, role in enumerate(AXES):
            if (place, role) not in found:
                raise CuedIdError(f"{_KINECT[place]} has no column for {role}. Each joint needs x, y and z.")
            points[:, place, axis] = table.numbers(found[place, role])
        if (name := found.get((place, Role.STATE), "")) and (not only_hands or "track" in squash(name)):
            states[:, place] = table.states(name)
    if (infinite := np.isinf(points).any(axis=(1, 2))).any() and not any("Infinite" in note for note in table.notes):
        table.notes.append(f"Infinite positions count as not seen, first in line {table.line(infinite)}.")
    # Recorders write a joint that they did not see as NaN, infinity or thrice one number, such as 0 or -9999.
    x, y, z = np.moveaxis(points, 2, 0)
    seen = np.isfinite(x) & np.isfinite(y) & np.isfinite(z) & ((x != y) | (y != z)) & (states != Tracking.UNSEEN)
    points[~seen], states[~seen] = np.nan, Tracking.UNSEEN
    return points, states


def _compact(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        return pd.to_numeric(column, downcast="integer").copy()
    codes, cells = pd.factorize(column)
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(list(cells), dtype=object)))


def _join(blocks: list[dict[str, pd.Series]]) -> pd.DataFrame:
    def joined(parts: list[pd.Series]) -> Iterable[object]:
        if all(part.dtype == "category" for part in parts):
            return pd.api.types.union_categoricals(parts)
        return pd.concat(parts).to_numpy()

    first, *lines = [block.pop("") for block in blocks]
    cells = {name: joined([block.pop(name) for block in blocks]) for name in list(blocks[0])}
    return pd.DataFrame(cells, first.append(lines), copy=False)


def _from_long(rows: Poses, options: ReadOptions) -> Poses:
    """Poses from rows that hold one joint each."""
    table = rows.table
    if not table.columns(Role.JOINT):
        if not options.joints:
            raise CuedIdError("no column names the joints. Add one called joint, or give their order with --joints.")
        table.cells["joint"] = np.arange(len(table.cells)) % len(_trackers(options)[0].order)
    column = table.cells.pop(table.columns(Role.JOINT)[0]).astype("category")
    names = [joint_name(str(cell)) for cell in column.cat.categories]
    tracker, known = _place(table, set(names) - {""}, options)
    places = np.array([known.get(name, -1) for name in [*names, ""]], np.int8)[column.cat.codes]
    if places.max() < 0:
        raise CuedIdError(f"column {column.name!r} names no Kinect joint. Expected names such as HandLeft.")
    if (strays := np.array([not name for name in [*names, ""]])[column.cat.codes]).any():
        first = f"{str(column.iloc[strays.argmax()])!r} in line {table.line(strays)}"
        table.notes.append(f"Rows that name no Kinect joint were left out: {strays.sum()}, first {first}.")
    points, states, n_joints = rows.joints[:, 0], rows.states[:, 0], tracker.layout.n_joints
    if places.min() < 0:
        table.cells, points, states, places = (part[places >= 0] for part in (table.cells, points, states, places))

    turn = pd.unique(places)
    if _takes_turns(table, places, turn):
        table.cells = table.cells.iloc[:: len(turn)].copy()
        if np.array_equal(turn, np.arange(n_joints)) and not len(places) % n_joints:
            return Poses("long", tracker, points.reshape(-1, n_joints, 3), states.reshape(-1, n_joints), table)
        frames = np.arange(len(places), dtype=np.int32) // len(turn)
    else:
        frames = _find_frames(table, places, turn)
        table.cells = table.cells.iloc[np.unique(frames, return_index=True)[1]]
    if len(table.cells) > MAX_POSES:
        raise CuedIdError(f"it has more frames than the limit of {MAX_POSES:,}. Split it into parts.")
    size = (len(table.cells), n_joints)
    poses = Poses("long", tracker, np.full((*size, 3), np.nan), np.zeros(size, np.uint8), table)
    poses.joints[frames, places], poses.states[frames, places] = points, states
    return poses


def _takes_turns(table: Sheet, places: np.ndarray, turn: np.ndarray) -> bool:
    """Whether the rows list the same joints in the same order over and over, each time under one set of labels."""
    labels = (table.cells[name].cat.codes.to_numpy() for name in table.columns(*LABELS))
    changes = (np.flatnonzero(np.diff(codes)) + 1 for codes in labels)
    return np.array_equal(np.resize(turn, len(places)), places) and not any((at % len(turn)).any() for at in changes)


def _find_frames(table: Sheet, places: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """Each row's frame, by its frame number or time."""
    labels = table.columns(*LABELS, Role.DATE)
    clocks = table.columns(Role.FRAME) or table.columns(Role.TIME) or table.columns(Role.OTHER)
    if not clocks:
        line = table.line(np.resize(turn, len(places)) != places)
        raise CuedIdError(
            f"the joints fall out of their order at line {line}, and nothing says where a frame begins. "
            "Give every frame the same joints, or add a column called frame or time."
        )
    frames = table.groups(labels + clocks)
    if np.count_nonzero(np.diff(frames)) > len(frames) / 2:  # sorted by joint, so the rows do not give the order
        frames = table.cells.groupby(labels + clocks, dropna=False, observed=True).ngroup().to_numpy()
    if (repeated := pd.Index(frames * len(Joint) + places).duplicated()).any():
        raise CuedIdError(
            f"line {table.line(repeated)} gives {_KINECT[places[repeated.argmax()]]} a second time in one frame. "
            "If the file holds several bodies, name the column that tells them apart with --body-column."
        )
    return frames
