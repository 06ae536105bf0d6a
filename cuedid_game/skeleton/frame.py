"""What a sensor sees: the bodies at one moment, and one player's frames as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton.clip import Clip, Hit, rows_between
from cuedid_game.skeleton.geometry import Floor
from cuedid_game.skeleton.joints import KINECT_V2, LAYOUTS, Joint, Tracking


class SourceKind(StrEnum):
    """Where skeletons came from. Kinds measure bodies differently, so each has a gallery of its own."""

    KINECT = "kinect"
    KINECT_V1 = "kinect-v1"
    WEBCAM = "webcam"
    POINTER = "pointer"
    SIMULATED = "simulated"

    @property
    def is_sensor(self) -> bool:
        """Whether these skeletons are measurements of a real body."""
        return self not in (SourceKind.POINTER, SourceKind.SIMULATED)


@dataclass(frozen=True, eq=False)
class Body:
    """One tracked body: ``joints`` (joints, 3) float32 and ``states`` (joints,) of `Tracking` values.

    The tracking id is positive, and lasts only as long as the sensor is sure that this is the same body.
    """

    tracking_id: int
    joints: np.ndarray
    states: np.ndarray
    layout: str = KINECT_V2.name

    @classmethod
    def measured(cls, tracking_id: int, joints: np.ndarray, states: np.ndarray, layout: str = KINECT_V2.name) -> "Body":
        """A body from raw sensor values. Joints that are not finite or not in front of the sensor become unseen."""
        joints = np.array(joints, dtype=np.float32)
        states = np.array(states, dtype=np.uint8)
        unseen = ~np.isfinite(joints).all(axis=1) | (joints[:, 2] <= 0) | (states == Tracking.UNSEEN)
        joints[unseen] = np.nan
        states[unseen] = Tracking.UNSEEN
        return cls(tracking_id, joints, states, layout)


@dataclass(frozen=True, eq=False)
class Frame:
    """Everyone in view at ``time_s``. A silent sensor is reported by frames whose ``signal`` is False."""

    time_s: float
    bodies: tuple[Body, ...] = ()
    floor: Floor | None = None
    signal: bool = True


@dataclass(frozen=True, eq=False)
class Track:
    """Frames with at most one body each, in time order. `frame` gives back exactly what went in.

    Attributes
    ----------
    times : (frames,) float64, seconds
    joints : (frames, joints, 3) float32; NaN where unseen
    states : (frames, joints) uint8
    tracking_ids : (frames,) uint64; 0 where the player was not in view
    floors : (frames, 4) float64; NaN where no floor was found
    signals : (frames,) bool; False while the sensor was silent
    layout : the name of the joints' `Layout`
    """

    times: np.ndarray
    joints: np.ndarray
    states: np.ndarray
    tracking_ids: np.ndarray
    floors: np.ndarray
    signals: np.ndarray
    layout: str = KINECT_V2.name

    def __post_init__(self) -> None:
        if self.joints.shape[1] != (n_joints := LAYOUTS[self.layout].n_joints):
            raise CuedIdError(f"A {self.layout} track has {n_joints} joints, not {self.joints.shape[1]}.")

    @classmethod
    def from_frames(cls, frames: Sequence[Frame]) -> "Track":
        bodies = [(row, frame.bodies[0]) for row, frame in enumerate(frames) if frame.bodies]
        layout = bodies[0][1].layout if bodies else KINECT_V2.name
        n_joints = LAYOUTS[layout].n_joints
        track = cls(
            times=np.array([frame.time_s for frame in frames], float),
            joints=np.full((len(frames), n_joints, 3), np.nan, np.float32),
            states=np.full((len(frames), n_joints), Tracking.UNSEEN, np.uint8),
            tracking_ids=np.zeros(len(frames), np.uint64),
            floors=np.array([frame.floor or (np.nan,) * 4 for frame in frames], float).reshape(-1, 4),
            signals=np.array([frame.signal for frame in frames], bool),
            layout=layout,
        )
        for row, body in bodies:
            track.joints[row], track.states[row], track.tracking_ids[row] = body.joints, body.states, body.tracking_id
        return track

    @classmethod
    def from_clip(cls, clip: Clip) -> "Track":
        return cls(
            times=clip.times,
            joints=clip.joints.astype(np.float32),
            states=clip.states,
            tracking_ids=clip.states.max(axis=1).clip(0, 1).astype(np.uint64),
            floors=np.tile(clip.floor or (np.nan,) * 4, (len(clip), 1)),
            signals=np.ones(len(clip), bool),
            layout=clip.layout,
        )

    @classmethod
    def join(cls, tracks: Sequence["Track"]) -> "Track":
        if not tracks:
            return cls.from_frames([])
        parts = [track.arrays() for track in tracks]
        return cls(
            **{name: np.concatenate([part[name] for part in parts]) for name in parts[0]}, layout=tracks[0].layout
        )

    def __len__(self) -> int:
        return len(self.times)

    def arrays(self) -> dict[str, np.ndarray]:
        """Everything that has one entry a frame, by its name."""
        return {name: value for name, value in vars(self).items() if name != "layout"}

    def in_layout(self, layout: str) -> "Track":
        """The same frames with another layout's joints.

        Kinect v1 lacks the fingers, which are then unseen, and its shoulder centre stands in for the top of the spine.
        """
        if layout == self.layout:
            return self
        n_joints = LAYOUTS[layout].n_joints
        extra = max(n_joints - self.joints.shape[1], 0)
        joints = np.pad(self.joints[:, :n_joints], ((0, 0), (0, extra), (0, 0)), constant_values=np.nan)
        states = np.pad(self.states[:, :n_joints], ((0, 0), (0, extra)), constant_values=Tracking.UNSEEN)
        if extra:
            for values in (joints, states):
                values[:, Joint.SPINE_SHOULDER] = values[:, Joint.NECK]
        return replace(self, joints=joints, states=states, layout=layout)

    def frame(self, row: int) -> Frame:
        tracking_id = int(self.tracking_ids[row])
        bodies = (Body(tracking_id, self.joints[row], self.states[row], self.layout),) if tracking_id else ()
        floor = None if np.isnan(self.floors[row, 0]) else tuple(self.floors[row].tolist())
        return Frame(float(self.times[row]), bodies, floor, bool(self.signals[row]))

    def clip(self, start_s: float = -np.inf, end_s: float = np.inf, hit: Hit | None = None, mode: str = "") -> Clip:
        """The frames from ``start_s`` to ``end_s``, both included, with the first floor plane found among them."""
        part = rows_between(self.times, start_s, end_s)
        floors = self.floors[part]
        floor = next(iter(floors[~np.isnan(floors[:, 0])]), None)
        return Clip(self.joints[part], self.times[part], self.layout, self.states[part], floor, hit, mode)
