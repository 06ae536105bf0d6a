"""One body's joints over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton.geometry import Floor
from cuedid_game.skeleton.joints import LAYOUTS, Limb, Tracking


@dataclass(frozen=True)
class Hit:
    """How an asteroid was met.

    ``place`` is (right, up) of the point between the player's shoulders at rest, in units of their height.
    """

    limb: Limb
    place: tuple[float, float]


class Clip:
    """One body's joints over time. Treat it as read-only: features computed from it are kept in ``derived``.

    Parameters
    ----------
    joints : (frames, joints, 3)
        Camera space, in metres. NaN or infinite values mark a joint that was not seen, and a frame of
        nothing but zeros is one in which the body was lost.
    times : (frames,)
        Seconds, never decreasing, at any spacing. Of frames that share a time, the last is kept.
    layout : "kinect-v2" (25 joints) or "kinect-v1" (20 joints)
    states : (frames, joints), optional
        0 unseen, 1 inferred, 2 tracked.
    floor : (4,), optional
        The floor plane, from which the sensor's tilt is removed.
    hit : Hit, optional
        For a response in the game, which then runs from the asteroid's appearance to this hit.
    mode : str
        The play mode, such as "seated"; empty for the usual standing game.
    copy : bool
        False lets the clip adopt float64 ``joints``, and write NaN into them, to save memory.
    """

    __slots__ = ("derived", "floor", "hit", "joints", "layout", "mode", "states", "times")

    def __init__(
        self,
        joints: ArrayLike,
        times: ArrayLike,
        layout: str = "kinect-v2",
        states: ArrayLike | None = None,
        floor: ArrayLike | None = None,
        hit: Hit | None = None,
        mode: str = "",
        copy: bool = True,
    ) -> None:
        points, seconds = _as_numbers(joints, "joints", copy), _as_numbers(times, "times")
        if not isinstance(hit, Hit | None):
            raise CuedIdError(f"A clip's hit must be a Hit or None, not {type(hit).__name__}.")
        if not isinstance(mode, str):
            raise CuedIdError(f"A clip's mode must be a text such as 'seated', not {type(mode).__name__}.")
        _check_joints(points, layout)
        _check_times(seconds, len(points))
        sums = np.einsum("fjx->fj", points)  # several times faster than sum() over so short an axis
        unseen = ~np.isfinite(sums)
        unseen[~sums.any(axis=1)] = True
        known = np.full(unseen.shape, Tracking.TRACKED, np.uint8) if states is None else _as_states(states)
        if known.shape != unseen.shape:
            raise CuedIdError(f"A clip's states must have the shape {unseen.shape}, not {known.shape}.")
        unseen |= known == Tracking.UNSEEN
        points[unseen], known[unseen] = np.nan, Tracking.UNSEEN
        fresh = np.append(seconds[1:] > seconds[:-1], True)
        if not fresh.all():
            points, seconds, known = points[fresh], seconds[fresh], known[fresh]

        self.joints: np.ndarray = points
        self.times: np.ndarray = seconds
        self.states: np.ndarray = known
        self.layout = layout
        self.floor = None if floor is None else _as_floor(floor)
        self.hit = hit
        self.mode = mode
        self.derived: dict[object, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return f"<Clip of {len(self)} {self.layout} frames, {self.duration_s:.2f} s>"

    @property
    def duration_s(self) -> float:
        return float(self.times[-1] - self.times[0])

    def between(self, start_s: float, end_s: float) -> "Clip":
        """The frames from ``start_s`` to ``end_s``, both included, without the hit."""
        part = rows_between(self.times, start_s, end_s)
        return Clip(self.joints[part], self.times[part], self.layout, self.states[part], self.floor, mode=self.mode)


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelledClips:
    """Clips, and who made each, to which cue, on which visit. Every array, a subclass's too, has one entry a clip."""

    clips: list[Clip]
    people: np.ndarray
    cues: np.ndarray
    visits: np.ndarray

    def __post_init__(self) -> None:
        for name, labels in vars(self).items():
            if isinstance(labels, np.ndarray) and labels.shape[:1] != (len(self),):
                raise CuedIdError(f"{len(self)} clips need as many {name}, not an array of shape {labels.shape}.")

    def __len__(self) -> int:
        return len(self.clips)

    def take(self, rows: np.ndarray | Sequence[int]) -> Self:
        """The clips at ``rows`` (indices or a mask), with their labels."""
        chosen = np.arange(len(self))[rows]
        labels: dict[str, Any] = {
            name: value[chosen] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, clips=[self.clips[row] for row in chosen], **labels)


def rows_between(times: np.ndarray, start_s: float, end_s: float) -> slice:
    """The frames from ``start_s`` to ``end_s``, both included."""
    return slice(np.searchsorted(times, start_s), np.searchsorted(times, end_s, side="right"))


def _as_numbers(values: ArrayLike, what: str, copy: bool = True) -> np.ndarray:
    """``values`` as floats. NumPy alone would read a date as nanoseconds, and drop a mask or an imaginary part."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind in "iufO":
            return np.ma.filled(array.astype(float, copy=copy), np.nan).view(np.ndarray)
        reason = f"their type is {array.dtype}"
    except (TypeError, ValueError, OverflowError) as error:
        reason = str(error).rstrip(".")
    raise CuedIdError(f"A clip's {what} must be an array of plain numbers, with rows of one length ({reason}).")


def _as_states(states: ArrayLike) -> np.ndarray:
    is_bytes = isinstance(states, np.ndarray) and states.dtype == np.uint8
    values = np.asarray(states) if is_bytes else _as_numbers(states, "states")
    if not ((values == 0) | (values == 1) | (values == 2)).all():
        raise CuedIdError("A clip's states must each be 0 (unseen), 1 (inferred) or 2 (tracked).")
    return values.astype(np.uint8)


def _check_joints(joints: np.ndarray, layout: str) -> None:
    if not isinstance(layout, str) or layout not in LAYOUTS:
        raise CuedIdError(f"Unknown layout {layout!r}. Use {' or '.join(map(repr, LAYOUTS))}.")
    n_joints = LAYOUTS[layout].n_joints
    if joints.ndim != 3 or joints.shape[1:] != (n_joints, 3):
        raise CuedIdError(f"A {layout} clip needs joints of shape (frames, {n_joints}, 3), not {joints.shape}.")
    if not len(joints):
        raise CuedIdError("A clip needs at least one frame.")


def _check_times(times: np.ndarray, n_frames: int) -> None:
    if times.shape != (n_frames,):
        raise CuedIdError(f"A clip of {n_frames} frames needs {n_frames} times, not an array of shape {times.shape}.")
    if not np.isfinite(times).all():
        raise CuedIdError(f"A clip's times must be finite, but frame {np.isfinite(times).argmin()} has none.")
    backwards = times[1:] < times[:-1]
    if backwards.any():
        raise CuedIdError(f"A clip's times must not run backwards, but they do at frame {backwards.argmax() + 1}.")


def _as_floor(floor: ArrayLike) -> Floor:
    plane = _as_numbers(floor, "floor")
    if plane.shape != (4,):
        raise CuedIdError(f"A floor plane is four numbers (its normal and the sensor's height), not {plane.shape}.")
    x, y, z, height = plane.tolist()
    return x, y, z, height
