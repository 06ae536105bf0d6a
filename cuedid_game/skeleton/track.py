"""The recorded frames of one player, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from cuedid_game.skeleton.clip import Clip, Hit
from cuedid_game.skeleton.frame import Body, Frame
from cuedid_game.skeleton.joints import KINECT_V2, LAYOUTS, Tracking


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
    """

    times: np.ndarray
    joints: np.ndarray
    states: np.ndarray
    tracking_ids: np.ndarray
    floors: np.ndarray
    signals: np.ndarray

    @classmethod
    def from_frames(cls, frames: Sequence[Frame]) -> "Track":
        bodies = [(row, frame.bodies[0]) for row, frame in enumerate(frames) if frame.bodies]
        n_joints = len(bodies[0][1].joints) if bodies else KINECT_V2.n_joints
        track = cls(
            times=np.array([frame.time_s for frame in frames], float),
            joints=np.full((len(frames), n_joints, 3), np.nan, np.float32),
            states=np.full((len(frames), n_joints), Tracking.UNSEEN, np.uint8),
            tracking_ids=np.zeros(len(frames), np.uint64),
            floors=np.array([frame.floor or (np.nan,) * 4 for frame in frames], float).reshape(-1, 4),
            signals=np.array([frame.signal for frame in frames], bool),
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
        )

    @classmethod
    def join(cls, tracks: Sequence["Track"]) -> "Track":
        if not tracks:
            return cls.from_frames([])
        return cls(*(np.concatenate([getattr(track, field.name) for track in tracks]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.times)

    @property
    def layout(self) -> str:
        return next(name for name, layout in LAYOUTS.items() if layout.n_joints == self.joints.shape[1])

    def frame(self, row: int) -> Frame:
        tracking_id = int(self.tracking_ids[row])
        bodies = (Body(tracking_id, self.joints[row], self.states[row]),) if tracking_id else ()
        floor = None if np.isnan(self.floors[row, 0]) else tuple(self.floors[row].tolist())
        return Frame(float(self.times[row]), bodies, floor, bool(self.signals[row]))

    def clip(self, start_s: float = -np.inf, end_s: float = np.inf, hit: Hit | None = None, mode: str = "") -> Clip:
        """The frames from ``start_s`` to ``end_s``, both included, with the first floor plane found among them."""
        part = slice(np.searchsorted(self.times, start_s), np.searchsorted(self.times, end_s, side="right"))
        floors = self.floors[part]
        floor = next(iter(floors[~np.isnan(floors[:, 0])]), None)
        return Clip(self.joints[part], self.times[part], self.layout, self.states[part], floor, hit, mode)
