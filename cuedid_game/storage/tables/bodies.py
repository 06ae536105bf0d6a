"""Telling whether numbers describe human bodies in camera space, and following each body from frame to frame."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Joint, Layout, Tracking
from cuedid_game.skeleton.geometry import lengths
from cuedid_game.storage.tables.formats import PICTURE
from cuedid_game.storage.tables.options import LengthUnit, ReadOptions
from cuedid_game.storage.tables.poses import Poses

METRES = {LengthUnit.METRES: 1.0, LengthUnit.CENTIMETRES: 0.01, LengthUnit.MILLIMETRES: 0.001}
FROZEN_S = 0.5
JUMP_M = 0.25
RUNNING_M_S = 3.0
REMEMBERED_S = 0.2
MOST_BODIES = 100
SMALLEST_TRUNK_M = 0.25
NEAREST_M = 0.3
USUAL_PLACE_M = (0.0, 0.0, 2.5)
TOES_M = 0.05  # toes this far ahead of the ankles weigh as much as facing the sensor
BLOCK_FRAMES = 4096

# The longest that the bone which ends in each joint can be. Joints in a wrong order make longer ones.
_LONGEST_M = np.array([0.35 if re.match("HIP|HAND|FOOT|THUMB", joint.name) else 0.8 for joint in Joint])
_UPPER = [Joint.HEAD, Joint.NECK, Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]
_LOWER = [Joint.SPINE_BASE, Joint.HIP_LEFT, Joint.HIP_RIGHT]
_LEFT, _RIGHT = [Joint.SHOULDER_LEFT, Joint.HIP_LEFT], [Joint.SHOULDER_RIGHT, Joint.HIP_RIGHT]
_FEET, _ANKLES = [Joint.FOOT_LEFT, Joint.FOOT_RIGHT], [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]


def to_camera_space(poses: Poses, options: ReadOptions) -> LengthUnit:
    """Convert the poses in place, and give the unit that they were in."""
    joints, sample = poses.joints, sampled(poses, np.arange(len(poses.joints)))
    if not len(sample):
        raise CuedIdError("no joint is seen in any frame: each lacks a coordinate, is zero or is marked as untracked.")
    reach = np.nanmedian(np.abs(sample), axis=(0, 1)).max()  # a sensor sees from 0.5 m to 4.5 m
    unit = LengthUnit(options.unit or ("m" if reach < 15 else "cm" if reach < 500 else "mm"))
    turn = _as_matrix(options.axes or poses.tracker.axes) * METRES[unit]
    middle, shift = turn @ np.nanmedian(sample, axis=(0, 1)), np.zeros(3)
    if options.axes and middle[2] < NEAREST_M:
        shift = USUAL_PLACE_M - middle
        poses.table.notes.append(f"The origin is not a sensor, so the body was put {USUAL_PLACE_M[2]} m before one.")
    if shift.any() or not np.array_equal(turn, np.eye(3)):
        for at in range(0, len(joints), BLOCK_FRAMES):
            joints[at : at + BLOCK_FRAMES] = joints[at : at + BLOCK_FRAMES] @ turn.T + shift
    if poses.tracker.renamed and not poses.states[:, Joint.SPINE_BASE].any():  # OpenNI has no joint between the hips
        joints[:, Joint.SPINE_BASE] = joints[:, _LOWER[1:]].mean(axis=1)
        poses.states[:, Joint.SPINE_BASE] = poses.states[:, _LOWER[1:]].min(axis=1)
    return unit


def _as_matrix(axes: str) -> np.ndarray:
    named = re.findall(r"([-−]?)\s*([xyz])", str(axes).lower())
    if sorted(axis for _, axis in named) != list("xyz"):
        raise CuedIdError(f"--axes takes the file's axes for right, up and away, such as x,z,-y, not {axes!r}.")
    return np.array([np.eye(3)["xyz".index(axis)] * (-1 if sign else 1) for sign, axis in named])


def sampled(poses: Poses, rows: np.ndarray) -> np.ndarray:
    """A few hundred of the poses in which something was seen."""
    seen = rows[poses.states[rows].any(axis=1)]
    return poses.joints[seen[:: len(seen) // 300 + 1]]


def find_doubt(poses: Poses, rows: np.ndarray, options: ReadOptions) -> str | None:
    """Why these poses are unlikely to be what they were read as, with the cure."""
    joints = sampled(poses, rows)
    x, y, z = np.nanmedian(joints, axis=(0, 1))
    bearing = _Bearing.of(joints)
    is_upside_down = (bearing.up[:, 1] < -0.5).mean() > 0.5
    if is_upside_down and 0 < x < 1 and 0 < y < 1 and z < NEAREST_M:
        return PICTURE
    if _is_misshapen(joints, poses.tracker.layout).mean() > 0.5:
        return "its bones do not have a person's lengths. Give --unit, --joints, or a header that names each joint."
    is_lying = (bearing.up[:, 1] < 0.6).mean() > 0.9 and not is_upside_down
    is_mirrored = (bearing.handedness() < -0.5).mean() > 0.6
    # These axes are the default, so stating them can only mean that the body really was like that.
    if options.axes and np.array_equal(_as_matrix(options.axes), _as_matrix(poses.tracker.axes)):
        return None
    if not (is_lying or is_upside_down or is_mirrored or z < NEAREST_M):
        return None
    used = _as_matrix(options.axes or poses.tracker.axes)
    every = [
        ",".join(map(str.__add__, s, order)) for order in permutations("xyz") for s in product(("", "-"), repeat=3)
    ]
    axes = max(every, key=lambda axes: _Bearing.of(joints @ used @ _as_matrix(axes).T).fit())
    up = axes.split(",")[1]
    if is_lying:
        fault = f"is not upright: it lies along {up[-1]} throughout, as if {up} is up"
    elif is_upside_down:
        fault = "is upside down" + (" and mirrored" if np.linalg.det(_as_matrix(axes) @ used.T) < 0 else "")
    else:
        fault = "is mirrored: its left side is where its right should be" if is_mirrored else "is not before the sensor"
    return f"the body {fault}. Give --axes={axes} to bring it into camera space (x right, y up, z away)."


class _Bearing(NamedTuple):
    """For each pose, its directions up and to its right, its toes from its ankles, and its middle. NaN if unseen."""

    up: np.ndarray
    right: np.ndarray
    toes: np.ndarray
    middle: np.ndarray

    @classmethod
    def of(cls, joints: np.ndarray) -> "_Bearing":
        up, right = _mean(joints[:, _UPPER]) - _mean(joints[:, _LOWER]), _mean(joints[:, _RIGHT] - joints[:, _LEFT])
        with np.errstate(invalid="ignore"):
            up, right = (line / np.linalg.norm(line, axis=1, keepdims=True) for line in (up, right))
        return cls(up, right, _mean(joints[:, _FEET] - joints[:, _ANKLES]), _mean(joints))

    def handedness(self) -> np.ndarray:
        """Below 0 for a mirror image. A body with its back to the sensor differs from one only by its toes."""
        ahead = (self.toes * np.cross(self.up, self.right)).sum(axis=1)
        return np.nan_to_num(self.right[:, 0]) + np.nan_to_num(ahead / TOES_M).clip(-1.4, 1.4)

    def fit(self) -> float:
        """How like someone who stands before a sensor and faces it."""
        return float(np.mean(4 * np.nan_to_num(self.up[:, 1]) + self.handedness() + self.middle[:, 2].clip(-1, 1) / 2))


def _mean(points: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nansum(points, axis=1) / np.isfinite(points).sum(axis=1)


def _is_misshapen(joints: np.ndarray, layout: Layout) -> np.ndarray:
    parents, children = np.transpose(layout.bones)
    is_long = lengths(joints[:, parents] - joints[:, children]) > _LONGEST_M[children]
    return is_long.any(axis=1) | (lengths(joints[:, Joint.HEAD] - joints[:, Joint.SPINE_BASE]) < SMALLEST_TRUNK_M)


def _in_blocks(measure: Callable[..., np.ndarray], joints: np.ndarray, *rows: np.ndarray) -> np.ndarray:
    """Measure a few poses at a time, to keep the memory small."""
    starts = range(0, max(len(rows[0]), 1), BLOCK_FRAMES)
    return np.concatenate([measure(*(joints[each[at : at + BLOCK_FRAMES]] for each in rows)) for at in starts])


def _is_jump(joints: np.ndarray, seconds: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Whether the whole body is suddenly somewhere else."""
    moves = _in_blocks(lambda old, new: np.fmin.reduce(lengths(new - old), axis=1), joints, before, after)
    return moves > JUMP_M + RUNNING_M_S * (seconds[after] - seconds[before])


def _stretches(poses: Poses, seconds: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """The rows, cut at each jump."""
    at = np.flatnonzero(poses.states[rows].any(axis=1))
    return np.split(rows, at[1:][_is_jump(poses.joints, seconds, rows[at[:-1]], rows[at[1:]])]) if len(at) else []


def drop_phantoms(poses: Poses, seconds: np.ndarray, parts: list[np.ndarray]) -> list[np.ndarray]:
    """Leave out what has no person's shape, such as furniture, unless that is nearly all there is."""
    seen, layout = poses.states.max(axis=1) > 0, poses.tracker.layout
    odd = _in_blocks(lambda joints: _is_misshapen(joints, layout), poses.joints, np.arange(len(seen)))
    phantom = np.zeros(len(seen), bool)
    for rows in (rows for part in parts if odd[part].any() for rows in _stretches(poses, seconds, part)):
        phantom[rows] = odd[rows].sum() > seen[rows].sum() / 2
    if not 0 < (phantom & seen).sum() < 0.9 * seen.sum():
        return parts
    line = poses.table.line(phantom)
    poses.table.notes.append(f"{phantom.sum()} frames show no person's shape and were left out, first in line {line}.")
    return [rows[~phantom[rows]] for rows in parts]


class Followed(NamedTuple):
    """One body's rows. Of the bodies under one ``label``, the one that is there longest has the ``rank`` 1."""

    label: str
    rank: int
    rows: np.ndarray


def follow_bodies(poses: Poses, seconds: np.ndarray, parts: dict[str, np.ndarray], are_slots: bool) -> list[Followed]:
    """Follow the bodies in rows under each label. After a jump, it is a body that was just there, or else a new one.

    If the labels ``are_slots`` in a recorder's list of bodies, a body may also go on under another label.
    """
    cut = [(name, _stretches(poses, seconds, rows)) for name, rows in parts.items()]
    jumps = [stretches[1][0] for _, stretches in cut if stretches[1:]]
    if not jumps:
        return [Followed(name, 1, rows) for name, stretches in cut for rows in stretches]
    bodies: list[tuple[str, list[np.ndarray]]] = []
    last: list[int] = []
    for name, rows in sorted(((name, rows) for name, each in cut for rows in each), key=lambda p: seconds[p[1][0]]):
        seen = rows[poses.states[rows].any(axis=1)]
        waits = seconds[seen[0]] - seconds[last]
        recent = [n for n in np.flatnonzero((waits >= 0) & (waits < REMEMBERED_S)) if are_slots or bodies[n][0] == name]
        near = ~_is_jump(poses.joints, seconds, np.array(last, int)[recent], seen[:1].repeat(len(recent)))
        number = recent[near.argmax()] if near.any() else len(bodies)
        if number == len(bodies):
            bodies.append((name, []))
            last.append(0)
        bodies[number][1].append(rows)
        last[number] = seen[-1]
        if len(bodies) > MOST_BODIES + len(cut):
            raise CuedIdError(
                "the body keeps changing places, so the rows seem to mix several. "
                "Name the column that tells them apart with --body-column."
            )
    line = poses.table.cells.index[min(jumps)]
    if not any(note.startswith("A body jumps") for note in poses.table.notes):
        poses.table.notes.append(f"A body jumps to another place in line {line}, so bodies are told apart by place.")
    followed, ranks = [], Counter[str]()
    for name, rows in sorted(((name, np.concatenate(each)) for name, each in bodies), key=lambda pair: -len(pair[1])):
        ranks[name] += 1
        followed.append(Followed(name, ranks[name], rows))
    return followed


def hide_frozen(poses: Poses, seconds: np.ndarray, parts: list[np.ndarray]) -> None:
    """Mark as unseen the frames that repeat one pose exactly, for longer than a body and a working sensor can."""
    rows = np.concatenate(parts)
    moves = _in_blocks(lambda a, b: np.fmax.reduce(np.abs(b - a), axis=(1, 2)), poses.joints, rows[:-1], rows[1:])
    repeats = np.append(False, moves == 0)
    repeats[np.cumsum([len(part) for part in parts[:-1]], dtype=int)] = False
    runs = pd.Series(seconds[rows]).groupby(np.cumsum(~repeats))
    frozen = rows[repeats & (runs.transform("max") - runs.transform("min") > FROZEN_S).to_numpy()]
    if len(frozen):
        line = poses.table.cells.index[frozen[0]]
        poses.table.notes.append(f"{len(frozen)} frames repeat a frozen pose and count as not seen, from line {line}.")
        poses.joints[frozen], poses.states[frozen] = np.nan, Tracking.UNSEEN
